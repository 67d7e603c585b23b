launcher_sources = files('json.c')

subdir('cli')
subdir('tree')
subdir('init')
subdir('sandbox')
subdir('supervise')

launcher_sources = files('json.c')

subdir('cli')
subdir('draft')
subdir('tree')
subdir('init')
subdir('sandbox')
subdir('supervise')

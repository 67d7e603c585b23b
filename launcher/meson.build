launcher_sources = files('json.c')

subdir('cli')
subdir('net')
subdir('draft')
subdir('tree')
subdir('init')
subdir('sandbox')
subdir('supervise')

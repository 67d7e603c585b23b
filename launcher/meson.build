launcher_sources = files('json.c')

subdir('cli')
subdir('tree')
subdir('sandbox')

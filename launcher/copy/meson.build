launcher_sources += files('copy-in.c', 'copy-out.c', 'copy.c', 'inside.c')

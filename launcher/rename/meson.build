launcher_sources += files('movable.c', 'operands.c', 'renamer.c', 'worker.c')

launcher_sources += files(
  'alias.c',
  'capabilities.c',
  'environment.c',
  'host-file.c',
  'launch.c',
  'pin.c',
  'variable-files.c',
)

launcher_sources += files(
  'alias.c',
  'capabilities.c',
  'environment.c',
  'launch.c',
  'pin.c',
)

launcher_sources += files(
  'capabilities.c',
  'environment.c',
  'launch.c',
  'pin.c',
)

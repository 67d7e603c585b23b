launcher_sources += files(
  'capabilities.c',
  'environment.c',
  'pin.c',
)

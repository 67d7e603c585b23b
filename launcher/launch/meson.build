launcher_sources += files(
  'alias.c',
  'capabilities.c',
  'draft-layers.c',
  'environment.c',
  'launch.c',
  'pin.c',
)

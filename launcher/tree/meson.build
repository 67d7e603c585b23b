launcher_sources += files(
  'claim.c',
  'fault.c',
  'hash.c',
  'reader.c',
  'remove.c',
  'scratch.c',
  'walk.c',
)

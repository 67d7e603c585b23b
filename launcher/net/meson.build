launcher_sources += files(
  'address.c',
  'landlock.c',
  'log.c',
  'network.c',
  'wire.c',
)

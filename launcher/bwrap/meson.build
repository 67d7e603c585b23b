launcher_sources += files(
  'argv.c',
  'call.c',
  'child.c',
  'diagnose.c',
  'locate.c',
  'mounts.c',
)

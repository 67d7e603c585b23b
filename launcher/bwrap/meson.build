launcher_sources += files(
  'argv.c',
  'child.c',
  'diagnose.c',
  'locate.c',
)

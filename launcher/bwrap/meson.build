launcher_sources += files(
  'argv.c',
  'diagnose.c',
  'locate.c',
)

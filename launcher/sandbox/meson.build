launcher_sources += files(
  'sandbox.c',
)

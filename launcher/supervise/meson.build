launcher_sources += files(
  'sandbox.c',
  'supervise.c',
  'watch.c',
)

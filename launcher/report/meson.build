launcher_sources += files(
  'destination.c',
  'outcome.c',
  'output.c',
  'report.c',
  'results.c',
)

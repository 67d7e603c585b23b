launcher_sources += files(
  'calls.c',
  'caution.c',
  'executable.c',
  'finding.c',
  'misses.c',
  'program.c',
  'refusals.c',
  'remedy.c',
  'trace.c',
)

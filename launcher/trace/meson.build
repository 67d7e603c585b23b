launcher_sources += files(
  'calls.c',
  'executable.c',
  'finding.c',
  'misses.c',
  'program.c',
  'refusals.c',
  'remedy.c',
  'renames.c',
  'risk.c',
  'trace.c',
)

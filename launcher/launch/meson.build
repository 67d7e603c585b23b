launcher_sources += files(
  'alias.c',
  'capabilities.c',
  'environment.c',
  'host-file.c',
  'launch.c',
  'lookup-monitor.c',
  'pin.c',
  'program.c',
  'shadow.c',
  'variable-files.c',
)

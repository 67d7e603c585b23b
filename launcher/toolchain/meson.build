launcher_sources += files(
  'conffiles.c',
  'etc-cache.c',
  'etc-defaults.c',
  'etc-scan.c',
  'host-file.c',
  'instructions.c',
  'lookup-monitor.c',
  'mise.c',
  'program.c',
  'shadow.c',
  'user-settings.c',
  'variable-files.c',
)

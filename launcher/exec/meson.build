launcher_sources += files(
  'exec.c',
  'input.c',
  'jobcontrol.c',
  'relay.c',
  'streams.c',
  'terminal.c',
)

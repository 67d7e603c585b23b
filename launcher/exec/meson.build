launcher_sources += files(
  'input.c',
  'jobcontrol.c',
  'relay.c',
  'streams.c',
  'terminal.c',
)

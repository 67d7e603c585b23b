launcher_sources += files(
  'enter.c',
  'exec.c',
  'host-pid.c',
  'input.c',
  'jobcontrol.c',
  'pipes.c',
  'relay.c',
  'streams.c',
  'terminal.c',
)

cli_sources = files(
  'arguments.c',
  'commands.c',
  'main.c',
  'policy-flags.c',
  'print.c',
)

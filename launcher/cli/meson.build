cli_sources = files(
  'arguments.c',
  'commands.c',
  'main.c',
  'print.c',
)

cli_sources = files(
  'apply.c',
  'arguments.c',
  'commands.c',
  'diff.c',
  'discard.c',
  'drafts.c',
  'main.c',
  'policy-flags.c',
  'pager.c',
  'print.c',
)

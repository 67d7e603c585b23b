policy_sources = files(
  'pattern.c',
  'units.c',
)

policy_sources = files(
  'pattern.c',
)

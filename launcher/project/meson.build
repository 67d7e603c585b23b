launcher_sources += files(
  'repository.c',
  'trust.c',
  'trusted.c',
)

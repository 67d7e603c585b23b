launcher_sources += files(
  'doctor.c',
  'features.c',
  'prerequisites.c',
  'trial.c',
)

launcher_sources += files(
  'doctor.c',
  'features.c',
  'prerequisites.c',
  'trial.c',
)

apparmor_profile = get_option('prefix') / get_option('datadir') / 'pinwrap/apparmor/pinwrap'
configure_file(
  output: 'installed.h',
  configuration: {'APPARMOR_PROFILE': '"@0@"'.format(apparmor_profile)},
)

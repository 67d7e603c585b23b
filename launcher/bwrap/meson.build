launcher_sources += files(
  'apparmor.c',
  'argv.c',
  'call.c',
  'child.c',
  'diagnose.c',
  'locate.c',
  'mounts.c',
)

installed_program = get_option('prefix') / get_option('bindir') / 'pinwrap'
configure_file(
  output: 'installed.h',
  configuration: {'INSTALLED_PROGRAM': '"@0@"'.format(installed_program)},
)

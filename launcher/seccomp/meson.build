filter_sources = files('bpf.c', 'filter.c', 'syscalls.c')

# Building a filter takes milliseconds, so the default ones are built here, once.
filter_generate = executable(
  'filter-generate',
  ['filter-generate.c', filter_sources, base_sources],
  c_args: ['-D_GNU_SOURCE', '-DLIBEXEC_FROM_BINDIR=""'],
  dependencies: dependency('libseccomp', native: true),
  include_directories: top,
  implicit_include_directories: false, # or seccomp.h here would stand in for libseccomp's
  native: true,
)
launcher_sources += custom_target(
  output: 'default-filter.inc',
  command: [filter_generate, host_machine.cpu_family()],
  capture: true,
)
launcher_sources += custom_target(
  output: 'root-filter.inc',
  command: [filter_generate, host_machine.cpu_family(), 'root'],
  capture: true,
)
launcher_sources += custom_target(
  output: 'rename-filter.inc',
  command: [filter_generate, host_machine.cpu_family(), 'rename'],
  capture: true,
)

launcher_sources += filter_sources + files('notifier.c', 'seccomp.c')

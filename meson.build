project(
  'pinwrap',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

cc = meson.get_compiler('c')
helper_dir = get_option('libexecdir') / 'pinwrap'

up_from_bindir = ''
foreach _ : get_option('bindir').split('/')
  up_from_bindir += '../'
endforeach

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DPINWRAP_VERSION="@0@"'.format(meson.project_version()),
  '-DLIBEXEC_FROM_BINDIR="@0@"'.format(up_from_bindir / helper_dir),
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
  ),
  language: 'c',
)

hardening = cc.get_supported_arguments(
  '-fcf-protection',
  '-fstack-clash-protection',
  '-fstack-protector-strong',
  '-mbranch-protection=standard',
)
# Fortified functions need the optimizer, and hide their arguments from the sanitizers.
if get_option('optimization') not in ['0', 'plain'] and get_option('b_sanitize') == 'none'
  hardening += ['-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2']
endif
add_project_arguments(hardening, language: 'c')
add_project_link_arguments('-Wl,-z,relro,-z,now,-z,noexecstack', language: 'c')

# Every launch needs it, and loading one more library is a fiftieth of a launch.
inih = dependency('inih', static: true)
jansson = dependency('jansson')
libseccomp = dependency('libseccomp')
nettle = dependency('nettle')
zlib = dependency('zlib')
threads = dependency('threads')

top = include_directories('.')

subdir('base')
subdir('policy')
subdir('launcher')

# All but the command line, so that unit tests can link it.
core_dependencies = [inih, jansson, libseccomp, nettle, threads, zlib]
core_library = static_library(
  'core',
  base_sources + policy_sources + launcher_sources,
  c_args: get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : [],
  dependencies: core_dependencies,
)
core = declare_dependency(
  link_with: core_library,
  dependencies: core_dependencies,
  include_directories: top,
)

# pinwrap loads these when it needs them, by the names that linking would have recorded.
lazy = {
  'JANSSON': [jansson, 'jansson'],
  'NETTLE': [nettle, 'nettle'],
  'SECCOMP': [libseccomp, 'seccomp'],
  'ZLIB': [zlib, 'z'],
}
lazy_dependencies = [cc.find_library('dl', required: false)]
sonames = []
foreach macro, library : lazy
  link = library[0].get_variable('libdir') / 'lib' + library[1] + '.so'
  file = run_command('realpath', '-e', link, check: true).stdout().strip().split('/')[-1]
  sonames += '-D@0@="lib@1@.so.@2@"'.format(macro, library[1], file.split('.')[2])
  lazy_dependencies += library[0].partial_dependency(compile_args: true, includes: true)
endforeach

# The programs are declared here so that they lie side by side in the build directory.
pinwrap = executable(
  'pinwrap',
  cli_sources,
  c_args: sonames,
  link_with: core_library,
  dependencies: [inih, threads, lazy_dependencies],
  install: true,
)

# Static, because it runs in sandboxes that have no C library; the sanitizers need a dynamic one.
pinwrap_init = executable(
  'pinwrap-init',
  init_sources + files('base/buffer.c', 'base/fd.c', 'base/memory.c', 'base/message.c', 'base/text.c'),
  link_args: '-static',
  pie: false,
  override_options: ['b_sanitize=none', 'b_pie=false'],
  install: true,
  install_dir: helper_dir,
)

libevent = dependency('libevent', version: '>= 2.1')

pinwrap_net = executable(
  'pinwrap-net',
  net_helper_sources,
  dependencies: [core, libevent],
  install: true,
  install_dir: helper_dir,
)

gateway_dependencies = [
  core,
  libevent,
  dependency('openssl', version: '>= 3.0'),
  cc.find_library('http_parser', has_headers: 'http_parser.h'),
]

pinwrap_gateway = executable(
  'pinwrap-gateway',
  gateway_helper_sources,
  dependencies: gateway_dependencies,
  install: true,
  install_dir: helper_dir,
)

subdir('data')
subdir('docs')

if get_option('tests')
  subdir('tests')
endif

cmocka = dependency('cmocka')

# unit/NAME.c, run by "meson test".
unit_tests = [
  'base',
  'filter',
  'network',
  'pattern',
  'plan',
  'policy',
  'units',
  'walk',
]

# tools/NAME.c: programs that the bats tests find on their PATH.
test_tools = [
  'hog',
  'interfere',
  'probe',
  'scramble',
  'via-exec',
]

# fuzz/NAME.c, for libFuzzer. Seeds in fuzz/NAME/ and words in fuzz/NAME.dict are used if there.
fuzz_targets = [
  'command-output',
  'control',
  'draft',
  'gateway',
  'git-config',
  'git-index',
  'git-object',
  'host-files',
  'journal',
  'kernel',
  'launch',
  'manifest',
  'network',
  'pattern',
  'policy',
  'protocol',
]

foreach name : unit_tests
  test(name, executable('unit-' + name, 'unit' / name + '.c', dependencies: [core, cmocka]))
endforeach

# They run in sandboxes and under limits, where a sanitizer would be what gets measured.
foreach name : test_tools
  executable(
    name,
    'tools' / name + '.c',
    include_directories: top,
    dependencies: [libseccomp, threads],
    override_options: ['b_sanitize=none'],
  )
endforeach

executable('policy-keys', 'tools/policy-keys.c', dependencies: core)
executable('stopwatch', '../bench/stopwatch.c')

fuzzed_helpers = {
  'gateway': gateway_http_sources,
  'kernel': net_monitor_sources,
  'network': net_proxy_sources,
}
replaced_functions = {
  'draft': '-Wl,--wrap=tool_run',
  'kernel': '-Wl,--wrap=recvfrom',
  'launch': '-Wl,--wrap=getuid',
}

# Without libFuzzer they are still compiled, so that they can't fall behind the code.
foreach name : fuzz_targets
  sources = ['fuzz' / name + '.c', fuzzed_helpers.get(name, [])]
  needs = name in fuzzed_helpers ? gateway_dependencies : [core]
  if get_option('fuzz')
    flag = '-fsanitize=fuzzer'
    link_args = [flag, replaced_functions.get(name, [])]
    executable('fuzz-' + name, sources, c_args: flag, link_args: link_args, dependencies: needs)
  else
    static_library('fuzz-' + name, sources, dependencies: needs)
  endif
endforeach

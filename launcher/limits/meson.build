launcher_sources += files(
  'cgroup.c',
  'counter.c',
  'delegation.c',
  'eviction.c',
  'grants.c',
  'limits.c',
  'memory-sample.c',
  'oversize.c',
  'proc-sample.c',
  'sched-boost.c',
  'tmpfs.c',
  'usage-monitor.c',
)

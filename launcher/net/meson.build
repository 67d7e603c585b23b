launcher_sources += files(
  'address.c',
  'log.c',
  'network.c',
  'rules.c',
  'wire.c',
)

net_helper_sources = files(
  'helper/confine.c',
  'helper/connections.c',
  'helper/deny-log.c',
  'helper/dial.c',
  'helper/dns.c',
  'helper/hosts.c',
  'helper/inside.c',
  'helper/listeners.c',
  'helper/lookups.c',
  'helper/main.c',
  'helper/proxy.c',
  'helper/relay.c',
  'helper/resolver.c',
  'helper/routes.c',
  'helper/syn-monitor.c',
)

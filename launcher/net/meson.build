launcher_sources += files(
  'address.c',
  'check.c',
  'deny.c',
  'log.c',
  'network.c',
  'routes.c',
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
  'helper/proposal.c',
  'helper/proxy.c',
  'helper/relay.c',
  'helper/resolver.c',
  'helper/servers.c',
  'helper/syn-monitor.c',
)

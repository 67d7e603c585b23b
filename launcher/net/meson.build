launcher_sources += files(
  'address.c',
  'check.c',
  'deny.c',
  'log.c',
  'low-ports.c',
  'network.c',
  'routes.c',
  'rules.c',
  'shared-ports.c',
  'wire.c',
)

net_proxy_sources = files('helper/proxy.c')

net_monitor_sources = files(
  'helper/deny-log.c',
  'helper/hosts.c',
  'helper/servers.c',
  'helper/syn-monitor.c',
)

net_helper_sources = net_proxy_sources + net_monitor_sources + files(
  'helper/confine.c',
  'helper/connections.c',
  'helper/dial.c',
  'helper/dns.c',
  'helper/handovers.c',
  'helper/inside.c',
  'helper/listeners.c',
  'helper/lookups.c',
  'helper/main.c',
  'helper/proposal.c',
  'helper/relay.c',
  'helper/resolver.c',
)

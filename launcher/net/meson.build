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
  'helper/dial.c',
  'helper/dns.c',
  'helper/doors.c',
  'helper/hosts.c',
  'helper/inside.c',
  'helper/knocks.c',
  'helper/lookups.c',
  'helper/main.c',
  'helper/notes.c',
  'helper/proxy.c',
  'helper/relay.c',
  'helper/resolver.c',
  'helper/routes.c',
)

launcher_sources += files(
  'gateway.c',
  'secret.c',
)

# What reads and judges HTTP, which is also fuzzed.
gateway_http_sources = files(
  'helper/credentials.c',
  'helper/http.c',
  'helper/request.c',
)

gateway_helper_sources = gateway_http_sources + files(
  '../net/helper/confine.c',
  'helper/authority.c',
  'helper/connection.c',
  'helper/main.c',
  'helper/stream.c',
  'helper/tls.c',
  'helper/trust.c',
)

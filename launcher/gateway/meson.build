launcher_sources += files(
  'gateway.c',
  'secret.c',
)

gateway_helper_sources = files(
  '../net/helper/confine.c',
  'helper/authority.c',
  'helper/connection.c',
  'helper/credentials.c',
  'helper/http.c',
  'helper/main.c',
  'helper/request.c',
  'helper/stream.c',
  'helper/tls.c',
  'helper/trust.c',
)

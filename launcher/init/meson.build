protocol_sources = files('landlock.c', 'protocol.c')
init_sources = files('main.c', 'start.c') + protocol_sources
launcher_sources += protocol_sources + files('client.c')

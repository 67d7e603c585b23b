protocol_sources = files('protocol.c')
init_sources = files('main.c', 'start.c', '../net/landlock.c') + protocol_sources
launcher_sources += protocol_sources

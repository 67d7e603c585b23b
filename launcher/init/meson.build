protocol_sources = files('protocol.c')
init_sources = files('main.c', 'start.c', '../sandbox/landlock.c') + protocol_sources
launcher_sources += protocol_sources

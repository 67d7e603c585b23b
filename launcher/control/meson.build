launcher_sources += files('address.c', 'client.c', 'peer.c', 'server.c', 'wire.c')

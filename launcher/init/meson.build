shared_sources = files('landlock.c', 'process-table.c', 'protocol.c')
init_sources = files('descendants.c', 'leader.c', 'main.c', 'start.c', 'subreaper.c') + shared_sources
launcher_sources += shared_sources + files('client.c')

launcher_sources += files('owner.c', 'requests.c', 'sandbox.c')

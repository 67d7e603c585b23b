launcher_sources += files('allow.c', 'owner.c', 'requests.c', 'sandbox.c')

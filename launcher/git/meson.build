launcher_sources += files(
  'config.c',
  'disk.c',
  'hidden.c',
  'identity.c',
  'index.c',
  'layout-list.c',
  'layout.c',
  'mount.c',
  'place.c',
  'protect.c',
)

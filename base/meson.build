base_sources = files(
  'buffer.c',
  'error.c',
  'fd.c',
  'memory.c',
  'path.c',
  'process.c',
  'text.c',
  'user.c',
)

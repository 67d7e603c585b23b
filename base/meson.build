base_sources = files(
  'buffer.c',
  'error.c',
  'fd.c',
  'loop.c',
  'memory.c',
  'message.c',
  'path.c',
  'process.c',
  'signals.c',
  'text.c',
  'user.c',
)

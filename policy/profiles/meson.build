# Each is compiled in under its file's name. Its first comment line is its summary in "pinwrap list".
profiles = files(
  'default.ini',
  'system.ini',
  'secrets.ini',
  'node.ini',
  'python.ini',
  'rust.ini',
  'go.ini',
  'java.ini',
  'gpu.ini',
  'agent.ini',
  'claude.ini',
  'codex.ini',
  'gemini.ini',
)

profile_texts = custom_target(
  'profile-texts.c',
  input: profiles,
  output: 'profile-texts.c',
  command: [find_program('sh'), files('embed.sh'), '@INPUT@'],
  capture: true,
)

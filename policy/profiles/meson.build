# Each is compiled in under its file's name. Its first comment line is its summary in "pinwrap list".
# A hint names the first that has a program, so each comes before those that include it.
profiles = files(
  'default.ini',
  'system.ini',
  'secrets.ini',
  'mise.ini',
  'asdf.ini',
  'node.ini',
  'python.ini',
  'rust.ini',
  'go.ini',
  'java.ini',
  'conda.ini',
  'pre-commit.ini',
  'playwright.ini',
  'gpu.ini',
  'broker.ini',
  'github.ini',
  'instructions.ini',
  'agent.ini',
  'claude.ini',
  'codex.ini',
  'gemini.ini',
  'opencode.ini',
)

profile_texts = custom_target(
  'profile-texts.c',
  input: profiles,
  output: 'profile-texts.c',
  command: [find_program('sh'), files('embed.sh'), '@INPUT@'],
  capture: true,
)

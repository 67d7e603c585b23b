# Each is compiled in under its file's name. Its first comment line is its summary in "pinwrap list".
profiles = files(
  'default.ini',
  'system.ini',
  'secrets.ini',
)

profile_texts = custom_target(
  'profile-texts.c',
  input: profiles,
  output: 'profile-texts.c',
  command: [find_program('sh'), files('embed.sh'), '@INPUT@'],
  capture: true,
)

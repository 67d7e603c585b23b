subdir('profiles')

policy_sources = files(
  'describe.c',
  'endpoint.c',
  'expand.c',
  'keys-find.c',
  'keys.c',
  'layers.c',
  'line.c',
  'list.c',
  'load.c',
  'merge.c',
  'named.c',
  'pattern.c',
  'policy.c',
  'profile.c',
  'reader.c',
  'setting.c',
  'statement.c',
  'units.c',
  'value.c',
  'workspace.c',
) + [profile_texts]

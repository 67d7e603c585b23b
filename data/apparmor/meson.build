# Not into /etc/apparmor.d: a parser older than 4.0 would fail on it at each boot.
configure_file(
  input: 'pinwrap.in',
  output: 'pinwrap',
  configuration: {'PROGRAM': installed_program},
  install_dir: datadir / 'pinwrap/apparmor',
)

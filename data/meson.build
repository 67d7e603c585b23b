datadir = get_option('datadir')

install_data(
  'completions/pinwrap.bash',
  rename: 'pinwrap',
  install_dir: datadir / 'bash-completion/completions',
)
install_data('completions/pinwrap.fish', install_dir: datadir / 'fish/vendor_completions.d')
install_data('completions/_pinwrap', install_dir: datadir / 'zsh/site-functions')

subdir('apparmor')

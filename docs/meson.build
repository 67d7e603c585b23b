# NAME.SECTION, each made from NAME.SECTION.scd where scdoc is installed.
manual_pages = [
  'pinwrap.1',
  'pinwrap-policy.5',
]

scdoc = find_program('scdoc', required: false, native: true)

foreach page : scdoc.found() ? manual_pages : []
  custom_target(
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach

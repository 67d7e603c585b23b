# What the tests of frozen inputs share.

# The digest of sample_tree, and of the file src/bin/run in it.
# shellcheck disable=SC2034 # for the tests
SAMPLE=tree-sha256:b781a92187f9c969974c5b7c2d580e910fd18a0d3936c5471e6b530c6a189c6e
# shellcheck disable=SC2034
SAMPLE_RUN=sha256:a8076d3d28d21e02012b20eaf7dbf75409a6277134439025f282e368e3305abf
# shellcheck disable=SC2034
OTHER=tree-sha256:0000000000000000000000000000000000000000000000000000000000000000

sample_tree() {
	mkdir -p src/bin
	printf '#!/bin/sh\n' >src/bin/run
	chmod +x src/bin/run
	printf abc >src/data
	ln -s bin/run src/latest
}

freeze_sample() {
	sample_tree
	pinwrap freeze --links-under . src dest >/dev/null
}

# names DIRECTORY: all below it, on one line.
names() {
	find "$1" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | paste -sd' '
}

# top_names: the same for the current directory alone.
top_names() {
	find . -mindepth 1 -maxdepth 1 -printf '%P\n' | LC_ALL=C sort | paste -sd' '
}

# state_of DIRECTORY: changes with any change to it.
state_of() {
	find "$1" -printf '%p %i %m %s %T@ %C@\n' | LC_ALL=C sort
}

remove() {
	local path
	for path; do
		[[ ! -e $path ]] || chmod -R u+rwX "$path"
	done
	rm -rf "$@"
}

# unprivileged COMMAND...: for root, without its power over modes.
unprivileged() {
	if is_root; then
		setpriv --bounding-set=-dac_override,-dac_read_search,-fowner --inh-caps=-all "$@"
	else
		"$@"
	fi
}

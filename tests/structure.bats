#!/usr/bin/env bats
# The shape of the source tree. A module is NAME.c together with NAME.h.
# bats file_tags=no-pinwrap
load helpers

# module_order DIRECTORY...: sorts the modules by their includes. Fails on a cycle, and names it.
module_order() {
	grep -r --include='*.[ch]' '^#include "' "$@" |
		sed -E 's/^(.*)\.[ch]:#include "(.*)\.h".*/\1 \2/' | tsort
}

@test "no modules include each other in a cycle" {
	cd "$REPO"
	module_order base policy launcher >"$T/order"
	grep -qx launcher/net/helper/main "$T/order"
}

@test "a cycle is found also when it passes through sources and headers" {
	mkdir part
	printf '#include "part/%s.h"\n' one two >part/one.c
	echo '#include "part/three.h"' >part/two.h
	run -0 module_order part
	assert_equal "${lines[*]}" 'part/one part/two part/three'

	echo '#include "part/one.h"' >part/three.c
	run -1 module_order part
	assert_contains "$output" part/three
}

@test "each include names its header from the top, so that the check for cycles sees it" {
	cd "$REPO"
	run -1 grep -rP --include='*.[ch]' '^\s*#\s*include "(?!(base|policy|launcher)/)' \
		base policy launcher
}

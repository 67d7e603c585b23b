#!/usr/bin/env bats
# Random work with git, once directly and once under pinwrap. GIT_SEEDS sets how many seeds are
# tried, and GIT_FIRST_SEED where they start.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers

differential() { python3 -B "$REPO/tests/tools/git-differential.py" "$T/twins" "$@"; }

# stand_in SCRIPT: is "pinwrap run" from now on, with the real one as $real.
stand_in() {
	mkdir "$T/bin"
	printf '#!/bin/bash\nreal=%q\nshift\n%s\n' "$BUILD/pinwrap" "$1" >"$T/bin/pinwrap"
	chmod +x "$T/bin/pinwrap"
	PATH=$T/bin:$PATH
}

@test "everyday git ends as it does outside, or fails, or pinwrap names what differs" {
	differential "${GIT_FIRST_SEED:-1}" "${GIT_SEEDS:-2}"
}

@test "the comparison notices when the user's settings stay out" {
	export GIT_{AUTHOR,COMMITTER}_NAME=User EMAIL=user@example.org
	stand_in '"$real" run -e GIT_CONFIG_NOSYSTEM -e GIT_AUTHOR_NAME -e GIT_COMMITTER_NAME -e EMAIL "$@"'
	run -1 differential 1 1
	assert_contains "$output" "not named: file home/project src/a.txt.swp"
}

@test "the comparison takes no other notice for the one about a difference" {
	stand_in 'set -o pipefail; "$real" run "$@" 2>&1 | sed "/^  git .* restore /d" >&2'
	# This seed starts with a checkout that changes .vscode.
	run -1 differential 560 1
	assert_contains "$output" "pinwrap: git could not write .vscode/settings.json"
	assert_contains "$output" "not named: file home/project .vscode/settings.json"
}

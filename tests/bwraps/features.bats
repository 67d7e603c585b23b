#!/usr/bin/env bats
load ../helpers
load ../mounts

# overlays FLAG...: the sandbox sees its write, and the host does not.
overlays() {
	assert_equal "$(inside "$@" "cd $PWD && echo made >new && cat new")" made
	[[ ! -e new ]]
}

# needs_overlays FLAG...: it works, except that 0.8 refuses it with the reason when spelled out.
needs_overlays() {
	attached
	overlays "$@"
	spelled_out
	if [[ $PINWRAP_BWRAP_VERSION == 0.8 ]]; then
		refused sandbox-unavailable run "$@" touch new
		assert_contains "$output" "this bubblewrap has no overlays"
		assert_contains "$output" "0.11"
		[[ ! -e new ]]
	else
		overlays "$@"
	fi
}

@test "pinwrap uses the bubblewrap under test" {
	run -0 pinwrap doctor
	assert_contains "$output" "(bubblewrap $PINWRAP_BWRAP_VERSION."
}

@test "an overlay of the workspace works; spelled out, it may be refused with the reason" {
	needs_overlays --set workspace.mode=overlay
}

@test "an overlay mount works; spelled out, it may be refused with the reason" {
	needs_overlays -p system --set "mounts.overlay=$PWD"
}

@test "a draft works; spelled out, it may be refused with the reason" {
	needs_overlays --draft work
}

@test "doctor tells whether there are overlays" {
	verdict() { pinwrap doctor | awk '$2 == "overlays" { print $1 }'; }
	local expected=ok
	attached
	assert_equal "$(verdict)" $expected
	spelled_out
	[[ $PINWRAP_BWRAP_VERSION != 0.8 ]] || expected=limited
	assert_equal "$(verdict)" $expected
}

# Before 0.12, bubblewrap follows such a link, and makes the mount point where it leads.
@test "a target behind a symlink is refused, and nothing is made on the host" {
	mkdir "$T/elsewhere"
	touch "$T/file"
	ln -s "$T/elsewhere" link
	refused target-invalid run --ro "$T/file:$PWD/link/made" true
	assert_equal "$(ls -A "$T/elsewhere")" ""
}

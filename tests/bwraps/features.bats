#!/usr/bin/env bats
load ../helpers

# needs_overlays FLAG...: 0.8 refuses with the reason; otherwise the write stays off the host.
needs_overlays() {
	if [[ $PINWRAP_BWRAP_VERSION == 0.8 ]]; then
		refused sandbox-unavailable run "$@" touch new
		assert_contains "$output" "this bubblewrap has no overlays"
		assert_contains "$output" "0.11"
	else
		run -0 pinwrap run "$@" touch new
	fi
	[[ ! -e new ]]
}

@test "pinwrap uses the bubblewrap under test" {
	run -0 pinwrap doctor
	assert_contains "$output" "(bubblewrap $PINWRAP_BWRAP_VERSION."
}

@test "an overlay of the workspace works, or is refused with the reason" {
	needs_overlays --set workspace.mode=overlay
}

@test "an overlay mount works, or is refused with the reason" {
	needs_overlays -p system --set "mounts.overlay=$PWD"
}

@test "a draft works, or is refused with the reason" {
	needs_overlays --draft work
}

@test "doctor tells whether there are overlays" {
	local verdict=ok
	[[ $PINWRAP_BWRAP_VERSION != 0.8 ]] || verdict=limited
	assert_equal "$(pinwrap doctor | awk '$2 == "overlays" { print $1 }')" $verdict
}

# Before 0.12, bubblewrap follows such a link, and makes the mount point where it leads.
@test "a target behind a symlink is refused, and nothing is made on the host" {
	mkdir "$T/elsewhere"
	touch "$T/file"
	ln -s "$T/elsewhere" link
	refused target-invalid run --ro "$T/file:$PWD/link/made" true
	assert_equal "$(ls -A "$T/elsewhere")" ""
}

#!/usr/bin/env bats
# A frozen tree under a draft or an overlay.
# shellcheck disable=SC2016 # scripts are for the shell in the sandbox
load draft-helpers
load trees

WORK='echo d >>data; cat data; echo new >bin/new; mkdir bin/made made; rm old/gone; mv old/moved bin'
WORK+='; rmdir old; echo true >>bin/run; bin/run'

# The current directory becomes a frozen tree, with the digest $DIGEST.
freeze_project() {
	DIGEST=$(pinwrap freeze --keep-links "$T/src" "$T/frozen")
	cd "$T/frozen" || return
	BEFORE=$(state_of "$T/frozen")
}

setup() {
	common_setup
	export DRAFTS=$HOME/.local/state/pinwrap/drafts
	cd "$T" || return
	sample_tree
	mkdir src/old
	echo gone >src/old/gone
	echo moved >src/old/moved
	ln -s /etc/passwd src/absolute
}

is_untouched() {
	assert_equal "$(state_of "$T/frozen")" "$BEFORE"
	pinwrap verify --digest "$DIGEST" "$T/frozen"
	assert_equal "$(names "$HOME/.local/state/pinwrap/scratch")" ''
}

changes() { pinwrap diff --name-status fix | tr '\t' ' ' | paste -sd,; }

@test "an overlay on a frozen workspace takes every kind of write, and drops it" {
	freeze_project
	for _ in 1 2; do
		run -0 pinwrap run --set workspace.mode=overlay sh -ec "$WORK; readlink absolute"
		assert_equal "$output" $'abcd\n/etc/passwd'
	done
	is_untouched
}

@test "so does an overlay mount, of the tree or of a directory in it" {
	freeze_project
	cd "$T/project"
	run -0 pinwrap run --set "mounts.overlay=$T/frozen" sh -ec "cd '$T/frozen'; $WORK"
	assert_equal "$output" abcd
	run -0 pinwrap run --set "mounts.overlay=$T/frozen/old" sh -ec 'echo x >>"$0"; cat "$0"' \
		"$T/frozen/old/gone"
	assert_equal "$output" $'gone\nx'
	is_untouched
}

@test "a draft on a frozen tree goes on from run to run, and diff has only the real changes" {
	freeze_project
	edit "$WORK"
	assert_equal "$(edit 'echo e >>data; cat data bin/new bin/moved; ! test -e old')" \
		$'abcd\ne\nnew\nmoved'
	assert_equal "$(changes)" \
		'A bin/made/,A bin/moved,A bin/new,M bin/run,M data,A made/,D old/gone,D old/moved'
	assert_equal "$(pinwrap diff --json fix | jq -c '[.changes[].conflict] | unique')" '[null]'
	run -0 pinwrap diff fix
	assert_lacks "$output" 'old mode'
	assert_lacks "$output" ', was '
	(cd "$T/src" && git apply <<<"$output" && assert_equal "$(<data)" $'abcd\ne')
	is_untouched
}

@test "of the modes in a frozen tree, only whether a file is executable is a change" {
	freeze_project
	edit 'touch data bin/new; rm bin/new; chmod 444 old/gone; rm bin/run; cat >bin/run <<<"#!/bin/sh"
		chmod 755 bin/run; chmod 755 old'
	assert_equal "$(pinwrap diff fix)" ''
	edit 'chmod +x data'
	assert_equal "$(changes)" 'M data'
}

@test "apply refuses a frozen tree, and works once that is thawed" {
	freeze_project
	edit "$WORK"
	unapplied draft-refused
	assert_contains "$output" "is a frozen tree: $T/frozen"
	assert_contains "$output" "pinwrap thaw $T/frozen"
	is_untouched
	pinwrap thaw "$T/frozen"
	pinwrap apply fix
	(cd "$T/src" && sh -ec "$WORK")
	assert_equal "$(pinwrap digest .)" "$(pinwrap digest "$T/src")"
}

@test "hidden and read-only paths hold, and modes still count in other mounts" {
	echo TOKEN=1 >src/.env
	mkdir other
	echo kept | tee other/closed >other/locked
	chmod 0 other/closed
	chmod 400 other/locked
	freeze_project
	for how in '--draft=fix' '--set=workspace.mode=overlay'; do
		for mount in --ro --rw; do
			run -0 pinwrap run "$how" "$mount" "$T/other" --read-only old --hide bin/run sh -c '
				echo d >data && echo wrote
				cat .env bin/run "$0/closed"
				echo x >>"$0/locked" || echo x >>old/gone || rm old/moved || rm bin/run
				cat "$0/locked" old/gone old/moved; grep CapEff /proc/self/status' "$T/other"
			assert_equal "$(grep -v ': ' <<<"$output" | paste -sd' ')" \
				$'wrote kept gone moved CapEff:\t0000000000000000'
		done
	done
	assert_equal "$(changes)" 'M data'
	is_untouched
}

@test "a mount whose target the frozen tree lacks is no change" {
	freeze_project
	run -0 pinwrap run --draft fix --ro "$T/src/old:$PWD/bin/extra/old" \
		sh -ec 'cat bin/extra/old/gone; touch bin/new'
	assert_equal "$output" gone
	assert_equal "$(changes)" 'A bin/new'
	is_untouched
}

@test "git commits in a frozen repository, and finds it clean" {
	git -C src init -q
	git -C src add -A
	git -C src -c user.name=a -c user.email=a@b commit -qm first
	freeze_project
	assert_equal "$(edit 'git status --porcelain')" ''
	edit 'echo d >>data; git -c user.name=a -c user.email=a@b commit -qam second'
	assert_equal "$(edit 'git log --format=%s')" $'second\nfirst'
	assert_equal "$(changes 2>/dev/null)" 'M data'
	is_untouched
}

@test "the digest is compared, and check makes no copy" {
	freeze_project
	pinwrap check --draft fix --set "workspace.digest=$DIGEST"
	assert_equal "$(names "$HOME")" ''
	refused digest-mismatch check --draft fix --set "workspace.digest=$OTHER"
	refused digest-mismatch run --draft fix --set "workspace.digest=$OTHER" true
	pinwrap run --draft fix --set "workspace.digest=$DIGEST" touch data
	is_untouched
}

@test "a named sandbox works in a frozen tree" {
	freeze_project
	pinwrap start box --draft fix 3>&-
	run pinwrap exec box sh -ec "$WORK"
	pinwrap stop box
	assert_equal "$status $output" '0 abcd'
	assert_contains "$(changes)" 'M data'
	is_untouched
}

@test "without room for the copy the run says how to do without one" {
	head -c 1M /dev/zero >src/large
	freeze_project
	ulimit -f 512
	refused io-error run --draft fix true
	assert_contains "$output" "pinwrap thaw $T/frozen"
	is_untouched
	pinwrap thaw "$T/frozen"
	pinwrap run --draft fix --set "workspace.digest=$DIGEST" sh -ec "$WORK"
}

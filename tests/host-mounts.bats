#!/usr/bin/env bats
# What the host has mounted, or mounts meanwhile. Each test's host is a namespace of its own.
# shellcheck disable=SC2016,SC2154 # scripts are written unexpanded; bats' run sets stderr
# shellcheck disable=SC2030,SC2031 # a helper reads the output of its own run

load helpers
load mounts
load world

setup() {
	common_setup
	mkdir "$T/world"
	world_start "$T/world"
}

teardown() {
	world_stop
	common_teardown
}

on_host() { "${WORLD_ROOT[@]}" "$@"; }

# shared_tree DIRECTORY: later mounts in it propagate, as they do under systemd.
shared_tree() {
	mkdir -p "$1/below"
	on_host mount --bind "$1" "$1"
	on_host mount --make-shared "$1"
}

mount_below() { on_host mount -t tmpfs late "$1/below"; }
nothing_written_below() { assert_equal "$(on_host ls -A "$1/below")" ''; }

# mount_during_setup TREE COMMAND...: the command stops at $PAUSE, and the host mounts meanwhile.
mount_during_setup() {
	rm -f "$T/paused" "$T/go"
	world_spawn "${@:2}" sh -c 'echo ran; touch "$0/below/x"' "$1" >"$T/said" 2>&1
	local run=$! status=0
	eventually test -e "$T/paused"
	mount_below "$1"
	touch "$T/go"
	wait "$run" || status=$?
	nothing_written_below "$1"
	if ((status == 125)); then
		assert_contains "$(<"$T/said")" '[source-changed]'
		run -1 grep -x ran "$T/said"
	else
		assert_contains "$(<"$T/said")" $'ran\ntouch'
		assert_contains "$(<"$T/said")" 'Read-only file system'
	fi
	on_host umount "$1/below"
}

pause() { echo "touch $T/paused; timeout 60 sh -c 'until [ -e $T/go ]; do sleep 0.02; done'"; }

# mount_during_run TREE OPTIONS...
mount_during_run() {
	local status=0
	shared_tree "$1"
	hold "${@:2}"
	mount_below "$1"
	if is_spelled_out; then
		eventually grep -q '\[protection-lost\]' "$T/held-stderr"
		let_go || status=$?
		assert_equal "$status" 125
	else
		assert_contains "$(ask "touch $1/below/x")" 'Read-only file system'
		let_go
	fi
	nothing_written_below "$1"
}

@test "a file system that is mounted below a read-only source already is there, and read-only" {
	shared_tree "$T/data"
	mount_below "$T/data"
	on_host touch "$T/data/below/file"
	run -1 inside --ro "$T/data" "ls $T/data/below; touch $T/data/below/x"
	assert_equal "${lines[0]}" file
	assert_contains "${lines[1]}" 'Read-only file system'
}

@test "one that the host mounts there before bwrap starts is never writable" {
	shared_tree "$T/data"
	shared_tree "$PWD/golden"
	before_bwrap "$(pause)"
	mount_during_setup "$T/data" pinwrap run --ro "$T/data"
	mount_during_setup "$PWD/golden" pinwrap run --read-only golden
}

@test "nor is one that it mounts between bwrap's mounts and the command" {
	shared_tree "$T/data"
	shared_tree "$PWD/golden"
	# bwrap has made its binds when it changes the root for the second time.
	local paused=(interfere pivot_root 2 "$(pause)" pinwrap run)
	mount_during_setup "$T/data" "${paused[@]}" --ro "$T/data"
	mount_during_setup "$PWD/golden" "${paused[@]}" --read-only golden
}

@test "nor is one that it mounts below a read-only source during the run" {
	mount_during_run "$T/data" --ro "$T/data"
}

@test "nor is one that it mounts below a read-only path during the run" {
	mount_during_run "$PWD/golden" --read-only golden
}

# A mount whose server has closed its descriptor.
dead_fuse() {
	(: <>/dev/fuse) 2>/dev/null || skip "/dev/fuse can't be opened"
	mkdir "$1"
	on_host python3 - "$PWD/$1" <<-'END'
		import ctypes, os, sys
		options = b"fd=%d,rootmode=40000,user_id=0,group_id=0" % os.open("/dev/fuse", os.O_RDWR)
		libc = ctypes.CDLL(None, use_errno=True)
		assert libc.mount(b"dead", sys.argv[1].encode(), b"fuse", 0, options) == 0, ctypes.get_errno()
	END
	run -2 world ls "$1"
	assert_contains "$output" 'not connected'
	echo secret >.env
}

@test "a dead FUSE mount in the workspace is a warning, and the rest is still hidden" {
	dead_fuse remote
	run -0 --separate-stderr inside '! cat .env && echo ran'
	assert_equal "$output" ran
	assert_contains "$stderr" "warning: can't search $PWD/remote"
}

@test "a dead FUSE mount can be hidden" {
	dead_fuse remote
	run -0 --separate-stderr inside --hide remote '! cat .env && ls -A remote && echo ran'
	assert_equal "$output" ran
}

# With the host's /etc, a name resolves by the allowlist, and the sandbox knows itself and the user.
works_with_etc() {
	git init -q
	git config --global user.name 'Some One'
	git config --global user.email one@example.org
	run -0 --separate-stderr inside --ro /etc --allow a.test 'curl -s --max-time 30 a.test &&
		! getent hosts b.test && getent ahostsv4 "$(uname -n)" | head -c 9 && echo &&
		git commit -q --allow-empty -m one && git log --format="%an %ae" && ! touch /etc/hosts'
	assert_equal "$output" "reached $PUBLIC 80"$'\n127.0.0.1\nSome One one@example.org'
	assert_lacks "$stderr" warning
}

# linked_resolver TEXT FILE: the host gets an /etc whose resolv.conf is a link with that text.
linked_resolver() {
	mkdir -p "$T/etc/resolver" "$T/run/resolver"
	cp /etc/{passwd,group,nsswitch.conf,ld.so.cache} "$WORLD/hosts" "$T/etc"
	cp "$WORLD/resolv.conf" "$T/$2"
	ln -s "$1" "$T/etc/resolv.conf"
	on_host mount -n --bind "$T/run" /run
	on_host mount -n --bind "$T/etc" /etc
}

@test "with --ro /etc and --allow there is a resolver, a host name and a git identity" {
	works_with_etc
}

@test "so there is where resolv.conf is a link that leads out of /etc" {
	linked_resolver ../run/resolver/stub.conf run/resolver/stub.conf
	works_with_etc
}

@test "so there is where it is a link within /etc" {
	linked_resolver /etc/resolver/stub.conf etc/resolver/stub.conf
	works_with_etc
}

@test "check refuses a published port that is taken, as run does" {
	assert_equal "$(pinwrap run --publish 3000 echo ran)" ran
	pinwrap check --publish 3000
	world_serve 3000 socat TCP-LISTEN:3000,bind=127.0.0.1,fork /dev/null
	never_starts port-unavailable --publish 3000
	assert_contains "$output" 3000
}

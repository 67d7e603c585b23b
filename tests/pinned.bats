#!/usr/bin/env bats
# Mounts and workspaces with "digest =" and "freeze = yes".
# shellcheck disable=SC2016 # scripts are for the shell in the sandbox
load helpers
load trees

setup() {
	common_setup
	(cd "$T" && sample_tree)
	SCRATCH=$HOME/.local/state/pinwrap/scratch
}

# mount_policy LINE...: $T/src at /input, in $T/p.ini.
mount_policy() {
	printf '%s\n' '[mount input]' 'source = src' 'target = /input' "$@" >"$T/p.ini"
}

# start_waiting SCRIPT: a run that does that once told to go on. Its pid is in $RUN.
start_waiting() {
	rm -f started go
	pinwrap run -p "$T/p.ini" sh -c 'touch started; until [ -e go ]; do sleep 0.02; done; '"$1" \
		>"$T/out" 3>&- &
	RUN=$!
	eventually test -e started
}

go_on() {
	touch go
	wait "$RUN"
	RUN=
}

teardown() {
	[[ -z ${RUN-} ]] || kill -KILL "$RUN"
	common_teardown
}

@test "a mount starts on its digest only, and a mismatch shows both" {
	for freeze in no yes; do
		printf abc >"$T/src/data"
		mount_policy "digest = $SAMPLE" "freeze = $freeze"
		assert_equal "$(pinwrap run -p "$T/p.ini" cat /input/data)" abc
		pinwrap check -p "$T/p.ini"
		printf abd >"$T/src/data"
		refused digest-mismatch run -p "$T/p.ini" touch ran
		assert_contains "$output" "p.ini:"
		assert_contains "$output" "$SAMPLE"
		assert_contains "$output" "$(pinwrap digest "$T/src")"
		[[ ! -e ran ]]
		refused digest-mismatch check -p "$T/p.ini"
	done
	assert_equal "$(names "$SCRATCH")" ""
}

@test "a single file is pinned the same way" {
	for freeze in no yes; do
		mount_policy "digest = $SAMPLE_RUN" "freeze = $freeze"
		sed -i 's|= src|= src/bin/run|' "$T/p.ini"
		pinwrap run -p "$T/p.ini" /input
		sed -i 's|bin/run|data|' "$T/p.ini"
		refused digest-mismatch run -p "$T/p.ini" true
	done
}

@test "a workspace's digest is of the host's tree, hidden files included" {
	echo TOKEN=1 >.env
	digest=$(pinwrap digest .)
	pinwrap run --set "workspace.digest=$digest" true
	echo TOKEN=2 >.env
	refused digest-mismatch run --set "workspace.digest=$digest" true
}

@test "an edit on the host reaches a run, but not one with freeze = yes" {
	for case in no:edited yes:abc; do
		printf abc >"$T/src/data"
		mount_policy "freeze = ${case%:*}"
		start_waiting 'cat /input/data'
		printf edited >"$T/src/data"
		go_on
		assert_equal "$(<"$T/out")" "${case#*:}"
	done
	assert_equal "$(names "$SCRATCH")" ""
}

@test "the copy keeps links as they are, and is read-only" {
	ln -s /etc/passwd "$T/src/absolute"
	mount_policy 'freeze = yes'
	run -0 pinwrap run -p "$T/p.ini" readlink /input/absolute /input/latest
	assert_equal "$output" $'/etc/passwd\nbin/run'
	run -1 pinwrap run -p "$T/p.ini" chmod u+w /input/data
	assert_contains "$output" "Read-only file system"
}

@test "with a writable mode the copy is writable, and is dropped however it was left" {
	for mode in rw overlay; do
		mount_policy 'freeze = yes' "mode = $mode"
		run -0 unprivileged pinwrap run -p "$T/p.ini" sh -ec 'cd /input; echo d >>data; cat data
			ln -s "$0" bin/out; mkfifo bin/pipe; chmod 0 bin' "$T/src"
		assert_equal "$output" abcd
		assert_equal "$(pinwrap digest "$T/src")" "$SAMPLE"
		assert_equal "$(names "$SCRATCH")" ""
	done
}

@test "a frozen workspace takes the writes, and still hides and protects" {
	echo TOKEN=1 >.env
	echo one | tee notes >golden
	before=$(state_of .)
	run -0 pinwrap run --set workspace.freeze=yes --read-only golden sh -c \
		'echo two >>notes; cat notes .env; echo two >>golden; cat golden'
	assert_contains "$output" $'one\ntwo'
	assert_lacks "$output" TOKEN
	assert_contains "$output" "Read-only file system"
	assert_equal "${lines[-1]}" one
	assert_equal "$(state_of .)" "$before"
}

@test "what is hidden on the host is hidden in the copy" {
	mount_policy 'freeze = yes'
	run -1 pinwrap run -p "$T/p.ini" --hide "$T/src/data" cat /input/data
	assert_lacks "$output" abc
}

@test "a special file stops a pinned run" {
	mkfifo "$T/src/pipe"
	for line in 'freeze = yes' "digest = $SAMPLE"; do
		mount_policy "$line"
		refused tree-special-file run -p "$T/p.ini" true
	done
	assert_equal "$(names "$SCRATCH")" ""
}

@test "check and explain make no copy" {
	mount_policy 'freeze = yes' "digest = $SAMPLE"
	pinwrap check -p "$T/p.ini"
	assert_equal "$(pinwrap check -p "$T/p.ini" --json | jq .ok)" true
	run -0 pinwrap explain -p "$T/p.ini" --argv
	assert_contains "$output" --ro-bind-fd
	assert_equal "$(names "$HOME")" ""
}

@test "the report has the digest of what was mounted" {
	mount_policy 'freeze = yes'
	pinwrap run -p "$T/p.ini" --report "$T/report" true
	assert_equal "$(jq -r '.mounts[] | select(.target == "/input") | .source + " " + .digest' "$T/report")" \
		"$T/src $SAMPLE"
}

@test "any run sweeps the copy of a killed one, and leaves that of a living one" {
	mount_policy 'freeze = yes'
	start_waiting true
	pinwrap run true
	assert_contains "$(names "$SCRATCH")" bin/run
	kill -KILL "$RUN"
	wait "$RUN" || RUN=
	assert_contains "$(names "$SCRATCH")" bin/run
	swept() { pinwrap run true && [[ -z $(names "$SCRATCH") ]]; }
	eventually swept
}

@test "a copy is out of reach of a run that has the whole home" {
	mount_policy 'freeze = yes'
	start_waiting true
	assert_contains "$(find "$HOME" -name data)" data
	assert_equal "$(pinwrap run --rw "$HOME" find "$HOME" -name data)" ""
	go_on
}

@test "a tool caches in a tmpfs inside a frozen node_modules, whose digest stays" {
	mkdir -p "$T/src/.cache"
	digest=$(pinwrap freeze --links-under . "$T/src" "$T/modules")
	for freeze in no yes; do
		cat >"$T/p.ini" <<-END
			[mount modules]
			source = modules
			target = $PWD/node_modules
			digest = $digest
			freeze = $freeze
		END
		run -1 pinwrap run -p "$T/p.ini" touch node_modules/.cache/entry
		printf '[workspace]\ntmpfs = node_modules/.cache\n' >>"$T/p.ini"
		pinwrap run -p "$T/p.ini" touch node_modules/.cache/entry
		pinwrap verify --digest "$digest" "$T/modules"
		assert_equal "$(names .)" ""
	done
}

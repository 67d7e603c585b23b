#!/usr/bin/env bats
# shellcheck disable=SC2016 # actions are for the shell that interfere starts
# shellcheck disable=SC2030,SC2031 # a test changes what setup chose for itself alone
load helpers
load trees

setup() {
	common_setup
	sample_tree
	FREEZE=(pinwrap freeze --links-under . src dest)
	DIGEST=$SAMPLE
	WHOLE="dest dest.mtree src"
}

# at_every CALLS ACTION CHECK: at each such call in turn. CHECK sees $status and $output.
at_every() {
	local before number=0 failures=0
	# The leak check at exit makes calls too, and waits for ever if its tracer is killed.
	local -x ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
	before=$(state_of src)
	while ((++number)); do
		rm -f "$T/reached"
		status=0
		output=$(interfere "$1" "$number" ": >'$T/reached'; $2" "${FREEZE[@]}" 2>&1) || status=$?
		[[ -e $T/reached ]] || break
		echo "call $number: status $status: $output"
		((status == 0)) || ((++failures))
		((status != 0)) || [[ -e dest ]]
		"$3"
		if [[ -e dest ]]; then
			"${FREEZE[@]}" 2>&1 | grep -qF '[destination-exists]'
		else
			"${FREEZE[@]}" >/dev/null
		fi
		pinwrap verify --digest "$DIGEST" dest
		assert_equal "$(top_names)" "$WHOLE"
		remove dest dest.mtree
	done
	((failures >= 10))
	assert_equal "$(state_of src)" "$before"
}

failed_cleanly() {
	((status != 0)) || return 0
	assert_equal "$status" 1
	[[ $output == *": No space left on device ["* || $output == *": Input/output error ["* ]]
	[[ $output == *"[io-error]"* || $output == *"can't open src"*"[source-unavailable]" ]]
	[[ $output == *"standard output"* || (! -e dest && ! -e dest.mtree) ]]
}

was_killed() {
	assert_equal "$status" 137
}

ended_cleanly() {
	((status == 0)) || assert_equal "$status" 143
	[[ $(top_names) == src || $(top_names) == "$WHOLE" ]]
}

@test "a full disk at any call that writes leaves no tree, and trying again works" {
	at_every writes 'exit 28' failed_cleanly
}

@test "the same holds for a single file" {
	FREEZE=(pinwrap freeze src/bin/run dest) DIGEST=$SAMPLE_RUN WHOLE="dest src"
	at_every writes 'exit 28' failed_cleanly
}

@test "an error at any call that reads leaves no tree, and trying again works" {
	at_every reads,openat2 'exit 5' failed_cleanly
}

@test "kill -9 at any call that writes leaves the tree whole or absent, and the next run sweeps" {
	at_every writes 'kill -KILL $CALLER' was_killed
}

@test "TERM at any call that writes leaves the tree whole, or nothing at all" {
	at_every writes 'kill -TERM $CALLER' ended_cleanly
}

@test "a signal that the caller ignores stops nothing" {
	run -0 interfere syncfs 1 'kill -HUP $CALLER' nohup "${FREEZE[@]}" </dev/null
	pinwrap verify dest
	diff -r --no-dereference src dest
}

@test "a limit on the size of files is an error, and leaves nothing" {
	head -c 100000 /dev/zero >src/large
	run -1 prlimit --fsize=50000 "${FREEZE[@]}"
	assert_contains "$output" "dest/large: File too large [io-error]"
	assert_equal "$(top_names)" src
}

@test "a freeze to any name sweeps what a killed one left in that directory" {
	run -137 interfere syncfs 1 'kill -KILL $CALLER' "${FREEZE[@]}"
	assert_contains "$(top_names)" .pinwrap-
	unprivileged pinwrap freeze src/data other
	assert_equal "$(top_names)" "other src"
}

@test "and leaves a living one's alone" {
	interfere syncfs 1 'pinwrap freeze src/data other' "${FREEZE[@]}"
	pinwrap verify dest
	assert_equal "$(top_names)" "dest dest.mtree other src"
}

@test "data and manifest are on the disk before the tree has its name" {
	strace -o "$T/trace" -e trace=syncfs,fsync,renameat,renameat2 -E ASAN_OPTIONS=detect_leaks=0 "${FREEZE[@]}"
	assert_equal "$(grep -oE '^(syncfs|fsync)|"dest[.a-z]*"|RENAME_NOREPLACE' "$T/trace" | xargs)" \
		"syncfs dest.mtree fsync dest RENAME_NOREPLACE fsync"
}

@test "a copy that reads back differently is withdrawn" {
	run -1 interfere syncfs 1 'f=$(echo .pinwrap-*.new/data); chmod u+w $f; printf abd >$f' "${FREEZE[@]}"
	assert_contains "$output" "[digest-mismatch]"
	assert_equal "$(top_names)" src
}

@test "a destination that appears at the last moment is not replaced" {
	run -1 interfere fsync 1 'mkdir dest' "${FREEZE[@]}"
	assert_contains "$output" "[destination-exists]"
	assert_equal "$(top_names)$(names dest)" "dest src"
}

@test "a file system without RENAME_NOREPLACE serves too" {
	interfere renameat2 1 'exit 22' pinwrap freeze src/data file
	assert_equal "$(stat -c %h file) $(<file)" "1 abc"
	interfere renameat2 1 'exit 22' "${FREEZE[@]}"
	pinwrap verify --digest "$SAMPLE" dest
}

# second_freeze ENDING: starts one while the first has placed its manifest; ENDING ends that hold.
second_freeze() {
	local second='interfere flock 2 ": >../waiting" pinwrap freeze src/bin dest; echo status $?'
	run interfere fsync 1 "($second) >../second 2>&1 &
		until [ -e ../waiting ]; do sleep 0.02; done; $1" "${FREEZE[@]}"
	eventually grep -q status ../second
}

@test "of two freezes to one name the first wins, and the manifest is its own" {
	second_freeze true
	assert_equal "$status" 0
	assert_contains "$(<../second)" "[destination-exists]"
	pinwrap verify --digest "$SAMPLE" dest
	assert_equal "$(top_names)" "$WHOLE"
}

@test "the second wins if the first is killed" {
	second_freeze 'kill -KILL $CALLER'
	assert_contains "$(<../second)" "status 0"
	pinwrap verify --digest "$(pinwrap digest src/bin)" dest
	assert_equal "$(top_names)" "$WHOLE"
}

# lock_destination NAME: holds its lock, as a pinwrap that was stopped would, until the test ends.
lock_destination() {
	LOCK=.pinwrap-$(printf %s "$1" | sha256sum | cut -c 1-24).lock
	exec {LOCK_FD}>"$LOCK"
	flock "$LOCK_FD"
}

@test "a freeze gives up on a destination that stays locked, and works once that is free" {
	lock_destination dest
	run -1 timeout -s KILL 120 "${FREEZE[@]}"
	assert_contains "$output" 'another process is still writing dest'
	assert_contains "$output" '[io-error]'
	assert_equal "$(top_names)" "$LOCK src"
	flock -u "$LOCK_FD"
	"${FREEZE[@]}"
	assert_equal "$(top_names)" "$WHOLE"
}

@test "TERM and INT end a freeze that waits for the lock" {
	local signal
	lock_destination dest
	for signal in TERM INT; do
		SECONDS=0
		run env --default-signal interfere flock 2 "kill -$signal \$CALLER" "${FREEZE[@]}"
		assert_equal "$status" $((128 + $(kill -l $signal)))
		((SECONDS < 25))
		assert_equal "$(top_names)" "$LOCK src"
	done
}

@test "TERM and INT end a run that waits for the lock on its collected files" {
	local signal collect=(pinwrap run -w src --set output.collect=bin
		--set output.collect-to=out true)
	lock_destination out
	for signal in TERM INT; do
		run ! timeout -s KILL 120 env --default-signal \
			interfere flock "$LOCK" "kill -$signal \$CALLER" "${collect[@]}"
		assert_contains "$output" 'interrupted while waiting to write'
		[[ ! -e out ]]
	done
	flock -u "$LOCK_FD"
	"${collect[@]}"
	[[ -d out/bin ]]
}

@test "of many at once exactly one wins" {
	local pids=() i
	for i in {1..8}; do mkdir "$T/source$i" && echo "$i" >"$T/source$i/file"; done
	for i in {1..8}; do
		pinwrap freeze "$T/source$i" dest >>"$T/won" 2>>"$T/lost" &
		pids+=($!)
	done
	wait "${pids[@]}" || true
	assert_equal "$(grep -cF '[destination-exists]' "$T/lost")" 7
	pinwrap verify --digest "$(<"$T/won")" dest
	assert_equal "$(top_names)" "$WHOLE"
}

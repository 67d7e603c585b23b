#!/usr/bin/env bats
# Named sandboxes under kills, races, hostile commands and strangers: nothing is left, and nothing lost.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load runs
load named

churn() { timeout 200 python3 "$REPO/tests/tools/churn.py" "$@"; }
peer() { python3 "$REPO/tests/tools/peer.py" "$@"; }

@test "killing a client ends its command, and the sandbox goes on" {
	start
	pinwrap exec box sh -c "trap '' TERM HUP; setsid $MARKED_SLEEP & wait" 3>&- &
	eventually marked_process_runs
	kill -KILL $!
	eventually no_marked_process
	eventually commands_are 0
	assert_equal "$(in_box 'echo alive')" alive
}

@test "killing the owner or the init fails each command, frees the name, and keeps the draft" {
	for victim in owner init; do
		start --draft fix
		pinwrap exec --report "$T/report" box sh -c "echo $victim >>notes; exec $MARKED_SLEEP" 3>&- &
		eventually marked_process_runs
		kill -KILL "$("${victim}_of" box)"
		ends_with $! 125
		assert_report '[.status, .error.code]' '["failed","sandbox-unavailable"]'
		eventually no_marked_process
		eventually no_sandbox
	done
	pinwrap apply fix
	assert_equal "$(xargs <notes)" 'owner init'
}

@test "TERM to the owner stops the sandbox in good order" {
	start --report "$T/report"
	kill -TERM "$(owner_of box)"
	eventually no_sandbox
	assert_report .status '"exited"'
}

@test "a start that is ended or killed before it returns leaves no sandbox" {
	for signal in TERM KILL; do
		# The owner is the stand-in's parent, and start the owner's.
		PATH=${PATH#"$T/bin:"}
		before_bwrap "echo \$PPID >$T/owner; kill -$signal \$(ps -o ppid= -p \$PPID); sleep 0.2"
		run "-$((128 + $(kill -l $signal)))" start
		eventually has_ended "$(<"$T/owner")"
		no_sandbox
	done
}

@test "whoever is killed at whatever moment, no process or name stays, and the draft survives" {
	# LeakSanitizer complains when a process is killed in the middle of its check.
	ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 churn kills
}

@test "of many starts with one name, one succeeds" {
	churn starts
}

@test "an exec that races a stop runs or is refused, and neither hangs" {
	churn stops
}

@test "a thousand commands leave the owner and the init as they found them" {
	start
	descriptors() { find "/proc/$owner/fd" -mindepth 1 | wc -l; }
	is_as_before() { [[ $(descriptors) == "$before" && ! $(pgrep -P "$init") ]]; }
	owner=$(owner_of box) init=$(init_of box)
	in_box true
	eventually commands_are 0
	sleep 0.2
	before=$(descriptors)
	assert_equal "$(seq 1000 | xargs -P 16 -n 1 pinwrap exec box echo | sort -u | wc -l)" 1000
	eventually is_as_before
}

@test "a stopped command, a stopped client and an unread output block no other exec, and no stop" {
	start --set limits.grace=0.2
	mkfifo "$T/unread"
	exec {unread}<>"$T/unread"
	pinwrap exec box yes >&"$unread" 3>&- &
	blocked=$!
	pinwrap exec -d box sh -c 'kill -STOP $$'
	pinwrap exec box sleep 100 3>&- &
	eventually commands_are 3
	kill -STOP $!
	peer silent "$(address_of box)" pinwrap exec box touch entered
	[[ -e entered ]]
	peer silent "$(address_of box)" pinwrap stop box
	no_sandbox
	kill -KILL $! "$blocked"
}

@test "a command that stops or kills its subreaper escapes no limit, and no stop" {
	start --set limits.grace=0.2
	run -124 in_box --timeout 0.5 'while kill -STOP $PPID; do :; done'
	run -137 in_box --timeout 60 "$MARKED_SLEEP & kill -KILL \$PPID; wait"
	eventually no_marked_process
	pinwrap exec -d box sh -c "trap '' TERM; touch ready; while :; do kill -STOP -1; done"
	eventually test -e ready
	run timeout 60 pinwrap exec --timeout 0.5 box sleep 100
	((status == 124 || status == 125))
	timeout 60 pinwrap stop box
	no_sandbox
}

@test "a command can't lower the init's limits, which the next command would get" {
	start
	in_box 'prlimit --pid $$ --nproc=0:0'
	in_box 'prlimit --pid 1 --nproc' >/dev/null
	for limit in nproc nofile as; do
		run -1 in_box "prlimit --pid 1 --$limit=0:0"
		assert_contains "$output" 'Operation not permitted'
		assert_equal "$(in_box 'echo ran')" ran
	done
}

@test "a command finds no descriptor of the host's, nor of another command's, in what leads it" {
	start
	pinwrap exec -d box sleep 100
	run -0 in_box 'ls /proc/$$/fd; for pid in $(pgrep -x pinwrap-init); do
		readlink /proc/$pid/fd/* || cat /proc/$pid/environ || echo closed; done 2>/dev/null' 7<. 3>&-
	assert_equal "${lines[*]}" '0 1 2 closed closed closed'
}

@test "a sandbox can't use a control socket, with the host's network and runtime directory too" {
	export XDG_RUNTIME_DIR=$T/runtime
	mkdir "$XDG_RUNTIME_DIR"
	cp "$REPO/tests/tools/peer.py" .
	start
	address=$(address_of box)
	assert_equal "$(peer hello "$address")" greeted
	for options in '' "--rw $XDG_RUNTIME_DIR" "--net host --rw $XDG_RUNTIME_DIR"; do
		# shellcheck disable=SC2086 # several words
		answer=$(pinwrap run $options python3 peer.py hello "$address")
		# Before Linux 6.12, nothing keeps the host's abstract sockets from such a sandbox.
		[[ $options == --net* && $answer == dropped ]] || assert_equal "$answer" unreachable
	done
	assert_equal "$(in_box "python3 peer.py hello $address")" unreachable
}

@test "the owner drops a peer in another user, mount or PID namespace, and one that does not echo" {
	start
	address=$(address_of box)
	assert_equal "$(unshare --user --map-current-user python3 "$REPO/tests/tools/peer.py" hello "$address")" dropped
	if is_root; then
		for other in --mount '--pid --fork' '--setuid 65534'; do
			# shellcheck disable=SC2086 # several words
			assert_equal "$(unshare $other python3 - hello "$address" <"$REPO/tests/tools/peer.py")" dropped
		done
	fi
	assert_equal "$(peer describe "$address") $(peer describe "$address" --guess)" 'answered dropped'
	assert_equal "$(peer describe "$address" --from-child)" dropped
}

@test "a client hands nothing to a listener in another namespace" {
	unshare --user --map-current-user python3 "$REPO/tests/tools/peer.py" listen "$(address_of box)" 0.1.0/5 >"$T/heard" 3>&- &
	eventually grep -q listening "$T/heard"
	refused sandbox-unavailable exec box true
	assert_contains "$output" 'other namespaces'
	wait $!
	assert_equal "$(xargs <"$T/heard")" 'listening 0 bytes'
}

@test "a client and an owner of different releases say so" {
	peer listen "$(address_of box)" 9.9.9/1 >"$T/heard" 3>&- &
	eventually grep -q listening "$T/heard"
	refused sandbox-unavailable exec box true
	assert_contains "$output" 'belongs to pinwrap 9.9.9/1'
	wait $!
	start
	assert_equal "$(peer describe "$(address_of box)" --release 9.9.9/1)" dropped
}

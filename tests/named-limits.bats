#!/usr/bin/env bats
# Each command of a sandbox is measured and ended alone.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load runs
load named

setup() {
	common_setup
	cp "$BUILD/tests/hog" .
}

# exec_reaches LIMIT OPTIONS... box COMMAND...
exec_reaches() {
	run pinwrap exec --report "$T/report" "${@:2}"
	assert_report '[.status, .limit]' "[\"limit\",\"$1\"]" && assert_equal "$status" 124
}

# keep_resident MIB: a command that holds that much until the sandbox ends.
keep_resident() {
	pinwrap exec -d box ./hog private "$1" 1000 >"$T/resident"
	eventually grep -q 'done' "$T/resident"
}

@test "a timeout ends all of the command's processes, and no others" {
	start --set limits.grace=0.2
	in_box 'setsid sleep 1000 &'
	pinwrap exec -d box sleep 1001
	exec_reaches timeout --timeout 1 box sh -c "trap '' TERM; (setsid $MARKED_SLEEP &); $MARKED_SLEEP"
	no_marked_process
	exec_reaches timeout --timeout 1 box sh -c "(trap '' TERM; setsid $MARKED_SLEEP &); sleep 100"
	no_marked_process
	assert_equal "$(in_box 'pgrep -cx sleep')" 2
}

@test "a signal that ends a command ends what it started" {
	start
	pinwrap exec box sh -c "$MARKED_SLEEP; :" 3>&- &
	eventually marked_process_runs
	kill -TERM $!
	ends_with $! 143
	no_marked_process
}

@test "each report has that command's own time and memory" {
	start
	keep_resident 100
	pinwrap exec -d box ./hog cpu 3000
	pinwrap exec --report "$T/report" --label step=2 box sh -c './hog private 30 1; ./hog cpu 300'
	assert_report '[.status, .labels.step, .command[0], (.mounts | length > 0)]' '["exited","2","sh",true]'
	assert_report '.peak_memory_bytes / 1048576 | . > 30 and . < 40' true
	assert_report '.cpu_seconds >= 0.3 and .cpu_seconds < 0.8 and .wall_seconds >= 1.3' true
}

@test "--memory counts all of one command's processes, orphans too, and none of another's" {
	start
	keep_resident 100
	pinwrap exec --memory 50M box ./hog private 30 1
	exec_reaches memory --memory 50M box sh -c '(setsid ./hog private 30 100 &); ./hog private 30 100'
	assert_equal "$(in_box 'pgrep -cx hog')" 1
}

@test "the command that takes the sandbox past its memory ends alone, though another holds more" {
	start --memory 100M --set limits.cgroup=off
	keep_resident 70
	exec_reaches memory box ./hog private 50 100
	assert_equal "$(in_box 'pgrep -cx hog')" 1
	in_box './hog private 10 1'
}

@test "so does a background process, and one that fills memory with files, which can then be removed" {
	start --memory 100M --set limits.cgroup=off --report "$T/whole"
	keep_resident 40
	in_box 'cp hog other; (sleep 0.2; exec ./other private 100 100) & echo $! >pid'
	eventually in_box '! kill -0 "$(cat pid)"'
	exec_reaches memory box sh -c 'while :; do head -c 1M /dev/zero; done >/tmp/big'
	in_box 'sleep 0.3; rm /tmp/big'
	assert_equal "$(in_box 'pgrep -cx hog')" 1
	exec_reaches memory box ./hog private 70 100
	pinwrap stop box
	assert_equal "$(jq -c '[.status, .peak_memory_bytes > 100 * 1048576]' "$T/whole")" '["exited",true]'
}

@test "a command that writes much elsewhere is not ended for another's files" {
	start --memory 100M --set limits.cgroup=off
	in_box 'touch waiting; until test -e go; do sleep 0.05; done
		exec dd if=/dev/urandom of=/tmp/big bs=64K' 3>&- &
	eventually test -e waiting
	pinwrap exec -d box cat /dev/zero
	touch go
	ends_with $! 124
	in_box 'exec rm /tmp/big'
	assert_equal "$(in_box 'pgrep -cx cat')" 1
}

@test "a command that sleeps is not ended for files that grow with no writer" {
	start --memory 300M --set limits.cgroup=off
	keep_resident 5
	run in_box 'sleep 0.2; for place in /tmp /var/tmp /dev/shm; do
		fallocate -l 290M $place/big; done; sleep 1'
	assert_equal "$status" 124
	in_box 'exec rm -f /tmp/big /var/tmp/big /dev/shm/big'
	assert_equal "$(in_box 'pgrep -cx hog')" 1
}

@test "files can't pile up far past the sandbox's memory, by short commands or by cp" {
	start --memory 10M --set limits.cgroup=off
	for i in {1..40}; do
		in_box "exec head -c 1M /dev/zero >/tmp/$i" 2>/dev/null || true
	done
	megabytes=$(in_box 'exec du -cm /tmp/[0-9]*' | tail -n 1 | cut -f1)
	((megabytes >= 8 && megabytes <= 20))
	truncate -s 30M "$T/big"
	refused io-error cp "$T/big" box:/var/tmp
	assert_contains "$output" 'No space left'
}

@test "the command that takes it past its processes ends alone" {
	start --set limits.processes=20 --set limits.cgroup=off
	pinwrap exec -d box sleep 1000
	exec_reaches processes box ./hog threads 40 100
	assert_equal "$(in_box 'pgrep -cx sleep')" 1
}

@test "output and file-size hold for each command" {
	start --set limits.output=10K --set limits.file-size=1M
	for _ in 1 2 3; do
		in_box 'head -c 8K /dev/zero' >/dev/null
	done
	exec_reaches output box yes
	exec_reaches file-size box sh -c 'exec head -c 2M /dev/zero >big'
	in_box 'test -s big'
}

@test "stack and open-files hold for each command, whatever its client has" {
	start --set limits.stack=64M --set limits.open-files=300
	ulimit -s 4096 -n 200
	assert_equal "$(in_box 'ulimit -Ss; ulimit -Hs; ulimit -Sn; ulimit -Hn' | xargs)" '65536 65536 300 300'
}

@test "the timeout of start bounds the whole sandbox" {
	start --timeout 2s --report "$T/report"
	run -143 in_box 'exec sleep 100'
	eventually no_sandbox
	assert_report '[.status, .limit]' '["limit","timeout"]'
	refused sandbox-unknown exec box true
	assert_contains "$output" 'the limit "timeout" ended the sandbox'
}

@test "exec refuses a report that the sandbox could write, and keeps what is there" {
	mkdir "$T/shared"
	start --rw "$T/shared"
	for place in . "$T/shared"; do
		echo earlier >"$place/report"
		refused policy-conflict exec --report "$place/report" box touch started
		assert_equal "$(<"$place/report")" earlier
	done
	[[ ! -e started ]]
	pinwrap start drafted --parent $$ --draft fix
	pinwrap exec --report report drafted true
	assert_equal "$(jq -r .status report)" exited
	refused sandbox-unknown exec --report "$T/report" missing true
	assert_report '[.status, .error.code]' '["refused","sandbox-unknown"]'
}

# wakeups PID...: how often they have gone to sleep.
wakeups() { (cd /proc && for pid; do grep -h ctxt_switches "$pid/status"; done); }

is_at_rest() {
	local before
	before=$(wakeups "$@")
	sleep 1
	[[ $(wakeups "$@") == "$before" ]]
}

@test "an idle sandbox never wakes, with limits and a report too" {
	start --memory 1G --set limits.processes=100 --report "$T/whole" --idle-timeout 1h
	pids=("$(owner_of box)" "$(init_of box)")
	in_box 'sleep 5 &'
	run -1 is_at_rest "${pids[@]}"
	eventually is_at_rest "${pids[@]}"
}

@test "the sandbox's memory limit holds for a command that is slow to start" {
	start --memory 50M --set limits.cgroup=off
	init=$(init_of box)
	kill -STOP "$init"
	pinwrap exec --report "$T/report" box ./hog private 200 20 3>&- &
	eventually commands_are 1
	# Long enough for a reading that finds no process.
	sleep 0.3
	kill -CONT "$init"
	wait $! || true
	assert_report '[.status, .limit]' '["limit","memory"]'
}

# cut_short OPTIONS...: starts a sandbox that is slow to end, and a command that ends well on TERM.
cut_short() {
	start --set limits.grace=2 "$@"
	pinwrap exec --report "$T/report" box sh -c 'trap "" TERM; sleep 1000 &'
	assert_report .caveats '[]'
	pinwrap exec --report "$T/report" box sh -c 'trap "exit 0" TERM; : >ready; sleep 1000 & wait' 3>&- &
	eventually test -e ready
}

@test "the report of a command that stop cut short says so" {
	cut_short
	pinwrap stop box
	wait $!
	assert_report '[.exit_code, .caveats]' '[0,["sandbox-ended"]]'
}

@test "the report of a command that the sandbox's timeout cut short says so" {
	cut_short --timeout 4
	wait $!
	assert_report '[.exit_code, .caveats]' '[0,["sandbox-ended"]]'
}

@test "a short peak counts against a command's own memory, and against the sandbox's" {
	start --memory 50M --report "$T/whole"
	for _ in 1 2 3; do
		exec_reaches memory --memory 16M box dd if=/dev/zero of=/dev/null bs=18M count=1
		exec_reaches memory box ./hog spike 55
		pinwrap exec --report "$T/report" box ./hog spike 45
		assert_report '.judged.memory / 1048576 | . > 43 and . <= 50' true
	done
	pinwrap stop box
	assert_equal "$(jq -c '[.status, .judged]' "$T/whole")" '["exited",{}]'
}

@test "one command may have as many processes as a run, and not one more" {
	start --set limits.processes=1
	for _ in 1 2 3; do
		exec_reaches processes box sh -c '/bin/true; /bin/true; :'
		pinwrap exec box sleep 0.1
	done
}

@test "a command that leaves too many processes behind has reached the limit, however quick it is" {
	start --set limits.processes=3
	exec_reaches processes box sh -c "for i in 1 2 3 4; do $MARKED_SLEEP & done"
	no_marked_process
}

@test "so has one that leaves too many files, and not the one that removes them" {
	start --set limits.tmp-size=1M
	for _ in 1 2 3; do
		exec_reaches tmp-size box sh -c 'exec head -c 1100K /dev/zero >/tmp/fill'
		in_box 'test -s /tmp/fill'
		in_box 'rm /tmp/fill; exec head -c 900K /dev/zero >/tmp/fill'
	done
}

@test "exec returns only once its command has given back all of the processes" {
	start --set limits.processes=1
	init=$(init_of box)
	mkfifo "$T/go"
	pinwrap exec box sh -c 'echo ready; read -r _' <"$T/go" >"$T/out" 3>&- &
	client=$!
	{
		eventually grep -qs ready "$T/out"
		kill -STOP "$init"
		echo
	} >"$T/go"
	eventually pgrep -P "$init" --runstates Z
	sleep 0.2
	run has_ended "$client"
	kill -CONT "$init"
	assert_equal "$status" 1
	wait "$client"
	in_box :
}

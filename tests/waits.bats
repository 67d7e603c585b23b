#!/usr/bin/env bats
# Every wait ends, and a signal to pinwrap ends in a report.
# shellcheck disable=SC2016 # for the shell inside

load helpers
load mounts
load runs

# spawn ARGUMENTS...: starts a run as $PID, with a report and no signal ignored.
spawn() {
	rm -f "$T/report"
	env --default-signal pinwrap run --report "$T/report" "$@" 3>&- &
	PID=$!
}

ends_with() {
	local status=0
	eventually has_ended "$PID" || kill -KILL "$PID"
	wait "$PID" || status=$?
	assert_equal "$status" "$1"
}

stall_bwrap() { before_bwrap "echo \$\$ >'$T/stalled'; exec sleep 150"; }

# The test's own shell holds the lock until it ends, or closes $LOCK.
lock_points() {
	mkdir -p "$HOME/.local/state/pinwrap/points"
	exec {LOCK}<"$HOME/.local/state/pinwrap/points"
	flock "$LOCK"
	echo mounted >"$T/file"
}

@test "a bwrap that stalls is given up at a deadline, and killed" {
	stall_bwrap
	spawn touch started
	ends_with 125
	assert_report '[.status, .error.code]' '["refused","sandbox-unavailable"]'
	has_ended "$(<"$T/stalled")"
	[[ ! -e started ]]
}

@test "TERM ends the wait for a bwrap that stalls, with a report" {
	stall_bwrap
	spawn touch started
	eventually test -s "$T/stalled"
	kill -TERM "$PID"
	ends_with 143
	assert_report '[.status, .signal, .error]' '["signaled",15,null]'
	has_ended "$(<"$T/stalled")"
	[[ ! -e started ]]
}

@test "a lock on the mount points that another process holds is given up at a deadline" {
	lock_points
	spawn --ro "$T/file:$PWD/point" touch started {LOCK}<&-
	ends_with 125
	assert_report '[.status, .error.code]' '["refused","io-error"]'
	assert_contains "$(<"$T/report")" "can't lock the records of mount points"
	assert_equal "$(snapshot)" '. d'
	exec {LOCK}<&-
	assert_equal "$(inside --ro "$T/file:$PWD/point" 'cat point')" mounted
}

@test "TERM ends the wait for that lock" {
	lock_points
	local try
	# The sweep gives up after some 200 tries, and the wait to make a point follows it.
	for try in 2 250; do
		run -143 interfere flock $try 'kill -TERM $CALLER' \
			pinwrap run --ro "$T/file:$PWD/point" touch started {LOCK}<&-
		assert_equal "$(snapshot)" '. d'
	done
}

@test "a run that needs no mount point starts in spite of that lock" {
	lock_points
	assert_equal "$(pinwrap run echo ran {LOCK}<&-)" ran
}

@test "ALRM, XCPU and real-time signals reach the command's handler, and there is a report" {
	local name number
	for name in ALRM XCPU RTMIN RTMIN+5 RTMAX; do
		number=$(kill -l $name)
		rm -f ready
		spawn bash -c "trap 'exit 42' $number; sleep 100 & touch ready; wait"
		eventually test -e ready
		kill "-$number" "$PID"
		ends_with 42
		assert_report '[.status, .exit_code]' '["exited",42]'
	done
}

@test "they end a command that has no handler, and the report names them" {
	local name number
	for name in ALRM XCPU RTMIN RTMAX; do
		number=$(kill -l $name)
		rm -f ready
		spawn sh -c 'ulimit -c 0; touch ready; exec sleep 100'
		eventually test -e ready
		kill "-$number" "$PID"
		ends_with $((128 + number))
		assert_report '[.status, .signal]' "[\"signaled\",$number]"
	done
}

@test "they leave the terminal's modes as they were" {
	timeout 100 python3 - <<-'END'
		import os, pty, signal, termios
		for number in signal.SIGALRM, signal.SIGXCPU, signal.SIGRTMIN:
		    master, slave = pty.openpty()
		    modes = termios.tcgetattr(slave)
		    pid = os.fork()
		    if pid == 0:
		        os.login_tty(slave)
		        os.execlp("pinwrap", "pinwrap", "run", "sh", "-c", "ulimit -c 0; echo ready; exec sleep 100")
		    said = b""
		    while b"ready" not in said:
		        said += os.read(master, 100)
		    assert termios.tcgetattr(master) != modes
		    os.kill(pid, number)
		    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) in (128 + number, -number)
		    assert termios.tcgetattr(master) == modes
	END
}

@test "TERM ends a run whose output nobody reads, with a report" {
	mkfifo "$T/pipe"
	exec {PIPE}<>"$T/pipe"
	run -1 dd if=/dev/zero of="$T/pipe" oflag=nonblock bs=4096
	local limit
	# Under a limit, the output passes through pinwrap.
	for limit in none 1G; do
		rm -f ready
		spawn --set limits.output=$limit sh -c 'touch ready; exec yes' >&"$PIPE" 2>&1
		eventually test -e ready
		kill -TERM "$PID"
		ends_with 143
		assert_report '[.status, .signal]' '["signaled",15]'
	done
}

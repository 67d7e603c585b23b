#!/usr/bin/env bats
# Exit statuses, signals, and that no process outlives a run.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load runs

# start SCRIPT: runs it in the background as $PID, with no signal ignored, until it makes "ready".
start() {
	rm -f ready
	env --default-signal pinwrap run "${@:1:$#-1}" sh -c "${!#}" 3>&- &
	PID=$!
	eventually test -e ready
}

ends_with() {
	local status=0
	wait "$PID" || status=$?
	assert_equal "$status" "$1"
}

bwrap_fails_with() {
	printf '%s\n' "$1" >"$T/complaint"
	before_bwrap "cat '$T/complaint' >&2; exit 1"
	refused "$2" run touch started
	assert_contains "$output" "$1"
	assert_contains "${output#*hint:}" "$3"
	[[ ! -e started ]]
}

@test "the exit status is the command's own" {
	for code in 0 1 2 124 125 127 137 255; do
		run "-$code" inside --report "$T/report" "exit $code"
		assert_equal "$output" ''
		assert_report '[.status, .exit_code, .signal]' "[\"exited\",$code,null]"
	done
}

@test "death by signal N is 128+N, and the report tells it from an exit" {
	for signal in 9 11 15; do
		run "-$((128 + signal))" inside --report "$T/report" "ulimit -c 0; kill -$signal \$\$"
		assert_report '[.status, .exit_code, .signal]' "[\"signaled\",null,$signal]"
	done
}

@test "a program that is missing is 127; one that can't be executed is 126, and no shell tries it" {
	echo 'touch started' | tee plain >formatless
	chmod +x formatless
	run -127 pinwrap run no-such-program
	run -127 pinwrap run ''
	run -126 pinwrap run ./plain
	run -126 pinwrap run ./formatless
	run -126 pinwrap run /usr
	[[ ! -e started ]]
}

@test "the search on PATH passes over a file that can't be executed" {
	mkdir first second
	printf '#!/bin/sh\necho second\n' | tee first/tool >second/tool
	run -126 pinwrap run -e "PATH=$PWD/first:$PWD/second" tool
	chmod +x second/tool
	run -0 pinwrap run -e "PATH=$PWD/first:$PWD/second" tool
	assert_equal "$output" second
}

@test "more arguments than bwrap takes arrive" {
	mapfile -t words < <(seq 20000)
	assert_equal "$(pinwrap run sh -c 'echo $# ${20000}' sh "${words[@]}")" '20000 20000'
}

@test "each signal sent to pinwrap runs the command's handler, whose status comes back" {
	for signal in TERM INT HUP QUIT USR1 USR2; do
		start "trap 'exit 42' $signal; sleep 100 & touch ready; wait"
		kill "-$signal" "$PID"
		ends_with 42
	done
}

@test "TERM ends a command that has no handler, also one that stopped itself" {
	start "touch ready; exec $MARKED_SLEEP"
	eventually marked_process_runs
	kill -TERM "$PID"
	ends_with 143
	start 'sh -c "until grep -q stopped /proc/$$/status; do :; done; touch ready" & kill -STOP $$'
	kill -TERM "$PID"
	ends_with 143
}

@test "a signal during the set-up ends the run before the command starts" {
	only_run
	before_bwrap 'kill -TERM $PPID'
	run -143 pinwrap run --report "$T/report" touch started
	[[ ! -e started ]]
	assert_report '[.status, .signal]' '["signaled",15]'
}

@test "the command inherits the umask and the ignored signals, and has none blocked" {
	local probe=(sh -c 'umask; exec grep -E "^Sig(Ign|Blk)" /proc/self/status')
	umask 027
	for ignored in HUP PIPE,INT; do
		diff <(env --default-signal --ignore-signal=$ignored "${probe[@]}") \
			<(env --default-signal --ignore-signal=$ignored pinwrap run "${probe[@]}")
	done
}

@test "what the command leaves running is gone when pinwrap returns" {
	only_run
	inside "setsid $MARKED_SLEEP & until pgrep -x sleep >started; do :; done"
	[[ -s started ]]
	no_marked_process
}

@test "when pinwrap returns it has reaped bwrap, so its caller is told the command's CPU time" {
	only_run
	cp "$BUILD/tests/hog" .
	python3 - <<-'EOF'
		import os
		pid = os.posix_spawnp("pinwrap", ["pinwrap", "run", "./hog", "cpu", "40"], os.environ)
		_, status, usage = os.wait4(pid, 0)
		assert status == 0 and usage.ru_utime + usage.ru_stime >= 0.04, usage
	EOF
}

@test "the file systems of a short run are unmounted, as those of a long one are" {
	only_run
	python3 - <<-'EOF'
		import ctypes, select, subprocess, time
		IN_UNMOUNT = 0x2000
		libc = ctypes.CDLL(None)
		for pause in 0, 0, 0, 0.1:
		    run = subprocess.Popen(["pinwrap", "run", "sh", "-c", "echo; exec cat"],
		                           stdin=subprocess.PIPE, stdout=subprocess.PIPE)
		    run.stdout.readline()
		    pid = run.pid
		    for generation in "bwrap", "init", "command":
		        pid = int(open(f"/proc/{pid}/task/{pid}/children").read())
		    events = libc.inotify_init()
		    assert libc.inotify_add_watch(events, b"/proc/%d/root/dev" % pid, IN_UNMOUNT) > 0
		    time.sleep(pause)
		    assert not select.select([events], [], [], 0)[0]
		    run.communicate()
		    assert select.select([events], [], [], 60)[0]
	EOF
}

@test "the init is under the system call filter, like the command" {
	run -0 pinwrap run grep -h '^Seccomp:' /proc/1/status /proc/self/status
	assert_equal "$output" $'Seccomp:\t2\nSeccomp:\t2'
}

@test "orphans are reaped while the command runs" {
	succeeds --timeout 60 'for i in $(seq 200); do (true &); done; while ps -eo stat | grep -q Z; do :; done'
}

@test "the command can't signal the init, or take its descriptors" {
	run -3 inside 'for s in KILL STOP TERM HUP CHLD TTOU; do kill -$s 1; done
		readlink /proc/self/fd/1 >/dev/null && ! readlink /proc/1/fd/1 && ! cat /proc/1/environ && exit 3'
}

@test "killing pinwrap kills the whole sandbox" {
	start "trap '' TERM HUP; setsid $MARKED_SLEEP & touch ready; wait"
	eventually marked_process_runs
	kill -KILL "$PID"
	ends_with 137
	eventually no_marked_process
}

@test "killed as bwrap starts, pinwrap leaves no process and the command never runs" {
	only_run
	before_bwrap "echo \$\$ >'$T/bwrap-pid'; kill -KILL \$PPID"
	run -137 pinwrap run touch started
	eventually has_ended "$(<"$T/bwrap-pid")"
	[[ ! -e started ]]
}

@test "killed at any moment, pinwrap leaves no process" {
	# As a subreaper, this inherits whatever is left, and ends only when all of that has.
	timeout 100 python3 - <<-'EOF'
		import ctypes, os, subprocess, time
		PR_SET_CHILD_SUBREAPER = 36
		assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
		began = time.monotonic()
		subprocess.run(["pinwrap", "run", "true"], check=True)
		launch = time.monotonic() - began
		for step in range(60):
		    run = subprocess.Popen(["pinwrap", "run", "sleep", "200"])
		    time.sleep(launch * step / 50)
		    run.kill()
		    assert run.wait() == -9
		try:
		    while True:
		        os.wait()
		except ChildProcessError:
		    pass
	EOF
}

@test "a run goes on when the thread that started it ends" {
	python3 - <<-'EOF'
		import subprocess, threading
		def start():
		    global run
		    run = subprocess.Popen(["pinwrap", "run", "sh", "-c", "echo; read code; exit $code"],
		                           stdin=subprocess.PIPE, stdout=subprocess.PIPE)
		    run.stdout.readline()
		thread = threading.Thread(target=start)
		thread.start()
		thread.join()
		run.communicate(b"9\n")
		assert run.returncode == 9, run.returncode
	EOF
}

@test "an init that is killed from outside is pinwrap's failure, not the command's" {
	only_run
	start --report "$T/report" 'touch ready; exec sleep 100'
	kill -KILL "$(pgrep -P "$(pgrep -P "$PID")")"
	ends_with 125
	assert_report '[.status, .exit_code, .error.code]' '["failed",null,"sandbox-unavailable"]'
}

@test "each usual failure of bwrap is 125, with its cause and a remedy" {
	only_run
	local unavailable=sandbox-unavailable
	bwrap_fails_with 'bwrap: No permissions to create a new namespace' $unavailable unprivileged_userns_clone
	bwrap_fails_with 'bwrap: Creating new namespace failed: Permission denied' $unavailable AppArmor
	bwrap_fails_with 'bwrap: setting up uid map: Permission denied' $unavailable AppArmor
	bwrap_fails_with 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' $unavailable AppArmor
	bwrap_fails_with 'bwrap: Unknown option --ro-bind-fd' $unavailable 0.10
	bwrap_fails_with 'bwrap: Unknown option --overlay-src' $unavailable 0.11
	bwrap_fails_with "bwrap: Can't mount proc on /proc: Operation not permitted" $unavailable unmask
	bwrap_fails_with 'bwrap: Race condition binding dirfd' source-changed again
	bwrap_fails_with 'bwrap: something new' $unavailable doctor
}

@test "where user namespaces are really off, the refusal says so" {
	only_run
	run -125 bwrap --dev-bind / / --unshare-user --disable-userns pinwrap run touch started
	assert_contains "$output" user.max_user_namespaces
	[[ ! -e started ]]
}

@test "a bwrap that exits with 0 and runs nothing is no success" {
	only_run
	before_bwrap 'exit 0'
	refused sandbox-unavailable run true
}

# bats test_tags=no-pinwrap
@test "the init runs only as PID 1" {
	only_run
	run -1 pinwrap-init 3
	assert_contains "$output" 'PID 1'
}

#!/usr/bin/env bats
# The standard streams are no way round the mounts, and otherwise behave as they do outside.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts

TAMPER='echo changed >/dev/stdin; echo changed >>/proc/self/fd/0; truncate -s 0 /dev/stdin
	chmod 777 /dev/stdin; touch /dev/stdin; echo changed >&0; true'

@test "a directory on any stream is refused" {
	refused source-type run touch started <"$HOME"
	run -125 sh -c 'pinwrap run touch started 1<"$HOME"'
	assert_contains "$output" 'standard output is a directory'
	run -125 sh -c 'pinwrap run touch started 2<"$HOME"'
	[[ ! -e started ]]
}

@test "a descriptor that only names a file is refused" {
	echo secret >"$T/secret"
	run -125 python3 -c 'import os, sys
os.dup2(os.open(sys.argv[1], os.O_PATH), 0)
os.execvp("pinwrap", ["pinwrap", "run", "cat", "/dev/stdin"])' "$T/secret"
	assert_contains "$output" '[source-type]'
}

@test "a file given as input can't be changed through it" {
	echo original | tee "$T/control" >"$T/input"
	sh -c "$TAMPER" <"$T/control"
	assert_lacks "$(<"$T/control")" original
	before=$(stat -c '%a %s %y %z' "$T/input")
	succeeds "$TAMPER" <"$T/input"
	succeeds "$TAMPER" <>"$T/input"
	assert_equal "$(stat -c '%a %s %y %z' "$T/input")" "$before"
	assert_equal "$(<"$T/input")" original
}

@test "a file given as input can still be sought and mapped" {
	seq 1000 >"$T/input"
	run -0 pinwrap run python3 -c 'import mmap, os
print(os.lseek(0, -5, os.SEEK_END), mmap.mmap(0, 0, prot=mmap.PROT_READ)[:1])' <"$T/input"
	assert_equal "$output" "3888 b'1'"
}

@test "input starts where the caller stopped, and goes on where the command stopped" {
	seq 100000 >"$T/input"
	cp "$T/input" "$T/deleted"
	exec {named}<"$T/input" {deleted}<"$T/deleted"
	rm "$T/deleted"
	for fd in "$named" "$deleted"; do
		read -r first <&"$fd"
		second=$(inside 'read -r line; echo "$line"' <&"$fd")
		read -r third <&"$fd"
		assert_equal "$first $second $third" '1 2 3'
		pinwrap run cat <&"$fd" | cmp - <(seq 4 100000)
	done
}

@test "a deleted file given as input can't be changed either" {
	echo original >"$T/input"
	ln "$T/input" "$T/other-name"
	exec {input}<"$T/input"
	rm "$T/input"
	succeeds "exec 3<&0; ($TAMPER) <&3 & sleep 0.1" <&"$input"
	assert_equal "$(<"$T/other-name") $(stat -c %a "$T/other-name")" 'original 644'
}

@test "a log that output is appended to can't be read, cut or given another mode" {
	echo earlier >"$T/log"
	inside 'exec 3</dev/stdout; dd if=/dev/fd/3 iflag=nonblock of=stolen 2>/dev/null
		chmod 4777 /dev/stdout; echo later >/dev/stdout' >>"$T/log"
	assert_equal "$(<"$T/log") $(stat -c %a "$T/log")" $'earlier\nlater 644'
	assert_equal "$(<stolen)" ''
}

@test "output and errors keep their order in one file, and stay apart in two" {
	local script='for i in $(seq 500); do echo out $i; echo err $i >&2; done'
	inside "$script" >"$T/both" 2>&1
	cmp "$T/both" <(sh -c "$script" 2>&1)
	inside "$script" >"$T/out" 2>"$T/err"
	cmp "$T/out" <(grep out "$T/both")
	cmp "$T/err" <(grep err "$T/both")
}

@test "bytes pass unchanged through files and pipes" {
	head -c 5M /dev/urandom >"$T/noise"
	pinwrap run cat <"$T/noise" | pinwrap run --set limits.output=5M cat | pinwrap run cat >"$T/copy"
	cmp "$T/noise" "$T/copy"
}

@test "a reader that leaves gives the command SIGPIPE" {
	for limit in none 1G; do
		env --default-signal pinwrap run --set "limits.output=$limit" yes | head -1
		assert_equal "${PIPESTATUS[0]}" 141
	done
}

@test "output that can't be written is a failure, not a silent loss" {
	run -125 sh -c 'ulimit -f 1000; pinwrap run head -c 2M /dev/zero >"$0"' "$T/out"
	assert_contains "$output" "can't write to standard output: File too large [io-error]"
}

@test "closed streams are no obstacle" {
	inside 'cat && echo out && echo err >&2 && touch ran' <&- >&- 2>&-
	[[ -e ran ]]
}

@test "a device on a stream works as it does outside, and is the sandbox's own node" {
	assert_equal "$(inside 'stat -Lc %F /dev/stdin; head -c 3 | od -An -tx1' </dev/zero)" \
		$'character special file\n 00 00 00'
	run -1 sh -c 'pinwrap run echo lost >/dev/full'
	inside 'exec 3>&2; for fd in 0 3; do grep mnt_id /proc/self/fdinfo/$fd | cut -f2; done >mounts
		cut -d" " -f1 /proc/self/mountinfo >own-mounts' </dev/null 2>/dev/null
	assert_equal "$(grep -cxf own-mounts mounts)" 2
}

@test "root can't change the mode of a device that is given as a stream" {
	is_root || skip 'only root can make a device node'
	mknod -m 644 "$T/null" c 1 3
	sh -c 'chmod 600 /dev/stdin' <"$T/null" || skip 'this file system is nodev'
	inside 'chmod 666 /dev/stdin; touch tried-input' <"$T/null"
	inside 'chmod 666 /dev/stdout; touch tried-output' >"$T/null"
	assert_equal "$(echo *)" 'tried-input tried-output'
	assert_equal "$(stat -c %a "$T/null")" 600
}

@test "a pipe that an argument names reaches the command, in either direction" {
	assert_equal "$(pinwrap run cat <(echo one) <(echo two))" $'one\ntwo'
	assert_equal "$(zsh -c 'pinwrap run cat <(echo hi)')" hi
	assert_equal "$(pinwrap run grep -f<(echo b) --file=<(echo c) <<<$'a\nb\nc')" $'b\nc'
	assert_equal "$(pinwrap run dd status=none if=<(echo hi) of=>(tr hi HI))" HI
}

@test "pipes keep their numbers, whichever the init uses itself" {
	local words=() line=''
	for fd in $(seq 99 -1 3); do
		words+=("/dev/fd/$fd")
		line+=" $fd< <(echo $fd)"
	done
	for options in '' --trace; do
		bash -c "pinwrap run $options cat ${words[*]} $line" | cmp - <(seq 99 -1 3)
	done
}

@test "the other end of a pipe sees when the command closes it" {
	local script='fd=${0##*/}; exec {fd}>&-; until test -e closed; do sleep 0.02; done; echo seen'
	# A shell that waited for pinwrap would hold the pipe itself.
	run -0 timeout 30 bash -c 'exec pinwrap run bash -c "$0" >(cat && touch closed)' "$script"
	assert_equal "$output" seen
}

@test "a pipe that no argument names stays outside, and so does each of pinwrap's own" {
	local list='import os; print(*sorted(map(int, os.listdir("/proc/self/fd"))))'
	run -0 pinwrap run python3 -c "$list" /dev/fd/70 /dev/fd/70 'cat /dev/fd/71' 'a;b=/dev/fd/71' \
		sub/dev/fd/71 /dev/fd/71x /dev/fd/70/71 70< <(echo named) 71< <(echo other)
	assert_equal "$output" '0 1 2 3 70'
	run -0 python3 -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))' \
		pinwrap run --allow a.test python3 -c "$list" /dev/fd/{3..99}
	assert_equal "$output" '0 1 2 3'
}

@test "a file, a FIFO or a directory that an argument names stays outside, and the mend works" {
	echo secret >"$T/file"
	mkfifo "$T/fifo"
	run -1 pinwrap run stat /dev/fd/7{0..3} 70<"$T/file" 71>"$T/log" 72<>"$T/fifo" 73<"$HOME"
	assert_equal "$(grep -c 'No such file' <<<"$output")" 4
	assert_contains "$output" "/dev/fd/72 is not a shell's pipe"
	assert_contains "$output" '/dev/fd/73 is a directory'
	reader=$(sed -n 's|.*/dev/fd/70 is .* write ||p' <<<"$output")
	writer=$(sed -n 's|.*/dev/fd/71 is .* write ||p' <<<"$output")
	bash -c "pinwrap run dd status=none if=$reader of=$writer" 70<"$T/file" 71>"$T/log"
	eventually grep -qx secret "$T/log"
}

@test "an option that gives a process of the host is named, and the mend works" {
	local watch='kill -0 "${1:-${0#*=}}" && echo alive'
	for option in "--clientProcessId=$$" "--hostPID $$"; do
		# shellcheck disable=SC2086 # one or two words
		run -1 pinwrap run sh -c "$watch" $option
		assert_contains "$output" "pinwrap: warning: the command can't see the host's process $$"
		# shellcheck disable=SC2046 # likewise
		run -0 pinwrap run sh -c "$watch" $(sed -n 's/.*; write \(.*\), a process.*/\1/p' <<<"$output")
		assert_equal "$output" alive
	done
	assert_equal "$(pinwrap run sh -c 'echo ran' "--port=$$" "--pid=$$x" --pid 2>&1)" ran
}

# editor pipe|socket PROCESS-ID OPTION: starts a server that echoes, and sends "initialize".
editor() {
	python3 - "$@" <<-'END'
		import os, socket, subprocess, sys, time
		theirs, ours = os.pipe() if sys.argv[1] == "pipe" else (s.detach() for s in socket.socketpair())
		body = '{"method": "initialize", "params": {"processId": %s}}' % sys.argv[2]
		message = f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
		early = {"--stdio": 0, "--pieces": 18}.get(sys.argv[3], len(message))
		os.write(ours, message[:early])
		server = subprocess.Popen(["pinwrap", "run", "sh", "-c", "cat", *sys.argv[3:]],
		    stdin=theirs, stdout=subprocess.PIPE)
		time.sleep(0.1)  # longer than a launch takes
		os.write(ours, message[early:])
		os.close(ours)
		print("intact" if server.stdout.read() == message else "changed")
	END
}

@test "an editor's process in a language server's first message is named, and the message intact" {
	for kind in pipe socket; do
		for option in --other --stdio --pieces; do
			run -0 editor "$kind" $$ "$option"
			assert_contains "${lines[0]}" 'have the editor send "processId": null'
			assert_equal "${lines[1]}" intact
		done
		assert_equal "$(editor "$kind" null --stdio 2>&1)" intact
		assert_equal "$(editor "$kind" $$ --clientProcessId=1 2>&1)" intact
	done
}

@test "a peer sees the end of the output when the command closes it, and can then answer" {
	python3 - <<-'EOF'
		import socket, subprocess
		script = "echo question; exec >&-; read answer; exit $answer"
		for limit in "none", "1G":
		    command = ["pinwrap", "run", "--set", f"limits.output={limit}", "--timeout", "60", "sh", "-c", script]
		    run = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
		    assert run.stdout.read() == b"question\n"
		    run.stdin.write(b"7\n")
		    run.stdin.close()
		    assert run.wait() == 7, run.returncode
		    ours, theirs = socket.socketpair()
		    run = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=theirs)
		    theirs.close()
		    assert ours.makefile().read() == "question\n"
		    run.communicate(b"8\n")
		    assert run.returncode == 8, run.returncode
	EOF
}

@test "a writer sees that the command has closed its input" {
	python3 - <<-'EOF'
		import subprocess, unittest
		run = subprocess.Popen(["pinwrap", "run", "--timeout", "60", "sh", "-c", "exec <&-; exec sleep 100"],
		                       stdin=subprocess.PIPE, bufsize=0)
		with unittest.TestCase().assertRaises(BrokenPipeError):
		    while True:
		        run.stdin.write(b"more")
		run.terminate()
		assert run.wait() == 143, run.returncode
	EOF
}

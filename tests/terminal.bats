#!/usr/bin/env bats
# The command's terminal, driven through a real one. Words that a test waits for are typed with
# quotes in them, so that their echo doesn't match.
load helpers

converse() { python3 "$REPO/tests/tools/converse.py"; }

@test "the command has a terminal of its own, with the user's size and modes" {
	converse <<-'EOF'
		resize 31 97
		line stty erase '^H'; stty -g >outer; stat -Lc %d /dev/stdin >outer-device
		line pinwrap run sh -c 'stty -g >inner; stat -Lc %d /dev/stdin /dev/stdout /dev/stderr | tee inner-devices; stty size; tty; echo by-""name >/dev/tty'
		see 31 97\r\n/dev/pts/0\r\nby-name\r\n
	EOF
	cmp outer inner
	run -1 grep -xf outer-device inner-devices
}

@test "typed lines and the end of file arrive, and the modes are restored" {
	converse <<-'EOF'
		line pinwrap run tr a-z A-Z; echo status $?
		raw
		keys shoup\x7ft\r
		see SHOUT\r\n
		keys \x04
		see status 0
		cooked
	EOF
}

@test "lines and an end of file that were typed ahead arrive too" {
	mkfifo go
	converse <<-'EOF'
		line echo wait""ing; cat go; pinwrap run tr a-z A-Z; echo status $?
		see waiting
		keys early\r\x04
		see early
		until : >go
		see EARLY
		see status 0
	EOF
}

@test "the modes are restored when the command is killed in raw mode, or by a limit" {
	converse <<-'EOF'
		line pinwrap run sh -c 'stty raw -echo; kill -9 $$'; echo status $?
		see status 137
		cooked
		line pinwrap run --timeout 0.2 cat; echo status $?
		see ended the command [limit-exceeded]\r\nstatus 124
		cooked
	EOF
}

@test "Ctrl-C reaches a handler, and a command in raw mode gets the byte" {
	converse <<-'EOF'
		line pinwrap run sh -c 'trap "exit 7" INT; echo re""ady; read line'; echo status $?
		see ready
		keys \x03
		see status 7
		line pinwrap run sh -c 'stty raw; echo re""ady; head -c1 | od -An -tx1'
		see ready
		keys \x03
		see  03
	EOF
}

@test "Ctrl-C that ends the command ends the loop around it, in a pipeline too" {
	for tail in '' '| cat'; do
		converse <<-EOF
			line bash -c 'for i in 1 2; do pinwrap run sh -c "echo re\"\"ady; exec sleep 100" $tail; touch went-on; done'
			see ready
			keys \\x03
			see prompt>
			line echo status \$?
			see status 130
			cooked
		EOF
		[[ ! -e went-on ]]
	done
}

@test "a command that interrupts itself doesn't interrupt its caller" {
	converse <<-'EOF'
		line bash -c 'pinwrap run sh -c "kill -INT \$\$"; echo status $?'
		see status 130
	EOF
}

@test "Ctrl-Z stops all of the sandbox and the script around it, and fg goes on" {
	converse <<-'EOF'
		line sh -c 'pinwrap run --timeout 100 sh -c "setsid sleep 100.$$ & echo $$ >mark; exec tr a-z A-Z"; echo status $?'
		until pgrep -f "^sleep 100.$(cat mark)$"
		keys \x1a
		see Stopped
		cooked
		until pgrep --runstates T -f "^sleep 100.$(cat mark)$"
		line fg
		raw
		until pgrep --runstates S -f "^sleep 100.$(cat mark)$"
		keys back\r\x04
		see BACK
		see status 0
		cooked
	EOF
}

@test "after Ctrl-Z and bg the command runs, and the shell keeps the keyboard" {
	mkfifo go
	converse <<-'EOF'
		line pinwrap run sh -c 'echo re""ady; read line <go; echo in-the-""background'
		see ready
		keys \x1a
		see Stopped
		line bg
		line echo the-""shell
		see the-shell
		until : >go
		see in-the-background\r\n
		cooked
	EOF
}

@test "a job in the background stops when it reads, and reads after fg" {
	converse <<-'EOF'
		line pinwrap run sh -c 'echo pri""nts; exec tr a-z A-Z' & echo $! >pid
		see prints\r\n
		until ps -o stat= -p "$(cat pid)" | grep -q T
		line jobs
		see tty input
		line fg
		raw
		keys late\r\x04
		see LATE
	EOF
}

@test "a job in the background that waits for the keyboard still meets its timeout" {
	converse <<-'EOF'
		line pinwrap run --timeout 0.3 cat & wait $!; echo status $?
		see status 124
		line pinwrap run --timeout 100 sh -c 'echo re""ady; exec tr a-z A-Z' &
		see ready
		line fg
		raw
		keys late\r\x04
		see LATE
	EOF
}

@test "a command that stops itself can't stop the limits with it" {
	converse <<-'EOF'
		line pinwrap run --timeout 0.3 sh -c 'kill -STOP $$'; echo status $?
		see status 124
	EOF
}

@test "a shell inside has job control" {
	converse <<-'EOF'
		line pinwrap run -e PS1=in""side: bash --norc -i; echo status $?
		see inside:
		line sh -c 'echo re""ady; exec tr a-z A-Z'
		see ready
		keys \x1a
		see Stopped
		see inside:
		line fg
		see tr a-z
		line again
		see AGAIN
		keys \x03
		see inside:
		line exit 5
		see status 5
		cooked
	EOF
}

@test "a new size reaches the command, in a pipeline too" {
	for tail in '' '| cat'; do
		converse <<-EOF
			line pinwrap run sh -c 'trap "stty size; exit" WINCH; echo re""ady; sleep 100 & wait' $tail
			see ready
			resize 40 120
			see 40 120
		EOF
	done
}

@test "in a pipeline the keys go to the pager, and Ctrl-Z stops both" {
	converse <<-'EOF'
		line pinwrap run sh -c 'echo re""ady; exec sleep 100' | sh -c 'head -1; exec tr a-z A-Z </dev/tty'
		see ready
		cooked
		line pager
		see PAGER
		keys \x1a
		see Stopped
		line fg
		see tr a-z
		line again
		see AGAIN
		keys \x03
		see prompt>
	EOF
}

@test "in a pipeline a command that asks gets the keyboard, and lines end as usual" {
	converse <<-'EOF'
		line echo piped | pinwrap run sh -c 'echo as""king >&2; echo $(head -1 /dev/tty) $(cat)' | tr a-z A-Z
		see asking\r\n
		raw
		line answer
		see ANSWER PIPED\r\n
		cooked
	EOF
}

@test "a stream that is redirected stays apart from the terminal" {
	converse <<-'EOF'
		line pinwrap run sh -c 'test -t 1 && ! test -t 2 && echo sh""own && echo saved >&2' 2>errors; echo status $?
		see shown\r\nstatus 0
	EOF
	assert_equal "$(<errors)" saved
}

@test "all that the command printed is shown before pinwrap returns" {
	converse >shown <<-'EOF'
		line pinwrap run seq 50000; echo status $?
		see 50000\r\nstatus 0
	EOF
	diff <(tr -d '\r' <shown | grep -x '[0-9]*[0-9]') <(seq 50000)
}

@test "output to the terminal counts against the limit" {
	converse <<-'EOF'
		line pinwrap run --set limits.output=1K yes; echo status $?
		see status 124
	EOF
}

@test "after a run, a draft that holds only commits is not offered for discarding" {
	only_run
	git init -q
	git -c user.name=a -c user.email=a@b.invalid commit -q --allow-empty -m first
	converse <<-'EOF'
		line pinwrap run --draft empty true
		see next: pinwrap discard empty
		line pinwrap run --draft commits git -c user.name=a -c user.email=a@b.invalid commit --allow-empty -m second
		see next: pinwrap diff commits
	EOF
}

@test "closing the terminal hangs up on the command" {
	converse <<-'EOF'
		line pinwrap run sh -c 'trap "touch hung-up; exit" HUP; echo re""ady; sleep 100 & wait'
		see ready
		close
		until test -e hung-up
	EOF
}

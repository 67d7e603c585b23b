#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox's shell; bats' run sets stderr
load helpers

setup() {
	common_setup
	mkdir -p "$T/host/data" "$T/host/out"
	DATA=$T/host/data OUT=$T/host/out
	echo contents >"$DATA/file"
}

# traced ARGUMENTS...: runs them, and leaves what --trace printed in $listing and in $T/found.ini.
traced() {
	run --separate-stderr pinwrap run --trace "$@"
	assert_contains "$stderr" "pinwrap: trace: "
	listing=$(sed '1,/^pinwrap: trace: /d' <<<$'\n'"$stderr")
	echo "$listing" >"$T/found.ini"
}

# cured LINE ARGUMENTS...: they fail, the trace has the line, and with its output they work.
cured() {
	local line=$1 policies=()
	shift
	[[ ! -f $T/own.ini ]] || policies=(-p "$T/own.ini")
	traced "${policies[@]}" "$@"
	((status > 0 && status != 125)) || fail "status $status" "$stderr"
	assert_contains $'\n'"$listing" $'\n'"$line "
	run -0 pinwrap run "${policies[@]}" -p "$T/found.ini" "$@"
}

# withheld LINE ARGUMENTS...: as cured, but the line is a comment, and works only when uncommented.
withheld() {
	local line=$1
	shift
	touch "$T/own.ini"
	traced -p "$T/own.ini" "$@"
	assert_contains "$listing" $'\n'"# $line "
	run ! pinwrap run -p "$T/own.ini" -p "$T/found.ini" "$@"
	echo "${listing/"# $line "/"$line "}" >"$T/found.ini"
	run -0 pinwrap run -p "$T/own.ini" -p "$T/found.ini" "$@"
}

policy() { printf '%s\n' "$@" >"$T/own.ini"; }

# Prints the errno of each NAME[:ARGUMENT...]. The arguments that are left out are invalid.
CALLS='
import ctypes, errno, sys
libc, seccomp = ctypes.CDLL(None, use_errno=True), ctypes.CDLL("libseccomp.so.2")
for word in sys.argv[1:]:
    name, *given = word.split(":")
    number = int(name) if name.isdigit() else seccomp.seccomp_syscall_resolve_name(name.encode())
    values = [number] + [int(value, 0) for value in given] + [-1] * (6 - len(given))
    failed = libc.syscall(*map(ctypes.c_long, values)) < 0
    print(word, errno.errorcode[ctypes.get_errno()] if failed else "ok")
'

@test "a run that misses nothing says so, and only with the flag" {
	run -0 pinwrap run true
	assert_equal "$output" ""
	traced ls
	assert_equal "$stderr" "pinwrap: trace: nothing unusual was refused"
}

@test "a missing file gets a line that brings it in" {
	cured "ro = $DATA/file" cat "$DATA/file"
	assert_equal "$output" contents
}

@test "relative paths and links inside are followed to what is missing" {
	ln -s ../host/data/file link
	cured "ro = $DATA/file" cat link
	cured "ro = $DATA/file" python3 -c '
import os
os.open("../host/data/file", os.O_RDONLY, dir_fd=os.open(".", os.O_RDONLY))'
}

@test "a path that is a link on the host gets the flag follow" {
	ln -s data "$T/host/alias"
	cured "ro,follow = $T/host/alias/file" cat "$T/host/alias/file"
}

@test "a missing program, and a script's missing interpreter, get a line" {
	cp /bin/true "$DATA/tool"
	printf '#!%s\n' "$DATA/tool" >script
	chmod +x script
	cured "ro = $DATA/tool" sh -c '"$0" || exit 1' "$DATA/tool"
	cured "ro = $DATA/tool" sh -c './script || exit 1'
}

@test "a program's missing loader gets a line, also behind a script" {
	cp "$(ldd /bin/true | awk '$1 ~ /^\// { print $1 }')" "$DATA/loader"
	cc -x c -o program "-Wl,--dynamic-linker=$DATA/loader" - <<<'int main(void) { return 0; }'
	printf '#!%s\n' "$PWD/program" >script
	chmod +x script
	cured "ro = $DATA/loader" sh -c './program || exit 1'
	cured "ro = $DATA/loader" sh -c './script || exit 1'
}

@test "a line that would bring in a secret is a comment, also where it stands for many files" {
	mkdir "$HOME/.aws"
	touch "$HOME/.aws/credentials" "$DATA"/{a,b,c,z.key}
	withheld "ro = $HOME/.aws/credentials" cat "$HOME/.aws/credentials"
	assert_contains "$listing" "it may hold a secret"
	withheld "ro = $DATA" cat "$DATA"/*
}

@test "a policy from a pipe is not read twice, and the lines say that they are untried" {
	mkfifo "$T/pipe"
	echo '[mounts]' >"$T/pipe" 3>&- &
	run -1 timeout -s KILL 60 pinwrap run --trace -p "$T/pipe" cat "$DATA/file"
	assert_contains "$output" $'\n# Untried: '
	assert_contains "$output" $'\n'"ro = $DATA/file "
}

@test "lines are still offered when the command has removed a source" {
	touch input
	traced --ro input:/input sh -c 'rm input; cat "$0"' "$DATA/file"
	assert_contains "$listing" "# Untried: "
	assert_contains "$listing" $'\n'"ro = $DATA/file "
}

@test "a file of the real home is missing from a private or a kept one" {
	echo contents >"$HOME/.toolrc"
	cured "ro = $HOME/.toolrc" cat "$HOME/.toolrc"
	cured "ro = $HOME/.toolrc" --home kept cat "$HOME/.toolrc"
}

@test "a missing socket gets the mode socket" {
	python3 -c 'import os, socket, sys
os.chdir(sys.argv[1]); socket.socket(socket.AF_UNIX).bind("s")' "$DATA"
	withheld "socket = $DATA/s" python3 -c 'import socket
try: socket.socket(socket.AF_UNIX).connect("../host/data/s")
except ConnectionRefusedError: pass'
}

@test "writing into a missing directory gets a writable mount" {
	cured "rw = $OUT" sh -c 'echo new >"$0/new"' "$OUT"
	assert_equal "$(cat "$OUT/new")" new
}

@test "under a read-only mount, a file is opened up alone, and a new name with its directory" {
	policy '[mounts]' "ro = $T/host"
	cured "rw = $DATA/file" sh -c 'echo more >>"$0"' "$DATA/file"
	cured "rw = $OUT" mkdir "$OUT/made"
	cured "rw = $OUT" mv "$OUT/made" "$OUT/moved"
	cured "rw = $OUT" rmdir "$OUT/moved"
}

@test "a line that contradicts one of the user's names it" {
	policy '[mounts]' "ro = $OUT"
	cured "rw = $OUT" touch "$OUT/new"
	assert_contains "$listing" "in place of $T/own.ini:2"
	traced --ro "$DATA" --ro "$OUT" touch "$OUT/other"
	assert_contains "$listing" "rw = $OUT "
	assert_contains "$listing" "in place of --ro"
}

@test "a read-only workspace and a named mount get their mode" {
	policy '[workspace]' 'mode = ro'
	cured "mode = rw" touch new
	policy '[mount out]' "source = $OUT" 'target = /out'
	cured "mode = rw" touch /out/new
	assert_contains "$listing" "[mount out]"
}

@test "a hidden file or directory gets a show, and the rule that hid it" {
	echo secret >.env
	withheld "show = ./.env" cat .env
	assert_contains "$listing" "hide = .env, profile:default"
	policy '[mounts]' "ro = $T/host" "hide = $DATA"
	withheld "show = $DATA" cat "$DATA/file"
}

@test "git's own protections get the git mode, with a warning" {
	git init -q
	withheld "git = open" touch .git/hooks/pre-commit
	assert_contains "$listing" "your own git would then run"
	echo text >file
	policy '[workspace]' 'git = read-only'
	cured "git = commit" git add file
}

@test "a refused call, a socket family and a namespace each get their line" {
	local expect="$CALLS"'    assert ctypes.get_errno() != errno.EPERM'

	cured "allow = move_pages" python3 -c "$expect" move_pages
	withheld "nested-sandboxes = yes" unshare --user true
	policy '[seccomp]' 'deny = AF_INET uname'
	cured "allow = AF_INET" python3 -c 'import socket; socket.socket()'
	cured "allow = uname" uname
	assert_contains "$listing" "in place of $T/own.ini:2"
	traced python3 -c "$CALLS" socket:40:-1
	assert_contains "$listing" "allow = AF_VSOCK "
}

@test "a 32-bit program gets multiarch" {
	[[ $(uname -m) == x86_64 ]] || skip "the program is for x86"
	printf '.globl _start\n_start: mov $1, %%eax; mov $0, %%ebx; int $0x80\n' >exit.s
	cc -m32 -nostdlib -static -o old exit.s
	./old || skip "this kernel runs no 32-bit programs"
	cured "multiarch = yes" ./old
}

@test "every call fails or works as it does without the flag" {
	local calls=(bpf keyctl mount unshare io_uring_setup 467 clone3 1000 socket:40
		socket:43 socket:2:1:0 socket:10:1:0 socketpair:38 ioctl:-1:0x5412 ioctl:-1:0x100005412
		clone:0x10000800 mkdirat unlinkat openat connect seccomp uname 442) plain

	policy '[seccomp]' 'deny = mkdirat connect uname AF_INET6 socketpair clone3'
	for flags in -psystem "-p$T/own.ini" --set=seccomp.multiarch=yes; do
		plain=$(pinwrap run "$flags" python3 -c "$CALLS" "${calls[@]}")
		traced "$flags" python3 -c "$CALLS" "${calls[@]}"
		assert_equal "$output" "$plain"
		assert_contains "$output" $'bpf EPERM\n'
		assert_contains "$output" $'clone3 ENOSYS\n'
		assert_contains "$output" $'socket:40 EAFNOSUPPORT\n'
	done
}

@test "a denied call that takes a path stays denied" {
	traced mkdir allowed
	traced --set 'seccomp.deny=mkdir mkdirat' mkdir denied
	[[ -d allowed && ! -e denied ]]
}

@test "the command gets no descriptor of the trace, and no listener of its own" {
	traced sh -c 'ls /proc/$$/fd'
	assert_equal "${lines[*]}" "0 1 2"
	run -0 pinwrap run python3 -c "$CALLS" seccomp:1:8
	assert_equal "$output" "seccomp:1:8 EFAULT"
	traced python3 -c "$CALLS" seccomp:1:8
	assert_equal "$output" "seccomp:1:8 EBUSY"
	assert_contains "$listing" "only under --trace"
}

@test "statuses, streams, limits, drafts and debuggers work under a trace" {
	traced sh -c 'cat; exit 7' <<<input
	assert_equal "$status $output" "7 input"
	traced --timeout 200ms sh -c 'while :; do test -e /nowhere; done'
	assert_equal "$status" 124
	cured "ro = $DATA/file" --draft work cp "$DATA/file" copy
	traced strace -o /dev/null true
	assert_equal "$status" 0
}

@test "what fails outside too, or what the command made itself, is not listed" {
	mkdir "$HOME/.cache"
	traced sh -c 'cat "$0/nowhere" nowhere; touch "$0/no/where"
		test -d ~/.cache || mkdir ~/.cache; ls ~/.cache; echo >/dev/stderr; cat /dev/fd/0' \
		"$DATA" </dev/null
	assert_contains "$stderr" "nothing unusual"
}

@test "no line is offered that pinwrap would refuse, or that mounts the whole home" {
	local state=$HOME/.local/state/pinwrap

	pinwrap run --home kept true
	mkfifo "$DATA/fifo"
	echo fixed >fixed
	policy '[workspace]' 'read-only = fixed'
	traced -p "$T/own.ini" sh -c 'ls "$0" "$1"; echo >fixed; echo >>"$2"' \
		"$state" "$DATA/fifo" "$T/own.ini"
	assert_contains "$listing" "# no line for this; missing: $state"
	assert_contains "$listing" "# no line for this; missing: $DATA/fifo"
	assert_contains "$listing" "# no line for this; unwritable: $T/project/fixed (read-only = fixed"
	run -0 pinwrap check -p "$T/own.ini" -p "$T/found.ini"

	traced --ro "$HOME" touch "$HOME/new"
	assert_contains "$listing" "it would take all of $HOME"
}

@test "odd names are quoted, and hostile ones are escaped and make no line" {
	local odd="$DATA/it's \$a #b*" hostile=$DATA/$'a\e[2J\n[mounts]\nrw = x'

	touch "$odd" "$hostile" 'x[1] *.pem'
	traced -p secrets cat "$odd" 'x[1] *.pem'
	sed -i 's/^# show/show/' "$T/found.ini"
	run -0 pinwrap run -p secrets -p "$T/found.ini" cat "$odd" 'x[1] *.pem'
	traced sh -c 'cat "$0" 2>/dev/null' "$hostile"
	assert_contains "$listing" '# no line for this; missing: '"$DATA"'/a\x1b[2J\x0a[mounts]\x0arw = x'
	run ! grep -v '^#' "$T/found.ini"
}

@test "the start-up of Python and node does not bury the path that matters" {
	traced python3 -c 'import json, ssl, sys; open(sys.argv[1])' "$DATA/file"
	assert_equal "$(grep -v '^[#[]' <<<"$listing" | cut -d ' ' -f 1-3)" "ro = $DATA/file"
	traced node -e 'require("fs").readFileSync(process.argv[1])' "$DATA/file"
	assert_equal "$(grep -m 1 -v '^[#[]' <<<"$listing" | cut -d ' ' -f 1-3)" "ro = $DATA/file"
}

@test "many files of a directory become one line, and a long list keeps the latest" {
	touch "$DATA"/{1..50}
	cured "ro = $DATA" cat "$DATA"/{1..50}
	assert_contains "$listing" "and 49 more"
	mkdir "$OUT"/{1..30}
	touch "$OUT"/{1..30}/file
	traced cat "$OUT"/{1..30}/file
	assert_equal "$(grep -c '^ro = ' <<<"$listing")" 20
	assert_contains "$listing" $'[mounts]\n'"ro = $OUT/30/file "
	assert_contains "$listing" "# and 10 earlier ones"
}

@test "a flood of paths takes bounded memory, and the list says that it is partial" {
	traced python3 -c 'import os
for n in range(2500): os.path.exists(f"/{n}" + ("/" + "x" * 200) * 19)'
	assert_contains "$listing" "Some paths are not listed"
}

@test "a policy that denies sendmsg can't be traced, and says so" {
	policy '[seccomp]' 'deny = sendmsg'
	refused policy-conflict run --trace -p "$T/own.ini" true
	run -0 pinwrap run --trace -p "$T/own.ini" --set seccomp.allow=sendmsg true
}

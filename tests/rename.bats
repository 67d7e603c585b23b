#!/usr/bin/env bats
# Renaming a directory of an overlay's lower layer, which the kernel alone refuses with EXDEV.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load mounts
load draft-helpers
load image
load named

# Unlike mv, it does not copy after EXDEV.
RENAME=(perl -e 'rename $ARGV[0], $ARGV[1] or die "$!\n"')
OFF=(--set seccomp.rename-directories=no)
DESCRIBE='find . -printf "%p %y %m %T@ %l\n" | sort; find . -type f -exec cksum {} + | sort'

setup() {
	common_setup
	skip_without_overlays
	mkdir -p old/{empty,sub/deep}
	echo one >old/one
	for name in a b c d e; do echo "$name" >"old/sub/$name"; done
	echo deep >old/sub/deep/file
	ln -s ../one old/sub/link
	find old -exec touch -h -d 2020-02-02 {} +
}

teardown() {
	[[ ! ${WORKER-} ]] || kill -CONT "$WORKER" 2>/dev/null || true
	for name in $(sandboxes); do
		pinwrap stop "$name" >/dev/null 2>&1 || true
	done
	common_teardown
}

in_draft() { pinwrap run --draft fix "$@"; }
described() { (cd "$1" && sh -c "$DESCRIBE"); }
described_in_draft() { in_draft -C "$1" sh -c "$DESCRIBE"; }
changes() { pinwrap diff --name-status fix | xargs; }

# renameat2 FROM TO FLAGS, as a line of shell.
renameat2() {
	local number=316
	[[ $(uname -m) == x86_64 ]] || number=276
	echo "perl -e 'syscall($number, -100, \$ARGV[0], -100, \$ARGV[1], $3) == 0 or die \$!, \$/' $1 $2"
}

# is_whole: the draft has each file of "old" under its name, and nothing beside it.
is_whole() {
	assert_equal "$(in_draft sh -c 'find . -printf "%p %y %m\n" | sort; grep -r . old | sort')" \
		"$(find . -printf '%p %y %m\n' | sort; grep -r . old | sort)" && assert_equal "$(changes)" ''
}

# Unlike traced, it follows the script that stands in for pinwrap as root.
straced() { ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -f -qq -o "$T/trace" "$@"; }

# injected SYSCALL:FAULT ARGUMENTS...: runs pinwrap with that fault, counted in each process.
injected() { straced -e "trace=${1%%:*}" -e "inject=$1" pinwrap "${@:2}"; }

# pause SYSCALL N ARGUMENTS...: runs pinwrap until the worker is stopped after that call.
pause() {
	injected "$1:signal=STOP:when=$2" "${@:3}" >"$T/said" 2>&1 3>&- &
	TRACER=$!
	eventually grep -qs 'stopped by SIGSTOP' "$T/trace"
	WORKER=$(awk '/stopped by SIGSTOP/ { print $1; exit }' "$T/trace")
	OWNER=$(($(ps -o ppid= -p "$WORKER")))
}

renaming_pid() { pgrep -x perl --ns "$(pgrep -P "$(pgrep -P "$OWNER" -x bwrap)")" --nslist pid; }
has_term_pending() { ((16#$(awk '/^ShdPnd/ { print $2 }' "/proc/$WORKER/status") & 1 << 14)); }

@test "a directory is renamed in a draft, with all its names, modes and times, and not on the host" {
	local before
	mkfifo old/sub/fifo
	chmod 2750 old/sub
	chmod 555 old/sub/deep
	before=$(described old)
	run ! in_draft "${OFF[@]}" "${RENAME[@]}" old new
	assert_equal "$output" 'Invalid cross-device link'
	run -0 in_draft "${RENAME[@]}" old new
	assert_equal "$output" ''
	assert_equal "$(in_draft ls -A)" new
	assert_equal "$(described_in_draft new)" "$before"
	assert_equal "$(ls -A; described old)" "old"$'\n'"$before"
}

@test "a directory that is closed to its owner moves with the rest" {
	mkdir old/closed
	echo kept >old/closed/file
	run -0 in_draft sh -c 'chmod 0 old/closed && "$@" && stat -c %a new/closed &&
		chmod 700 new/closed && cat new/closed/file' - "${RENAME[@]}" old new
	assert_equal "$output" $'0\nkept'
}

@test "extended attributes stay, and no default ACL is inherited" {
	local list='import os; print([(n, os.getxattr(".", n)) for n in os.listxattr(".")])'
	python3 -c 'import os, struct
os.setxattr("old/sub", "user.colour", b"blue")
entries = b"".join(struct.pack("<HHi", tag, 7, -1) for tag in (1, 4, 32))
os.setxattr("old", "system.posix_acl_default", struct.pack("<I", 2) + entries)'
	in_draft "${RENAME[@]}" old new
	assert_equal "$(in_draft -C new/sub python3 -c "$list")" "[('user.colour', b'blue')]"
	assert_contains "$(in_draft -C new python3 -c "$list")" posix_acl_default
}

@test "git mv works in a draft, and apply brings the move to the host" {
	local before
	git init -q
	git add -A
	git -c user.name=a -c user.email=a@example.org commit -qm all
	before=$(snapshot old)
	run ! in_draft "${OFF[@]}" git mv old new
	assert_contains "$output" cross-device
	run -0 in_draft sh -c 'git mv old new && git status --short'
	assert_contains "$output" 'R  old/sub/deep/file -> new/sub/deep/file'
	pinwrap apply fix
	assert_equal "$(ls; snapshot new)" "new"$'\n'"$before"
}

@test "what the draft has changed in the directory moves with it, and it can move back" {
	edit 'rm old/sub/a; echo more >>old/one; mkdir old/made; echo new >old/made/file'
	in_draft sh -c 'exec 3>>old/one; "$@" old new && echo open >&3' - "${RENAME[@]}"
	assert_equal "$(in_draft sh -c 'cat new/one new/made/file; ls new/sub' | xargs)" \
		'one more open new b c d deep e link'
	in_draft "${RENAME[@]}" new old
	assert_equal "$(changes)" 'A old/made/file M old/one D old/sub/a'
}

@test "it works in an overlay mount and in a workspace that is one" {
	local script='"$@" && cd "$0" && '$DESCRIBE
	run -0 pinwrap run --set workspace.mode=overlay sh -c "$script" new "${RENAME[@]}" old new
	assert_equal "$output" "$(described old)"
	mkdir "$T/cache"
	mv old "$T/cache"
	run -0 pinwrap run --set "mounts.overlay=$T/cache" sh -c "$script" "$T/cache/new" \
		"${RENAME[@]}" "$T/cache/old" "$T/cache/new"
	assert_equal "$output" "$(described "$T/cache/old")"
}

@test "it works in a view of a draft, which stays as it was" {
	attached
	edit 'mkdir made; echo new >made/file; rm old/one'
	run -0 in_draft --set workspace.mode=overlay sh -c '"$@" made old/made && "$@" old new && ls new' - \
		"${RENAME[@]}"
	assert_equal "${lines[*]}" 'empty made sub'
	assert_equal "$(changes)" 'A made/file D old/one'
}

@test "it works in an image, where a link to / leads to the image's" {
	attached
	make_image "$T/image"
	cp -a old "$T/image/opt"
	ln -s /opt "$T/image/link"
	# A copy would be another file than the one that is open.
	local script='exec 3>>/opt/old/one; mv /link/old /var/new; echo open >&3; cat /var/new/one; ls /opt'
	assert_equal "$(pinwrap run --root "$T/image" "${OFF[@]}" sh -c "$script")" one
	assert_equal "$(pinwrap run --root "$T/image" sh -c "$script")" $'one\nopen'
	assert_equal "$(pinwrap run --root "$T/image" --as-root --allow a.test sh -c "$script")" $'one\nopen'
}

@test "it works for each exec of a named sandbox, also for several at once" {
	local number clients=()
	for number in 1 2 3 4 5 6; do cp -a old "old$number"; done
	start --draft fix
	for number in 1 2 3 4 5 6; do
		pinwrap exec box "${RENAME[@]}" "old$number" "new$number" 3>&- &
		clients+=($!)
	done
	for number in "${clients[@]}"; do wait "$number"; done
	assert_equal "$(in_box ls | xargs)" 'new1 new2 new3 new4 new5 new6 old'
	assert_equal "$(in_box "cd new6; $DESCRIBE")" "$(described old)"
}

@test "paths are read as the kernel reads them: slashes, dots, links and descriptors" {
	mkdir -p a/x b/x c/x d/x
	ln -s old/sub/deep shortcut
	in_draft "${RENAME[@]}" a/ ./a2//
	in_draft -C old/sub "${RENAME[@]}" ../../b "$PWD/b2"
	in_draft "${RENAME[@]}" shortcut/../../empty old/void
	in_draft python3 -c 'import os; os.rename("x", "y", src_dir_fd=os.open("c", 0), dst_dir_fd=os.open("d", 0))'
	in_draft "${RENAME[@]}" shortcut link
	assert_equal "$(in_draft sh -c 'echo */ c/* d/* old/*/')" \
		'a2/ b2/ c/ d/ link/ old/ c/* d/x d/y old/sub/ old/void/'
}

@test "two directories can be exchanged, and an empty one replaced" {
	mkdir other vacant
	echo two >other/two
	edit "$(renameat2 old other 2)"
	assert_equal "$(in_draft cat old/two other/one)" $'two\none'
	in_draft "${RENAME[@]}" other vacant
	assert_equal "$(described_in_draft vacant)" "$(described old)"
}

@test "a rename that fails anywhere fails with the usual error, and copies nothing" {
	mkdir taken
	touch file
	run ! edit "$(renameat2 old taken 1)"
	assert_equal "$output" 'File exists'
	run ! in_draft "${RENAME[@]}" old file
	assert_equal "$output" 'Not a directory'
	run ! in_draft "${RENAME[@]}" old old/sub/below
	assert_equal "$output" 'Invalid argument'
	run ! in_draft "${RENAME[@]}" old missing/new
	assert_equal "$output" 'No such file or directory'
	run ! in_draft "${RENAME[@]}" old /tmp/new
	assert_equal "$output" 'Invalid cross-device link'
	assert_equal "$(ls -A "$HOME/.local/state/pinwrap/drafts/fix/upper")" ''
}

@test "a directory with a hidden or read-only path below it stays where it is" {
	mkdir -p other/locked
	echo secret >old/sub/.env
	local options=(--set workspace.read-only=other/locked)
	run ! in_draft "${options[@]}" "${RENAME[@]}" other/locked other/new
	assert_equal "$output" 'Device or resource busy'
	run ! in_draft "${options[@]}" "${RENAME[@]}" other new
	assert_contains "$output" "$PWD/other/locked is protected or mounted"
	run ! in_draft "${options[@]}" sh -c '"$@"; cat old/sub/.env || touch other/locked/file' - \
		"${RENAME[@]}" old new
	assert_contains "$output" "can't rename $PWD/old in its overlay: $PWD/old/sub/.env is protected or mounted"
	assert_contains "$output" "$HIDDEN"
	assert_contains "$output" 'Read-only file system'
	in_draft "${options[@]}" "${RENAME[@]}" old/sub/deep old/sub/moved
	assert_equal "$(changes)" 'D old/sub/deep/file A old/sub/moved/file'
}

@test "a full layer half way loses no file, and the run names the path and the cause" {
	# Setting the sandbox up makes that call too, but not as often.
	touch old/sub/file{100..399}
	run ! injected utimensat:error=ENOSPC:when=200 run --draft fix "${RENAME[@]}" old new
	assert_equal "${output/file???:/FILE:}" "Invalid cross-device link
pinwrap: can't rename $PWD/old in its overlay: can't copy $PWD/old/sub/FILE: No space left on device"
	is_whole
	in_draft "${RENAME[@]}" old new
	assert_equal "$(described_in_draft new)" "$(described old)"
}

@test "the copy counts towards the limit disk" {
	head -c 4M /dev/urandom >old/sub/large
	in_draft --set limits.disk=1M cat old/sub/large >/dev/null
	run -124 in_draft --set limits.disk=1M "${RENAME[@]}" old new
	assert_contains "$output" 'the limit "disk"'
	assert_equal "$(in_draft sh -c 'cat */sub/large | cksum')" "$(cksum <old/sub/large)"
}

@test "a failure while entries are being moved puts them back" {
	run ! injected renameat2:error=ENOSPC:when=4 run --draft fix "${RENAME[@]}" old new
	assert_contains "$output" "can't move the entries of $PWD/old/sub: No space left on device"
	is_whole
}

@test "entries that can't be put back either are kept, and the run says where" {
	run ! injected renameat2:error=EIO:when=4..5 run --draft fix "${RENAME[@]}" old new
	assert_contains "$output" 'some of them are now beside it, in .pinwrap-rename-'
	assert_equal "$(in_draft sh -c "cat old/${output##* }/* old/sub/[b-e]" | xargs)" 'a b c d e'
}

@test "a run that ends half way waits until each file is under its name" {
	pause renameat2 4 run --draft fix "${RENAME[@]}" old new
	kill -KILL "$(renaming_pid)"
	eventually has_term_pending
	kill -CONT "$WORKER"
	ends_with "$TRACER" 137
	is_whole
}

@test "so it is when pinwrap is killed half way" {
	pause renameat2 4 run --draft fix "${RENAME[@]}" old new
	kill -KILL "$OWNER"
	eventually has_term_pending
	kill -CONT "$WORKER"
	ends_with "$TRACER" 137
	is_whole
}

@test "a worker that is killed loses no file either, and the run says where to look" {
	pause renameat2 4 run --draft fix "${RENAME[@]}" old new
	kill -KILL "$WORKER"
	ends_with "$TRACER" 18
	assert_contains "$(<"$T/said")" 'the copy was killed; some entries may now be in a directory named .pinwrap-rename-*'
	assert_equal "$(in_draft sh -c 'cat old/.pinwrap-rename-*/[a-e] old/sub/[a-e]' | xargs)" 'a b c d e'
}

@test "while a copy lasts other commands go on, and it is given up with its caller" {
	pause renameat2 4 run --draft fix sh -c '"$@"; exec sleep 60' - "${RENAME[@]}" old new
	assert_equal "$(pinwrap exec "run-$OWNER" sh -c 'echo text >/tmp/a; mv /tmp/a /tmp/b; cat /tmp/b')" text
	kill -KILL "$(renaming_pid)"
	eventually has_term_pending
	kill -CONT "$WORKER"
	eventually test ! -d "/proc/$WORKER"
	pinwrap stop "run-$OWNER"
	wait "$TRACER" || true
	is_whole
}

@test "a file of another user stops the copy, and exec names it" {
	is_root || skip 'only root can give a file away'
	chown 12345 old/sub/c
	start --draft fix
	run ! pinwrap exec box "${RENAME[@]}" old new
	assert_equal "$output" "Invalid cross-device link
pinwrap: can't rename $PWD/old in its overlay: $PWD/old/sub/c is a device, or has another user or group"
	run ! pinwrap exec box false
	assert_equal "$output" ''
}

@test "it works beside other rules of the filter, and a denied rename stays denied" {
	local setting
	for setting in seccomp.deny=chroot seccomp.multiarch=yes limits.cpus=1; do
		run -0 pinwrap run --set workspace.mode=overlay --set "$setting" sh -c '"$@" && ls' - \
			"${RENAME[@]}" old new
		assert_equal "$output" new
	done
	run ! in_draft --set 'seccomp.deny=rename renameat renameat2' "${RENAME[@]}" old new
	assert_equal "$output" 'Operation not permitted'
}

@test "the key, nested-sandboxes and a denied sendmsg turn it off, and refuse nothing" {
	local setting
	for setting in rename-directories=no nested-sandboxes=yes deny=sendmsg; do
		run -18 in_draft --set "seccomp.$setting" "${RENAME[@]}" old new
		assert_equal "$output" 'Invalid cross-device link'
	done
}

@test "only a sandbox that needs it takes the one listener" {
	local listens=(--ro "$BUILD/tests" "$BUILD/tests/interfere" pivot_root 1 true echo listening)
	assert_equal "$(pinwrap run "${listens[@]}")" listening
	assert_equal "$(in_draft "${OFF[@]}" "${listens[@]}")" listening
	run ! in_draft "${listens[@]}"
	assert_contains "$output" 'Device or resource busy'
}

@test "under a listener of another program's, a draft works as with the key off" {
	run -0 interfere pivot_root 1 true pinwrap run --draft fix sh -c '"$@"; mv old new; ls' - \
		"${RENAME[@]}" old new
	assert_equal "$output" $'Invalid cross-device link\nnew'
}

@test "--trace names the cause when it is off, and its line mends it" {
	run -18 in_draft --trace "${OFF[@]}" "${RENAME[@]}" old new
	assert_equal "$(grep '^rename-dir' <<<"$output" | tr -s ' ')" \
		"rename-directories = yes # directory of an overlay, not renamed: $PWD/old; in place of --set"
	policy '[seccomp]' 'nested-sandboxes = yes'
	run -18 in_draft --trace -p "$T/p.ini" "${RENAME[@]}" old new
	assert_equal "$(grep '^nested' <<<"$output" | tr -s ' ')" \
		"nested-sandboxes = no # directory of an overlay, not renamed: $PWD/old; in place of $T/p.ini:2"
	is_whole
	run -0 in_draft --trace -p "$T/p.ini" --set seccomp.nested-sandboxes=no "${RENAME[@]}" old new
	assert_lacks "$output" 'not renamed'
	assert_equal "$(in_draft ls)" new
}

@test "--trace says nothing of a directory that the overlay renames by itself" {
	run -0 in_draft --trace "${OFF[@]}" sh -c 'mkdir made && "$@" && ls' - "${RENAME[@]}" made moved
	assert_contains "$output" moved
	assert_lacks "$output" 'not renamed'
}

@test "the usual filter for it is built in, so a launch does not load libseccomp" {
	local overlay=(-e trace=openat pinwrap run --set workspace.mode=overlay)
	straced "${overlay[@]}" --set seccomp.deny=chroot "${RENAME[@]}" old new
	grep -q libseccomp "$T/trace"
	straced "${overlay[@]}" "${RENAME[@]}" old new
	run -1 grep libseccomp "$T/trace"
}

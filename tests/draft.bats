#!/usr/bin/env bats
# Runs in a draft, and the drafts' store.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
load draft-helpers
load runs

@test "a run in a draft leaves the real tree as it is, and the next one goes on from there" {
	echo one >file
	before=$(snapshot)
	run edit 'echo two >>file; mkdir new'
	assert_equal "$status:$output" 0:
	assert_equal "$(snapshot)" "$before"
	assert_equal "$(edit 'cat file; ls -d new')" $'one\ntwo\nnew'
	assert_equal "$(pinwrap run --draft other cat file)" one
}

@test "a draft is its owner's alone, and can't be reached from the sandbox" {
	edit 'touch new'
	assert_equal "$(stat -c %a "$DRAFTS" "$DRAFTS/fix")" $'700\n700'
	run ! pinwrap run --draft fix test -e "$DRAFTS/fix"
}

@test "the top of a draft has the workspace's mode" {
	chmod 750 .
	assert_equal "$(edit 'stat -c %a .; chmod 0 .')" 750
	assert_equal "$(pinwrap diff fix)" ''
	assert_equal "$(edit 'stat -c %a .')" 750
}

@test "hidden and read-only paths are in force in a draft, and so are their parents" {
	mkdir -p conf golden
	echo secret >conf/key
	echo right >golden/answer
	pinwrap run --draft open bash -ec 'cat conf/key; echo wrong >golden/answer; rm -r conf'
	for attempt in 'cat conf/key' 'echo wrong >golden/answer' 'rm -r conf' 'rm -r golden'; do
		run -1 pinwrap run --draft fix --hide conf/key --read-only golden bash -c "$attempt"
		assert_lacks "$output" secret
	done
	assert_equal "$(pinwrap diff fix)" ''
}

@test "mount points are no changes, and leave nothing in the tree" {
	mkdir "$T/data" cache
	echo 42 >"$T/oracle"
	echo secret >.env
	before=$(snapshot)
	run -0 pinwrap run --draft fix --ro "$T/oracle:$PWD/deep/down/oracle" --ro "$T/data:$PWD/data" \
		--set workspace.tmpfs=cache/tmp bash -ec 'grep -q 42 deep/down/oracle; touch cache/tmp/x; echo ran'
	assert_equal "$output" ran
	assert_equal "$(pinwrap diff --name-status fix)" ''
	pinwrap apply fix
	assert_equal "$(snapshot)" "$before"
}

@test "a link or a deletion left by one run doesn't misdirect the mounts of the next" {
	mkdir conf other
	echo secret >conf/key
	echo plain >other/key
	edit 'rm -r conf; ln -s other conf'
	run pinwrap run --draft fix --hide conf/key bash -c 'echo "[$(cat other/key)]"'
	[[ $output == '[plain]' || $status == 125 ]]
	assert_equal "$(pinwrap diff --name-status fix)" $'T\tconf\nD\tconf/key'
}

@test "a draft belongs to one workspace" {
	edit true
	mkdir "$T/elsewhere"
	refused draft-refused run --draft fix -w "$T/elsewhere" true
	assert_contains "$output" "$T/project"
	refused draft-refused check --draft fix -w "$T/elsewhere"
}

@test "a draft can't be kept inside its own workspace" {
	XDG_STATE_HOME=$PWD/state run -125 pinwrap run --draft fix true
	assert_contains "$output" XDG_STATE_HOME
}

@test "a name that could be a path is refused" {
	for name in ../x a/b .hidden ''; do
		run -125 pinwrap run --draft "$name" true
		refused usage discard "$name"
	done
}

@test "check, and a run that is refused, make no draft" {
	pinwrap check --draft fix
	refused source-unavailable run --draft fix --ro "$T/missing" true
	[[ ! -e $DRAFTS/fix ]]
}

@test "spelled out, a bubblewrap without overlays is refused with the version that has them" {
	export PINWRAP_MOUNTS=bwrap
	mkdir "$T/bin"
	printf '#!/bin/sh\necho "bwrap: Unknown option --overlay-src" >&2; exit 1\n' >"$T/bin/bwrap"
	chmod +x "$T/bin/bwrap"
	PATH=$T/bin:$PATH refused sandbox-unavailable run --draft fix true
	assert_contains "$output" 0.11
	[[ ! -e $DRAFTS/fix ]]
}

@test "a draft that does not exist is named, with the nearest that does" {
	edit true
	for command in diff apply discard; do
		refused draft-refused "$command" fxi
		assert_contains "$output" 'no draft named fxi'
	done
	refused draft-refused diff fixx
	assert_contains "$output" 'did you mean "fix"'
}

@test "a second user of a draft gets draft-busy" {
	start_edit 'touch new'
	refused draft-busy run --draft fix true
	for command in apply discard; do
		refused draft-busy "$command" fix
	done
	end_edit
	pinwrap apply fix
	[[ -e new ]]
}

@test "a draft stays busy while the sandbox of a killed pinwrap lives" {
	edit 'touch new'
	sleep 600 3>&- &
	sandbox=$!
	birth=$(cut -d ' ' -f 22 "/proc/$sandbox/stat")
	printf '%s\0' "$sandbox $birth 1 0 " >"$DRAFTS/fix/running"
	run pinwrap apply fix
	busy=$output
	# Another process with the same number holds nothing.
	printf '%s\0' "$sandbox 1 1 0 " >"$DRAFTS/fix/running"
	run pinwrap diff --name-status fix
	kill "$sandbox"
	assert_contains "$busy" '[draft-busy]'
	assert_equal "$output" $'A\tnew'
}

@test "the run is marked with the sandbox's first process" {
	start_edit true
	read -r pid _ <"$DRAFTS/fix/running" || true
	numbers=$(grep NSpid "/proc/$pid/status")
	end_edit
	[[ $numbers == *$'\t1' && ! -e $DRAFTS/fix/running ]]
}

@test "after a killed run, its changes apply unless the host has touched them since it began" {
	echo one | tee mine >theirs
	start_edit 'echo two | tee -a mine >>theirs'
	kill -KILL "$RUN_PID"
	wait "$RUN_PID" || true
	echo host >theirs
	eventually pinwrap diff --digest fix
	unapplied draft-conflict
	assert_contains "$output" theirs
	assert_lacks "$output" mine
	edit 'echo host >theirs'
	pinwrap apply fix
	assert_equal "$(cat mine theirs)" $'one\ntwo\nhost'
}

@test "what the command closed stays closed in the next run, also after a diff" {
	edit 'mkdir -p a/b; echo text >a/b/file; chmod 0 a/b/file a/b; chmod 100 a'
	assert_contains "$(pinwrap diff fix)" +text
	assert_equal "$(edit 'stat -c %a a a/b; chmod 700 a/b; stat -c %a a/b/file')" $'100\n0\n0'
	assert_contains "$(pinwrap diff fix)" '# mode 0700: a/b'
}

@test "list and discard work on closed directories and very deep trees" {
	edit 'mkdir -p closed/in; chmod 0 closed/in closed
		down=$(printf "d/%.0s" {1..500}); for _ in {1..10}; do mkdir -p $down; cd $down; done'
	assert_contains "$(pinwrap list)" fix
	refused limit-exceeded diff fix
	refused limit-exceeded apply fix
	(ulimit -n 64 && pinwrap discard fix)
	assert_equal "$(ls -A "$DRAFTS")" ''
}

@test "a huge sparse file is refused at once, and can be removed in another run" {
	edit 'truncate -s 1T huge; touch small'
	refused limit-exceeded diff --digest fix
	edit 'rm huge'
	assert_equal "$(pinwrap diff --name-status fix)" $'A\tsmall'
}

@test "a path of 4000 bytes is applied, and a longer one is refused" {
	down=$(printf 'd/%.0s' {1..1999})
	edit "mkdir -p $down; cd $down; echo text >abc"
	refused limit-exceeded apply fix
	edit "cd $down; mv abc ab"
	assert_contains "$(pinwrap diff fix)" +text
	(ulimit -n 64 && pinwrap apply fix)
	assert_equal "$(cat "${down}ab")" text
}

# on_state_in TYPE OPTIONS SCRIPT: runs it with the state directory on a file system of its own.
on_state_in() {
	mkdir "$T/state"
	XDG_STATE_HOME=$T/state run unshare -rm bash -c \
		'mount -t "$1" -o "$2" none "$XDG_STATE_HOME" && eval "$3"' - "$@"
}

@test "a state directory without extended attributes is refused before the command starts" {
	on_state_in ramfs defaults 'pinwrap run --draft fix echo started; pinwrap list'
	assert_contains "$output" 'no extended attributes, which a draft needs [draft-refused]'
	assert_contains "$output" 'Drafts: none'
	assert_lacks "$output" started
}

@test "a draft that filled its disk says how to go on, and can be applied or discarded" {
	on_state_in tmpfs size=1m 'pinwrap run --draft fix true || exit 77
		fill() { pinwrap run --draft fix sh -c "echo text >small; chmod 0 closed; cat /dev/zero >big"; }
		touch closed; fill; pinwrap discard fix && echo discarded
		fill; rm -f "$XDG_STATE_HOME"/pinwrap/drafts/fix/upper/{big,closed}
		pinwrap run --draft fix true && pinwrap apply fix'
	((status != 77)) || skip 'tmpfs has no extended attributes before Linux 6.6'
	assert_contains "$output" "removing files from $T/state/pinwrap/drafts/fix/upper"
	assert_contains "$output" discarded
	assert_equal "$status $(ls; cat small)" $'0 closed\nsmall\ntext'
}

@test "discard takes several drafts, also one whose workspace is gone" {
	mkdir gone
	pinwrap run --draft one -w gone true
	edit true
	rmdir gone
	refused source-unavailable diff one
	pinwrap discard one fix
	assert_equal "$(ls -A "$DRAFTS")" ''
}

@test "discard --home removes a kept home, and not the draft of that name" {
	pinwrap run --draft fix --home fix sh -c 'touch ~/kept'
	pinwrap run --home fix sh -c 'test -e ~/kept'
	pinwrap discard --home fix
	run -1 pinwrap run --home fix sh -c 'test -e ~/kept'
	[[ -d $DRAFTS/fix ]]
	refused usage discard
}

@test "what a killed discard leaves, the next command sweeps" {
	edit 'touch a b'
	run ! traced -e inject=unlinkat:signal=KILL:when=2 pinwrap discard fix
	assert_contains "$(ls -A "$DRAFTS")" trash
	pinwrap run true
	assert_equal "$(ls -A "$DRAFTS")" ''
}

@test "a file system mounted below the workspace works, or is named" {
	mkdir below
	run bwrap --unshare-user --dev-bind / / --tmpfs "$PWD/below" pinwrap run --draft fix echo ran
	if ((status == 0)); then
		assert_equal "$output" ran
	else
		assert_contains "$output" "$PWD/below"
	fi
}

@test "a directory from before the draft can be renamed, and apply gives the right tree" {
	mkdir -p old/sub
	echo text >old/sub/file
	pinwrap run --draft fix perl -e 'rename "old", "new" or die "$!\n"'
	pinwrap apply fix
	assert_equal "$(find . -type f -exec grep -H text {} +; ls)" $'./new/sub/file:text\nnew'
}

# These bytes are what users have on disk. They never change; a new format gets a new test.
write_format_1() {
	local one=2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806
	echo one | tee edited >removed
	mkdir -p "$DRAFTS/fix/upper" "$DRAFTS/fix/work"
	echo two | tee "$DRAFTS/fix/upper/edited" >"$DRAFTS/fix/upper/new file"
	mknod "$DRAFTS/fix/upper/removed" c 0 0
	printf '%s\0' "pinwrap-draft 1 $PWD" >"$DRAFTS/fix/record"
	printf '%s\0' "f 644 4 $one 0 1 edited" '- 0 0 - 0 1 new file' "f 644 4 $one 0 1 removed" \
		>"$DRAFTS/fix/baselines"
	printf '%s\0' '200 new file' >"$DRAFTS/fix/modes"
}

@test "a draft of format 1 opens whole, with the digest that it had" {
	write_format_1
	assert_equal "$(pinwrap diff --digest fix)" draft-sha256:fc6566adc8821ab29e36b54d4828435bbad6cc867f338c86bf4a30a87951842a
	pinwrap apply fix
	assert_equal "$(ls; cat edited; stat -c %a 'new file')" $'edited\nnew file\ntwo\n200'
}

@test "a run writes format 2, which has the files of format 1" {
	write_format_1
	mv "$DRAFTS/fix" "$T/expected"
	printf '%s\0' "pinwrap-draft 2 $PWD" >"$T/expected/record"
	edit 'echo two | tee edited >"new file"; chmod 200 "new file"; rm removed'
	for file in record baselines modes; do
		cmp "$DRAFTS/fix/$file" "$T/expected/$file"
	done
	assert_equal "$(cat "$DRAFTS"/fix/bases/2c8b08da*)" one
}

@test "a run turns format 1 into 2 with every change, and with the bases that the workspace still has" {
	write_format_1
	digest=$(pinwrap diff --digest fix)
	rm -r "$DRAFTS/fix/bases"
	edit true
	assert_equal "$(tr -d '\0' <"$DRAFTS/fix/record")" "pinwrap-draft 2 $PWD"
	assert_equal "$(pinwrap diff --digest fix)" "$digest"
	assert_equal "$(cat "$DRAFTS"/fix/bases/*)" one
}

@test "a draft of format 1 can be viewed, copied and applied in parts" {
	write_format_1
	assert_equal "$(pinwrap run --draft fix --set workspace.mode=ro sh -c 'stat -c %a new*; cat edited')" $'200\ntwo'
	pinwrap run --draft copy --from fix true
	assert_equal "$(pinwrap diff --digest copy)" "$(pinwrap diff --digest fix)"
	pinwrap apply fix edited
	assert_equal "$(pinwrap diff --name-status fix)" $'A\tnew file\nD\tremoved'
}

@test "TERM ends a run that has removed a huge file, which is not read and not lost" {
	truncate -s 200G sparse
	start_edit 'rm sparse; echo kept >new'
	kill -TERM "$RUN_PID"
	eventually has_ended "$RUN_PID"
	assert_equal "$(pinwrap diff --name-status fix --exclude sparse)" $'A\tnew'
	run -0 pinwrap discard fix
	assert_contains "$output" 'dropped: D sparse'
}

@test "a large file is in conflict once the host has touched it, and a copy of it is no change" {
	truncate -s 257M removed touched copied
	edit 'rm removed touched; touch copied'
	echo x | dd of=touched conv=notrunc status=none
	assert_equal "$(pinwrap diff --json fix | jq -c '[.changes[] | [.path, .conflict != null]]')" \
		'[["removed",false],["touched",true]]'
	pinwrap apply fix removed
	assert_equal "$(ls)" $'copied\ntouched'
}

@test "a signal that comes while the baselines are recorded leaves them to the next command" {
	echo one | tee a b >c
	run traced -P "$PWD/b" -e inject=read:signal=TERM pinwrap run --draft fix sh -c 'rm a b c'
	[[ -e $DRAFTS/fix/running && ! -e $DRAFTS/fix/baselines ]]
	pinwrap apply fix
	assert_equal "$(ls)" ''
}

@test "the end of a run that changed nothing reads no file of the draft again" {
	mkdir build
	echo one | tee build/rebuilt >build/same
	edit 'echo two | tee build/rebuilt >build/new; touch build/same'
	traced -y -e trace=read pinwrap run --draft fix true
	grep -q "$DRAFTS/fix/baselines" "$T/trace"
	run -1 grep "$DRAFTS/fix/upper/build/" "$T/trace"
	edit 'touch -r build/same /tmp/time; echo six >build/same; touch -r /tmp/time build/same'
	assert_equal "$(pinwrap diff --name-status fix | xargs)" 'A build/new M build/rebuilt M build/same'
}

@test "an edit through a mapping is a change, though tmpfs does not move the file's times" {
	echo old >file
	state=$(mktemp -d /dev/shm/pinwrap.XXXXXX)
	run env XDG_STATE_HOME="$state" sh -ec 'pinwrap run --draft fix touch file
		pinwrap run --draft fix python3 -c "$0"; pinwrap apply fix' \
		'import mmap, os; m = mmap.mmap(os.open("file", os.O_RDWR), 0); m[:3] = m[:3].upper()'
	chmod -R u+rwX "$state" && rm -rf "$state"
	[[ $output != *'no extended attributes'* ]] || skip 'tmpfs has no attributes before Linux 6.6'
	assert_equal "$(<file)" OLD
}

@test "discard says what it dropped" {
	echo one | tee edited >removed
	edit 'echo two >edited; rm removed; mkdir many; touch "$(printf "a\033")" many/{1..30}'
	run -0 --separate-stderr pinwrap discard fix
	assert_equal "$output" ''
	assert_contains "$stderr" $'dropped: A a\\x1b\npinwrap: dropped: M edited\n'
	assert_contains "$stderr" $'dropped: 13 more\npinwrap: discarded draft fix: 31 added, 1 changed, 1 deleted'
}

@test "discard names the edits before a build" {
	echo build >.gitignore
	edit 'mkdir build; touch build/{1..30} notes'
	run -0 pinwrap discard fix
	assert_contains "$output" $'dropped: A notes\npinwrap: dropped: A build/1\n'
}

@test "a later format and a damaged file are refused, and can still be listed and discarded" {
	write_format_1
	truncate -s -1 "$DRAFTS/fix/baselines"
	unapplied draft-refused
	assert_contains "$output" damaged
	printf '%s\0' "pinwrap-draft 3 $PWD" >"$DRAFTS/fix/record"
	unapplied draft-refused
	assert_contains "$output" 'format 3'
	rm "$DRAFTS/fix/record"
	refused draft-refused run --draft fix true
	[[ -e $DRAFTS/fix/upper/edited ]]
	assert_contains "$(pinwrap list)" fix
	pinwrap discard fix
}

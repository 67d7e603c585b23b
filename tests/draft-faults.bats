#!/usr/bin/env bats
# An apply that fails, is killed or is raced, at each of its steps.
load draft-helpers

WRITES=write,fsync,renameat,renameat2,mkdirat,symlinkat,unlinkat,fchmod,fchown,chmod,fchmodat

# Has each kind of swap and of mode step. Sets BEFORE and AFTER. With SELECTION, a merge as well, and
# changes that are to stay.
make_draft() {
	mkdir -p gone locked mode "$DRAFTS/../journals"
	echo one | tee edited gone/file locked/file >to-dir
	chmod 555 locked
	if [[ -v SELECTION ]]; then
		seq 20 >merged
		edit 'sed -i 1d merged; mkdir new; touch new/taken new/left left'
		sed -i 20d merged
	fi
	BEFORE=$(snapshot)
	edit 'rm -r gone to-dir; mkdir to-dir; echo two | tee edited locked/file >to-dir/file
		ln -s edited link; chmod 500 mode to-dir'
	cp -a "$T/project" "$T/project.saved"
	chmod -R u+rwx "$DRAFTS/fix/work"
	cp -a "$DRAFTS/fix" "$T/draft.saved"
	ALL=$(remaining)
	# What a merge makes in the state directory only once is no step.
	pinwrap diff fix "${SELECTION[@]}" >/dev/null
	traced pinwrap apply fix "${SELECTION[@]}"
	AFTER=$(snapshot)
	cp "$T/trace" "$T/whole"
}

remaining() { pinwrap diff --name-status fix 2>/dev/null | xargs; }

reset_draft() {
	chmod -R u+rwX . "$DRAFTS"
	rm -rf ./* "${DRAFTS:?}"/{fix,.trash-*}
	cp -a "$T/project.saved/." .
	cp -a "$T/draft.saved" "$DRAFTS/fix"
}

# steps SYSCALLS [TRACE]: prints "SYSCALL N" for each such call from the draft's locking on.
steps() {
	awk -v wanted=",$1," '{ sub(/\(.*/, "", $2); count[$2]++ }
		$2 == "flock" { locked = 1 }
		locked && index(wanted, "," $2 ",") { print $2, count[$2] }' "${2:-$T/whole}"
}

notices() {
	{ pinwrap list >/dev/null; } 2>&1
}

# Runs the next command, and sets STATE to "before" or "after". The draft must agree.
settle() {
	NOTICE=$(notices)
	case $(snapshot) in
	"$BEFORE") STATE=before && [[ -d $DRAFTS/fix ]] && { [[ ! -v SELECTION ]] || assert_equal "$(remaining)" "$ALL"; } ;;
	"$AFTER")
		STATE=after
		if [[ -v SELECTION ]]; then
			assert_equal "$(remaining)" 'A left A new/left'
		else
			[[ ! -d $DRAFTS/fix ]]
		fi
		;;
	*) fail "neither before nor after:" "$(snapshot)" "$NOTICE" ;;
	esac
}

# fails_cleanly SYSCALLS ERROR
fails_cleanly() {
	local rolled_back=0 code
	make_draft
	while read -r call number; do
		echo "$call $number"
		reset_draft
		code=0
		traced -e "inject=$call:error=$2:when=$number" pinwrap apply fix "${SELECTION[@]}" 2>"$T/said" || code=$?
		cat "$T/said"
		grep -q INJECTED "$T/trace"
		((code == 0)) || assert_equal "$code $(snapshot)" "1 $BEFORE"
		settle
		((code == 1)) || assert_equal "$STATE" after
		rolled_back=$((rolled_back + code))
	done < <(steps "$1")
	((rolled_back > 20))
}

@test "a failed write at any step leaves the tree as before, or apply succeeds" {
	fails_cleanly "$WRITES" ENOSPC
}

@test "a failed open or read at any step leaves the tree as before, or apply succeeds" {
	fails_cleanly openat2,openat,read,readlinkat,getdents64 EIO
}

survives_kills() {
	local said='' left
	make_draft
	while read -r call number; do
		echo "$call $number"
		reset_draft
		run -137 traced -e "inject=$call:signal=KILL:when=$number" pinwrap apply fix "${SELECTION[@]}"
		left=$(snapshot)
		settle
		case $STATE:$NOTICE in
		before:*'rolled back'* | after:*finished*) said+=$STATE ;;
		before:) assert_equal "$left" "$BEFORE" ;;
		*) fail "$STATE, but it said: $NOTICE" ;;
		esac
	done < <(steps "$WRITES")
	assert_contains "$said" beforeafter
}

@test "after kill -9 at any step, the next command brings the tree to before or after, and says which" {
	survives_kills
}

@test "a partial apply with a merge survives a failed write at any step, and the rest stays" {
	SELECTION=(--merge --exclude left)
	fails_cleanly "$WRITES" ENOSPC
}

@test "a partial apply with a merge survives kill -9 at any step, and the rest stays" {
	SELECTION=(--merge --exclude left)
	survives_kills
}

@test "a run beside an apply that is removing its draft takes that for no crash" {
	edit 'touch new'
	pause_apply renameat 4
	[[ ! -d $DRAFTS/fix && -e $DRAFTS/../journals/fix ]]
	said=$(pinwrap run true 2>&1)
	resume_apply
	assert_equal "$said$output $status" ' 0'
	assert_equal "$(ls -A "$DRAFTS/../journals")" ''
}

@test "a rollback that is killed at any step is taken up again" {
	make_draft
	crash() {
		reset_draft
		run -137 traced -e inject=renameat2:signal=KILL:when=5 pinwrap apply fix
	}
	crash
	traced pinwrap diff --digest fix
	steps renameat2,unlinkat,chmod,fchmodat "$T/trace" >"$T/steps"
	(($(wc -l <"$T/steps") > 8))
	while read -r call number; do
		crash
		run -137 traced -e "inject=$call:signal=KILL:when=$number" pinwrap diff --digest fix
		settle
		assert_equal "$STATE" before
	done <"$T/steps"
	pinwrap apply fix
	assert_equal "$(snapshot)" "$AFTER"
}

two_edits() {
	mkdir dir
	echo one | tee a >dir/b
	edit 'echo draft | tee a >dir/b'
}

@test "everything is staged and synced before the first exchange" {
	two_edits
	traced -y -e trace=fsync,renameat2 pinwrap apply fix
	assert_equal "$(sed '/RENAME_EXCHANGE/,$d' "$T/trace" | grep -c 'fsync(.*/\.pinwrap-')" 2
}

@test "an edit between the check and the exchange is found, and kept" {
	two_edits
	pause_apply renameat2 1
	echo own >dir/b
	resume_apply
	assert_contains "$status $output" '1 pinwrap: dir/b changed'
	assert_contains "$output" '[draft-conflict]'
	assert_equal "$(cat a dir/b; ls -A . dir)" $'one\nown\n.:\na\ndir\n\ndir:\nb'
}

@test "a file that appears meanwhile is not overwritten, nor removed with its directory" {
	for late in new zone/late; do
		mkdir zone
		edit 'touch a new; rmdir zone'
		pause_apply renameat2 1
		echo host >"$late"
		resume_apply
		assert_contains "$output" '[draft-conflict]'
		assert_equal "$(find . -type f -exec grep -Hc host {} +)" "./$late:1"
		pinwrap discard fix
		rm -r ./*
	done
}

@test "no write follows a link that is swapped in meanwhile" {
	mkdir "$T/victim"
	echo one >"$T/victim/b"
	victim=$(snapshot "$T/victim")
	for moment in fchmod renameat2; do
		two_edits
		before=$(snapshot)
		pause_apply "$moment" "$([[ $moment == fchmod ]] && echo 2 || echo 1)"
		mv dir "$T/aside"
		ln -s "$T/victim" dir
		resume_apply
		assert_contains "$output" '[draft-conflict]'
		assert_equal "$(snapshot "$T/victim")" "$victim"
		rm dir
		mv "$T/aside" dir
		pinwrap discard fix
		assert_equal "$(snapshot)" "$before"
		rm -r ./*
	done
}

@test "a draft's file that changes after its digest was checked is not applied" {
	two_edits
	before=$(snapshot)
	pause_apply fsync 1
	echo wrong >"$DRAFTS/fix/upper/dir/b"
	resume_apply
	assert_equal "$status $(snapshot)" "1 $before"
}

@test "an interrupt during staging rolls back at once" {
	two_edits
	before=$(snapshot)
	run -1 traced -e inject=fchown:signal=TERM pinwrap apply fix
	assert_contains "$output" SIGTERM
	assert_equal "$(snapshot)" "$before"
}

@test "an apply that is at work is left alone by other commands" {
	two_edits
	pause_apply renameat2 1
	notice=$(notices)
	resume_apply
	assert_equal "$status $notice$(cat a dir/b)" $'0 draft\ndraft'
}

@test "if the rollback fails, both versions are kept, and the message says where" {
	two_edits
	before=$(snapshot)
	run -1 traced -e inject=renameat2:error=EIO:when=2+ pinwrap apply fix
	kept=$(grep -o "$PWD/\.pinwrap-[0-9a-f-]*" <<<"$output")
	assert_equal "$(cat a "$kept")" $'draft\none'
	assert_contains "$(pinwrap run true 2>&1)" 'rolled back'
	assert_equal "$(snapshot)" "$before"
}

@test "a rollback never drops an edit made after the crash" {
	two_edits
	run -137 traced -e inject=renameat2:signal=KILL:when=2 pinwrap apply fix
	echo precious >>a
	refused draft-refused apply fix
	kept=$(grep -o "$PWD/\.pinwrap-[0-9a-f-]*" <<<"$output")
	run -0 pinwrap discard fix
	assert_contains "$output" "$kept"
	assert_equal "$(cat a "$kept" dir/b)" $'draft\nprecious\none\none'
	assert_equal "$(notices)" ''
}

@test "a rollback names each path that can't be as before, and the draft can still be applied" {
	echo one | tee edited removed >untouched
	edit 'echo draft | tee added edited >untouched; rm removed'
	run -137 traced -e inject=renameat2:signal=KILL:when=4 pinwrap apply fix
	# As "git clean" would.
	rm .pinwrap-*
	echo precious >>added
	notice=$(notices)
	assert_contains "$notice" 'rolled back in part'
	assert_equal "$(grep -o "$PWD/.*" <<<"$notice" | xargs basename -a | xargs)" 'added edited removed'
	assert_equal "$(cat added edited untouched | xargs)" 'draft precious draft one'
	echo draft >added
	pinwrap apply fix
	assert_equal "$(cat ./* | xargs)" 'draft draft draft'
}

# These bytes are what users have on disk. They never change; a new format gets a new test.
@test "a journal of format 1 is rolled back or finished" {
	mkdir -p "$DRAFTS/../journals" dir
	journal() {
		echo old >dir/.pinwrap-00000000000000ab-0
		echo new >dir/file
		touch -d @1000000000 dir/file
		printf '%s\0' "pinwrap-journal 1 $1 0 00000000000000ab $PWD" \
			'swap 1 1 1 eae42d0007620f0d881e110c7fc67cb5510d4889b603359fb0ebaf7c4c02a48a dir/file' \
			'mode 0 755 500 dir' >"$DRAFTS/../journals/fix"
		notices
	}
	assert_contains "$(journal 1)" 'rolled back'
	assert_equal "$(ls -A dir; cat dir/file; stat -c %a dir)" $'file\nold\n755'
	assert_contains "$(journal 2)" finished
	assert_equal "$(ls -A dir; cat dir/file; stat -c %a dir)" $'file\nnew\n500'
}

@test "a journal that keeps its draft counts all of it as applied in format 1, and the listed paths in 2" {
	mkdir -p "$DRAFTS/../journals"
	edit 'touch a b'
	printf '%s\0' "pinwrap-journal 2 2 1 00000000000000ab $PWD" 'applied a' >"$DRAFTS/../journals/fix"
	assert_contains "$(notices)" finished
	assert_equal "$(remaining)" 'A b'
	printf '%s\0' "pinwrap-journal 1 2 1 00000000000000ab $PWD" >"$DRAFTS/../journals/fix"
	assert_contains "$(notices)" finished
	assert_equal "$(pinwrap diff --name-status fix)" ''
}

@test "a journal of a later format is left to the release that wrote it" {
	mkdir -p "$DRAFTS/../journals"
	printf '%s\0' 'pinwrap-journal 3 anything' >"$DRAFTS/../journals/fix"
	assert_contains "$(notices)" 'the journal of draft fix has format 3'
	[[ -s $DRAFTS/../journals/fix ]]
}

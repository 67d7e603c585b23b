#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # scripts are for other shells; bats' run sets stderr
load helpers
load trees

setup() {
	common_setup
	mkdir "$T/out"
	OUT=$T/out
}

teardown() {
	pinwrap stop box 2>/dev/null || true
	common_teardown
}

start() { pinwrap start box --parent $$ "$@"; }
inside() { pinwrap exec box sh -ec "$1"; }
names_inside() { inside "find $1 -mindepth 1 -printf '%P\n'" | LC_ALL=C sort | paste -sd' '; }

@test "exactly one side names a sandbox, and ./ makes a path the host's" {
	start
	echo colon >a:b
	refused usage cp one two
	refused usage cp box:one box:two
	refused usage cp a:b box:/tmp
	refused usage cp box:one -
	refused usage cp '' box:/tmp
	refused sandbox-unknown cp ./a:b other:/tmp
	pinwrap cp ./a:b box:/tmp
	pinwrap cp box:/tmp/a:b "$OUT/c:d"
	assert_equal "$(<"$OUT/c:d")" colon
}

@test "a file goes into a directory or gets a new name, with its bytes and its executable bit" {
	start
	head -c 300000 /dev/urandom >program
	chmod 4755 program
	: >empty
	run -0 pinwrap cp program box:/tmp
	assert_equal "$output" ''
	pinwrap cp empty box:/tmp/renamed
	assert_equal "$(inside 'cd /tmp; stat -c "%n %a %s" program renamed' | xargs)" \
		'program 755 300000 renamed 644 0'
	pinwrap cp box:/tmp/program "$OUT/"
	pinwrap cp box:/tmp/renamed "$OUT/again"
	cmp program "$OUT/program"
	assert_equal "$(stat -c %a "$OUT/program" "$OUT/again" | xargs)" '700 600'
	assert_equal "$(names "$OUT")" 'again program'
	refused target-invalid cp empty box:/tmp/missing/
	refused target-invalid cp empty box:/tmp/missing/file
	refused source-unavailable cp box:/tmp/program "$OUT/missing/"
	refused source-unavailable cp box:/tmp/missing "$OUT"
	refused source-unavailable cp missing box:/tmp
}

@test "a tree goes into a directory or gets a new name, and /. stands for what it holds" {
	start
	sample_tree
	pinwrap cp src/ box:/tmp
	pinwrap cp src box:/tmp/new/
	inside 'mkdir /tmp/filled'
	pinwrap cp src/. box:/tmp/filled
	for tree in src new filled; do
		assert_equal "$(names_inside "/tmp/$tree")" 'bin bin/run data latest'
		assert_equal "$(inside "/tmp/$tree/latest; readlink /tmp/$tree/latest")" bin/run
	done
	pinwrap cp box:/tmp/src/bin/ "$OUT"
	pinwrap cp box:/tmp/src/bin/. "$OUT/new"
	assert_equal "$(names "$OUT")" 'bin bin/run new new/run'
	[[ -x $OUT/new/run ]]
}

@test "a relative path starts where the commands do" {
	mkdir sub
	echo here >sub/file
	start -C sub
	pinwrap cp box:file "$OUT/one"
	pinwrap cp box:../sub/file "$OUT/two"
	pinwrap cp "$OUT/two" box:
	assert_equal "$(cat "$OUT/one" sub/two | xargs)" 'here here'
}

@test "on the way in, directories are merged and files overwritten" {
	start
	sample_tree
	inside 'mkdir -p /tmp/src/bin; cd /tmp/src; echo longer than the new | tee bin/run data kept; chmod +x data'
	pinwrap cp src box:/tmp
	pinwrap cp src box:/tmp
	assert_equal "$(inside 'cd /tmp/src; cat data; stat -c " %a" data bin/run; wc -w <kept' | xargs)" 'abc 644 755 4'
	refused target-invalid cp src box:/tmp/src/data
	mkdir other
	touch other/bin
	refused target-invalid cp other/bin box:/tmp/src
	ln -sfn data src/latest
	refused destination-exists cp src box:/tmp
}

@test "nothing is copied onto itself or into itself" {
	start
	sample_tree
	refused target-invalid cp src/data box:src
	refused target-invalid cp src box:.
	refused target-invalid cp src box:src/bin
	assert_equal "$(names src) $(<src/data)" 'bin bin/run data latest abc'
}

@test "the workspace can be copied out to a place in itself" {
	echo one >file
	start
	pinwrap cp box:. snapshot
	assert_equal "$(names .)" 'file snapshot snapshot/file'
}

@test "links inside lead where they do for a command, never to the host" {
	echo host >"$T/secret"
	start
	inside "cd /tmp; echo sandbox >real; ln -s /tmp/real absolute; ln -s $T/secret host; ln -s $OUT out
		ln -s ../../../../../../..$T/secret climbing"
	pinwrap cp box:/tmp/absolute "$OUT"
	assert_equal "$(<"$OUT/absolute")" sandbox
	for path in /tmp/host /tmp/climbing "/../..$T/secret"; do
		refused source-unavailable cp "box:$path" "$OUT"
	done
	echo new >file
	pinwrap cp file box:/tmp/absolute
	assert_equal "$(inside 'cat /tmp/real')" new
	refused destination-exists cp file box:/tmp/host
	refused target-invalid cp file box:/tmp/out/file
	assert_equal "$(<"$T/secret") $(names "$OUT")" 'host absolute'
}

@test "hidden and read-only paths hold in both directions" {
	mkdir tests private "$T/input"
	echo secret | tee .env private/key >/dev/null
	echo golden | tee tests/expected single >/dev/null
	echo new >"$T/new"
	start --read-only tests --read-only single --hide private --ro "$T/input:/input"
	pinwrap cp "$T/new" box:plain
	for path in .env tests/expected tests/added single private/key /input/added /added; do
		refused target-invalid cp "$T/new" "box:$path"
	done
	assert_equal "$(cat .env tests/* single private/key | xargs)" 'secret golden golden secret'
	refused source-type cp box:.env "$OUT"
	refused source-unavailable cp box:private/key "$OUT"
	run -0 pinwrap cp box:. "$OUT/all"
	assert_equal "$output" 'pinwrap: left out: box:./.env (it is hidden, or a special file)'
	assert_equal "$(names "$OUT/all")" 'plain private single tests tests/expected'
	inside '! cat .env && ! echo >single'
}

@test "in a draft, the copy reads and writes the draft" {
	echo real >file
	echo drafted >"$T/new"
	start --draft fix
	pinwrap cp "$T/new" box:file
	pinwrap cp "$T/new" box:added
	pinwrap cp box:. "$OUT/all"
	pinwrap stop box
	assert_equal "$(names .) $(cat file "$OUT"/all/* | xargs)" 'file real drafted drafted'
	assert_equal "$(pinwrap diff --name-status fix | xargs)" 'A added M file'
}

@test "modes bind the copy as they bind a command, also for root" {
	start
	echo new >file
	inside 'mkdir -p /tmp/d/closed; cd /tmp/d; echo old | tee open shut closed/file; chmod 0 shut closed'
	refused source-unavailable cp box:/tmp/d/shut "$OUT"
	refused source-unavailable cp box:/tmp/d/closed/file "$OUT"
	refused target-invalid cp file box:/tmp/d/shut
	refused target-invalid cp file box:/tmp/d/closed
	run -0 pinwrap cp box:/tmp/d "$OUT"
	assert_contains "$output" "box:/tmp/d/shut (it can't be read)"
	assert_equal "$(names "$OUT")" 'd d/open'
}

@test "root keeps its rights on the host" {
	is_root || skip "needs root"
	start
	mkdir -m 700 "$T/theirs"
	echo theirs >"$T/theirs/file"
	chmod 600 "$T/theirs/file"
	chown -R 12345 "$T/theirs"
	pinwrap cp "$T/theirs" box:/tmp
	pinwrap cp box:/tmp/theirs "$T/theirs/back"
	assert_equal "$(<"$T/theirs/back/file")" theirs
}

@test "/proc, devices and FIFOs are refused, and /dev/shm is not" {
	start
	echo 0 >file
	inside 'mkfifo /tmp/fifo; ln -s /proc/1/status /tmp/link'
	for path in /proc /proc/1/status /tmp/link /dev/pts /dev/zero /tmp/fifo; do
		refused source-type cp "box:$path" "$OUT"
	done
	refused source-unavailable cp box:/proc/1/root/tmp "$OUT"
	for path in /proc/1/oom_score_adj /proc/1/root/tmp/file /dev/null /dev/pts /tmp/fifo; do
		refused target-invalid cp file "box:$path"
	done
	assert_equal "$(names "$OUT")" ''
	pinwrap cp file box:/dev/shm
	run -0 pinwrap cp box:/dev "$OUT"
	assert_contains "$output" "box:/dev/pts (it is a file system of the kernel's)"
	assert_equal "$(cd "$OUT" && find . ! -type d)" ./dev/shm/file
}

@test "what is left out is named, escaped or as JSON" {
	start
	inside 'mkdir /tmp/d; cd /tmp/d; printf abc >file; mkfifo fifo; ln -s file "$(printf "l\033")"'
	run -0 pinwrap cp box:/tmp/d "$OUT/text"
	assert_equal "$output" 'pinwrap: left out: box:/tmp/d/fifo (it is hidden, or a special file)
pinwrap: left out: box:/tmp/d/l\x1b (it is a symlink)'
	run -0 pinwrap cp --json box:/tmp/d "$OUT"
	assert_equal "$(jq -c '[.path, .files, .bytes, [.left_out[].path]]' <<<"$output")" \
		"[\"$OUT/d\",1,3,[\"fifo\",\"l\\u001b\"]]"
	mkfifo "$OUT/d/pipe"
	run -0 pinwrap cp --json "$OUT/d" box:/tmp/back
	assert_equal "$(jq -c . <<<"$output")" \
		'{"path":"/tmp/back","files":1,"bytes":3,"left_out":[{"path":"pipe","reason":"it is a special file"}]}'
	refused source-type cp "$OUT/d/pipe" box:/tmp
}

@test "collect-size bounds what comes out" {
	start --set output.collect-size=1K
	inside 'mkdir /tmp/d; cd /tmp/d; truncate -s 1024 a; truncate -s 1025 b; truncate -s 1 c'
	pinwrap cp box:/tmp/d/a "$OUT"
	refused limit-exceeded cp box:/tmp/d/b "$OUT"
	run -0 pinwrap cp box:/tmp/d "$OUT"
	assert_contains "$output" 'box:/tmp/d/c (it would take the total over the limit)'
	assert_equal "$(names "$OUT")" 'a d d/a'
}

@test "nothing on the host is replaced, or reached through a link" {
	start
	echo mine >"$OUT/file"
	mkdir "$OUT/d"
	inside "mkdir /tmp/d; echo theirs >/tmp/file; ln -s $OUT planted; ln -s $OUT/new file"
	refused destination-exists cp box:/tmp/file "$OUT/file"
	refused destination-exists cp box:/tmp/file "$OUT"
	refused destination-exists cp box:/tmp/d "$OUT"
	refused destination-exists cp box:/tmp/d/. "$OUT"
	refused destination-exists cp box:/tmp/file .
	for path in file planted planted/new; do
		refused source-symlink cp box:/tmp/file "$path"
	done
	refused source-symlink cp planted/file box:/tmp/taken
	assert_equal "$(names "$OUT") $(<"$OUT/file")" 'd file mine'
}

@test "a file that changes, or becomes a FIFO or a link, while it comes out fails the whole copy" {
	local change
	start
	echo host >"$T/secret"
	for change in 'echo more >>d/b' 'rm d/b; mkfifo d/b' "ln -sf $T/secret d/b" 'mv d/b d/c'; do
		rm -rf d
		mkdir d
		echo one | tee d/a d/b >/dev/null
		run -1 interfere read /d/a "$change" pinwrap cp box:d "$OUT"
		assert_contains "$output" '[source-changed]'
		assert_equal "$(names "$OUT")" ''
	done
}

@test "a directory that becomes a link while a tree goes in does not lead to the host" {
	start
	mkdir "$T/d"
	echo one | tee "$T/d/a" "$T/d/b" >/dev/null
	run -1 interfere read "$T/d/a" "mv d moved; ln -s $OUT d" pinwrap cp "$T/d" box:.
	assert_contains "$output" '[target-invalid]'
	assert_equal "$(names "$OUT")" ''
}

@test "TERM and INT leave nothing behind, in either direction" {
	local signal
	start
	mkdir -p d/sub
	echo one | tee d/a d/sub/b >/dev/null
	for signal in TERM INT; do
		# To the process: $CALLER may be one of its threads.
		local send="kill -$signal \$(awk '/^Tgid/ { print \$2 }' /proc/\$CALLER/status)"
		run interfere read /sub/b "$send" env --default-signal pinwrap cp box:d "$OUT"
		assert_equal "$(kill -l "$status") $(names "$OUT")" "$signal "
		run interfere read /sub/b "$send" env --default-signal pinwrap cp d box:/var/tmp
		assert_equal "$(kill -l "$status") $(names_inside /var/tmp)" "$signal "
	done
}

@test "a full file system takes back what the copy created, and nothing else" {
	start --set limits.tmp-size=64K
	mkdir d
	echo small >d/a
	head -c 200000 /dev/zero >d/b
	inside 'mkdir /var/tmp/d; echo old >/var/tmp/d/kept'
	refused io-error cp d box:/var/tmp
	assert_equal "$(names_inside /var/tmp)" 'd d/kept'
}

@test "a copy ends with its sandbox, whose protections end too" {
	local end
	mkdir -p d "$T/d"
	echo one | tee d/-first "$T/d/-new" "$T/d/.env" >/dev/null
	echo secret >d/.env
	for end in 'pinwrap stop box' 'p=$(pinwrap ps --json | jq ".[0].pid"); kill -KILL $p
		while pinwrap ps | grep -q box; do :; done'; do
		start
		run -1 interfere getdents64 /d "$end" pinwrap cp box:d "$OUT"
		assert_contains "$output" 'ended during the copy [sandbox-unknown]'
		start
		run -1 interfere read /-new "$end" pinwrap cp "$T/d" box:.
		assert_contains "$output" 'ended during the copy [sandbox-unknown]'
		assert_equal "$(names "$OUT")$(names d) $(<d/.env)" '-first .env secret'
	done
}

#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats' run sets stderr
# shellcheck disable=SC2016 # scripts are for tamper's shell
load helpers
load trees

setup() {
	common_setup
	freeze_sample
}

# tamper COMMAND: runs it in dest, which is read-only again afterwards.
tamper() {
	chmod -R u+w dest
	(cd dest && sh -ec "$1")
	chmod -R a-w dest
}

@test "an untouched tree verifies in silence, however it is named" {
	ln -s . here
	for name in dest dest/ ./dest/. dest/bin/.. here/dest; do
		run -0 pinwrap verify --digest "$SAMPLE" "$name"
		assert_equal "$output" ""
	done
	(cd dest && pinwrap verify .)
}

@test "verify names what was added, removed and changed" {
	tamper 'printf abd >data; chmod -x bin/run; ln -sfn data latest; mkdir bin.d; touch bin/z "a
b"'
	run -1 --separate-stderr pinwrap verify dest
	assert_equal "$output" 'added    a\x0ab
changed  bin/run (executable)
added    bin/z
added    bin.d
changed  data (content)
changed  latest (link)'
	assert_contains "$stderr" "expected $SAMPLE, found $(pinwrap digest dest) [digest-mismatch]"
}

@test "--json has the same, and a special file is a difference like any other" {
	tamper 'rm -r bin latest; mkfifo bin "$(printf "\377")"'
	run -1 --separate-stderr pinwrap verify --json dest
	assert_equal "$(jq -c 'del(.expected) | .faults |= map(.code)' <<<"$output")" \
		'{"intact":false,"digest":null,"added":["\\xff"],"removed":["bin/run","latest"],"changed":["bin"],"writable":[],"ok":false,"faults":["digest-mismatch"]}'
}

@test "a file that is merely writable again is told from a changed one" {
	chmod g+w dest/data
	run -1 --separate-stderr pinwrap verify dest
	assert_equal "$output" "writable data"
	assert_contains "$stderr" "no longer read-only [source-changed]"
	run -1 --separate-stderr pinwrap verify --json dest
	assert_equal "$(jq -c '[.intact, .writable, .changed]' <<<"$output")" '[true,["data"],[]]'
}

@test "--digest catches a manifest that was forged along with the tree" {
	tamper 'printf abd >data'
	rm -f dest.mtree
	pinwrap digest --manifest dest >dest.mtree
	pinwrap verify dest
	refused digest-mismatch verify --digest "$SAMPLE" dest
	refused digest-mismatch thaw --digest "$SAMPLE" dest copy
}

@test "without a manifest, --digest is needed and enough" {
	rm -f dest.mtree
	refused source-unavailable verify dest
	pinwrap verify --digest "$SAMPLE" dest
	refused digest-mismatch verify --digest "$OTHER" dest
	refused usage verify dest/bin/run
	pinwrap verify --digest "$SAMPLE_RUN" dest/bin/run
	refused digest-mismatch verify --digest "$SAMPLE_RUN" dest/data
}

@test "a damaged manifest is refused with its line" {
	mv dest.mtree sound
	while read -r line edit; do
		sed "$edit" sound >dest.mtree
		refused digest-mismatch verify dest
		assert_contains "$edit: $output" "dest.mtree:$line: the manifest is damaged"
	done <<-'END'
		1 d
		1 s/$/\r/
		2 2,$d
		2 2d
		3 3d
		4 3p
		4 s/size=10/size=010/
		4 s/size=10/size=99999999999999999999/
		4 s/mode=0500/mode=0700/
		5 s/sha256=ba/sha256=BA/
		5 s|^./data|./../data|
		5 s|^./data|./d\\141ta|
		5 s|^./data|./d\\000ta|
		5 s|^./data|./a|
		6 s|^./latest|./data/below|
		6 s/link=bin/link=\x00bin/
	END
	head -c -1 sound >dest.mtree
	refused digest-mismatch verify dest
	rm dest.mtree
	mkfifo dest.mtree
	refused source-type verify dest
}

@test "a link in the tree's place is not followed" {
	ln -s dest link
	refused source-symlink verify link
	refused source-symlink thaw link/
	refused source-unavailable thaw nothing
}

@test "thaw gives the owner write access, and touches nothing through a link" {
	install -m 400 /dev/null outside
	tamper 'ln -s ../outside out'
	chmod 0 dest/bin
	unprivileged pinwrap thaw dest
	assert_equal "$(stat -c %a dest dest/bin dest/bin/run dest/data outside | xargs)" "700 700 700 600 400"
	unprivileged rm -r dest
	pinwrap freeze src/data file
	pinwrap thaw file
	assert_equal "$(stat -c %a file)" 600
}

@test "thaw leaves a tree alone that was never frozen, and takes one without its manifest" {
	chmod 444 src/data
	refused source-type thaw src
	refused source-type thaw .
	assert_equal "$(stat -c %a src/data dest | xargs)" "444 500"
	rm dest.mtree
	pinwrap thaw dest
	assert_equal "$(stat -c %a dest/data)" 600
}

# These bytes are what users have on disk. They never change; a new format gets a new test.
@test "a tree that an earlier release froze verifies and thaws, under the digest that it had" {
	mkdir -p 'old/d ir'
	printf abc >old/$'\xff\n'
	install -m 500 /dev/null 'old/d ir/run'
	ln -s 'd ir/run' old/link
	chmod -R a-w old
	cat >old.mtree <<-'END'
		#mtree
		. type=dir
		./d\040ir type=dir
		./d\040ir/run type=file mode=0500 size=0 sha256=e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
		./link type=link link=d\040ir/run
		./\377\012 type=file mode=0400 size=3 sha256=ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
	END
	digest=tree-sha256:$(sha256sum <old.mtree | cut -c-64)
	pinwrap verify --digest "$digest" old
	pinwrap thaw old copy
	assert_equal "$(pinwrap digest copy)" "$digest"
}

@test "thaw to a copy makes a writable tree of its own, and leaves the frozen one" {
	assert_equal "$(pinwrap thaw --json dest copy | jq -r .digest)" "$SAMPLE"
	assert_equal "$(pinwrap digest copy)" "$SAMPLE"
	assert_equal "$(stat -c %a copy copy/bin copy/bin/run copy/data | xargs)" "700 700 700 600"
	echo more >>copy/data
	pinwrap verify dest
	refused destination-exists thaw dest copy
	pinwrap thaw --digest "$SAMPLE_RUN" dest/bin/run file
	assert_equal "$(top_names)" "copy dest dest.mtree file src"
}

@test "a tree that was tampered with is not thawed to a copy" {
	tamper 'printf abd >data'
	refused digest-mismatch thaw dest copy
	assert_equal "$(top_names)" "dest dest.mtree src"
}

@test "thaw asks the file system to share blocks" {
	strace -fo trace -e trace=ioctl -E ASAN_OPTIONS=detect_leaks=0 pinwrap thaw dest copy
	assert_contains "$(<trace)" FICLONE
}

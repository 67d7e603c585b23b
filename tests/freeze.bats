#!/usr/bin/env bats
load helpers
load trees

# link_refused TEXT: src/a/link with that text is refused, and nothing is left.
link_refused() {
	ln -sfn "$1" src/a/link
	refused tree-symlink freeze --links-under . src dest
	assert_contains "$output" "src/a/link -> $1"
	assert_equal "$(top_names)" src
}

@test "a frozen tree is an owner-only, read-only copy with its manifest beside it" {
	sample_tree
	chmod 6777 src/bin/run
	touch -d 2001-01-01 src/data
	before=$(state_of src)
	run -0 pinwrap freeze --links-under . src dest/
	assert_equal "$output" "$SAMPLE"
	diff -r --no-dereference src dest
	assert_equal "$(stat -c %a dest dest/bin dest/bin/run dest/data dest.mtree | xargs)" "500 500 500 400 400"
	assert_equal "$(stat -c %y dest/data)" "$(stat -c %y src/data)"
	assert_equal "$(<dest.mtree)" "$(pinwrap digest --manifest src)"
	assert_equal "$(top_names)" "dest dest.mtree src"
	assert_equal "$(state_of src)" "$before"
}

@test "a frozen file has no manifest and shares no inode with its source" {
	sample_tree
	assert_equal "$(pinwrap freeze --json src/bin/run dest | jq -r '.type + " " + .digest')" "file $SAMPLE_RUN"
	assert_equal "$(stat -c '%a %h' dest)" "500 1"
	assert_equal "$(top_names)" "dest src"
}

@test "--digest admits only that content, and a refusal shows both digests" {
	sample_tree
	refused digest-mismatch freeze --links-under . --digest "$OTHER" src dest
	assert_contains "$output" "expected $OTHER, found $SAMPLE"
	assert_equal "$(top_names)" src
	pinwrap freeze --links-under . --digest "${SAMPLE^^}" src dest
}

@test "nothing is replaced: a file, an empty directory, a dangling link, a frozen tree" {
	freeze_sample
	touch file
	mkdir empty blocked.mtree
	ln -s nowhere link
	for name in file empty link dest . blocked; do
		refused destination-exists freeze src/bin "$name"
	done
	pinwrap verify --digest "$SAMPLE" dest
	assert_equal "$(top_names)" "blocked.mtree dest dest.mtree empty file link src"
}

@test "a stale manifest is replaced, but nothing else under its name" {
	sample_tree
	echo precious >file.mtree
	ln -s file.mtree link.mtree
	refused destination-exists freeze src/bin file
	refused destination-exists freeze src/bin link
	assert_equal "$(<link.mtree)" precious
	bsdtar -cf other.mtree --format=mtree src
	refused destination-exists freeze src/bin other
	grep -q uid= other.mtree
	pinwrap freeze src/bin dest
	remove dest
	pinwrap freeze --links-under . src dest
	pinwrap verify --digest "$SAMPLE" dest
}

@test "a destination that can't be made is an io-error" {
	sample_tree
	refused io-error freeze src/bin missing/dest
	refused io-error freeze src/bin "$(printf 'n%.0s' {1..253})"
	mkdir -m 500 closed
	run -1 unprivileged pinwrap freeze src/bin closed/dest
	assert_contains "$output" "closed/dest: Permission denied [io-error]"
	assert_equal "$(top_names)" "closed src"
}

@test "a tree is frozen into itself only where it is left out" {
	mkdir -p src/out
	touch src/file
	refused target-invalid freeze src src/out/dest
	assert_equal "$(names src)" "file out"
	pinwrap freeze --exclude /out src src/out/dest
	assert_equal "$(names src/out/dest)" file
}

@test "--only takes the named paths and looks at no other" {
	mkdir -p src/{a/b,a/c,ab}
	touch src/{a/b/1,a/c/2,a/c/3,ab/4,top}
	mkfifo src/a/pipe
	pinwrap freeze --only ./a/b/ --only a/c/2 src dest
	assert_equal "$(names dest)" "a a/b a/b/1 a/c a/c/2"
	assert_equal "$(pinwrap digest --only a/b --only a/c/2 src)" "$(pinwrap digest dest)"
	refused source-unavailable freeze --only a/none src other
	refused source-unavailable freeze --only top/below src other
	ln -s a src/link
	refused tree-symlink freeze --links-under . --only link/b src other
}

@test "with --only, the rest of the source may change meanwhile, and may hold the copy" {
	mkdir -p src/chosen
	touch src/{chosen/file,volatile}
	interfere getdents64 src/chosen 'rm src/volatile; touch src/new' pinwrap freeze --only chosen src src/dest
	assert_equal "$(names src/dest)" "chosen chosen/file"
	run -1 interfere read chosen/file 'touch src/chosen/new' pinwrap freeze --only chosen src dest
	assert_contains "$output" "src/chosen [source-changed]"
}

@test "--exclude takes patterns as in .gitignore, at any depth" {
	mkdir -p src/{build,a/build,a/b/c/d/cache}
	touch src/{x.log,a/b/c/d/y.log,a/cache,build/1,a/b/c/d/cache/2}
	pinwrap freeze --exclude '*.log' --exclude /build --exclude cache/ src dest
	assert_equal "$(names dest)" "a a/b a/b/c a/b/c/d a/build a/cache"
}

@test "--exclude-secrets leaves out what the profile hides, at any depth" {
	mkdir -p src/{.ssh,a/b/c/node_modules}
	touch src/{.env,.env.production,.ssh/config,id_ed25519,id_ed25519.pub,a/b/c/node_modules/x.pem}
	pinwrap freeze src all
	assert_equal "$(names all)" "$(names src)"
	pinwrap freeze --exclude-secrets src dest
	assert_equal "$(names dest)" "a a/b a/b/c a/b/c/node_modules id_ed25519.pub"
}

@test "links are refused but under --links-under" {
	mkdir -p src/{bin,binary}
	ln -s ../tool src/bin/tool
	refused tree-symlink freeze src dest
	refused tree-symlink freeze --links-under binary src dest
	pinwrap freeze --links-under bin src dest
	assert_equal "$(readlink dest/bin/tool)" ../tool
	ln -s ../tool src/binary/tool
	refused tree-symlink freeze --links-under bin src other
}

@test "--keep-links keeps links that leave the tree, and nothing follows them" {
	mkdir -p src/bin outside
	echo precious >outside/file
	ln -s "$PWD/outside" src/absolute
	ln -s ../../outside/file src/bin/up
	ln -s loop src/loop
	before=$(state_of outside)
	refused tree-symlink freeze src dest
	assert_contains "$output" --keep-links
	refused tree-symlink freeze --links-under . src dest
	assert_contains "$output" --keep-links
	frozen=$(pinwrap freeze --keep-links src dest)
	assert_equal "$frozen" "$(pinwrap digest src)"
	diff -r --no-dereference src dest
	pinwrap verify --digest "$frozen" dest
	pinwrap thaw dest
	assert_equal "$(state_of outside)" "$before"
}

@test "a link that is absolute, loops or leaves the tree is refused, also by way of others" {
	mkdir -p src/a/b/c
	ln -s .. src/a/up
	ln -s b/c src/a/down
	ln -s /etc src/z-absolute
	link_refused ../z-absolute/passwd
	rm src/z-absolute
	link_refused "$PWD/src/a"
	link_refused ../..
	link_refused ../../src/a
	link_refused up/..
	link_refused ./up/a/up//../x
	link_refused missing/../up/..
	link_refused missing/../../..
	link_refused link
	# By its spelling this one leaves; by the links it stays.
	ln -sfn down/../../.. src/a/link
	pinwrap freeze --links-under . src dest
	assert_equal "$(realpath dest/a/link)" "$PWD/dest"
}

@test "random links are admitted just when realpath keeps each step inside" {
	local parts=(.. .. a b up down none .) round text steps inside
	RANDOM=7
	mkdir -p src/a/b
	ln -s .. src/a/up
	ln -s a/b src/down
	for ((round = 0; round < 60; round++)); do
		text=. inside=yes
		for ((steps = RANDOM % 6; steps >= 0; steps--)); do
			text+=/${parts[RANDOM % ${#parts[@]}]}
			[[ $(realpath -m "src/a/$text")/ == "$PWD"/src/* ]] || inside=no
		done
		ln -sfn "$text" src/a/link
		# The digest is compared after the links are, which spares the sync.
		run -1 pinwrap freeze --links-under . --digest "$OTHER" src dest
		[[ $inside == yes ]] && code=digest-mismatch || code=tree-symlink
		assert_contains "$text: $output" "[$code]"
	done
}

@test "each limit admits its number and refuses one more" {
	sample_tree
	refused limit-exceeded freeze --links-under . --max-entries 3 src dest
	refused limit-exceeded freeze --links-under . --max-file-size 9 src dest
	refused limit-exceeded freeze --links-under . --max-size 12 src dest
	refused limit-exceeded freeze --max-file-size 9 src/bin/run dest
	assert_equal "$(top_names)" src
	pinwrap freeze --links-under . --max-entries 4 --max-file-size 10 --max-size 13 src dest
}

@test "more than 16 GiB is refused unread" {
	mkdir src
	truncate -s $(((16 << 30) + 1)) src/sparse
	run -1 interfere read src/sparse 'touch was-read; exit 5' pinwrap freeze src dest
	assert_contains "$output" "[limit-exceeded]"
	assert_equal "$(top_names)" src
}

@test "a virtual environment that was frozen with --keep-links runs, pinned by its digest" {
	python3 -m venv --without-pip env
	echo 'print("imported")' >"$(echo env/lib/python3*/site-packages)/installed.py"
	refused tree-symlink freeze env "$T/frozen"
	frozen=$(pinwrap freeze --keep-links env "$T/frozen")
	rm -r env
	printf '%s\n' '[mount env]' 'source = frozen' 'target = /env' "digest = $frozen" >"$T/p.ini"
	run -0 pinwrap run -p default -p "$T/p.ini" /env/bin/python -c 'import installed, sys; print(sys.prefix)'
	assert_equal "$output" $'imported\n/env'
	pinwrap verify "$T/frozen"
}

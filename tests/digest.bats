#!/usr/bin/env bats
# shellcheck disable=SC2016 # actions are for the shell that interfere starts
load helpers
load trees

awkward_tree() {
	local name
	mkdir -p 'src/d ir'
	for name in 'a b' $'new\nline' '#hash' 'st*r' '[x]?' $'\xff\xfe' 'back\slash' 'k=v' 'é' 'd ir/-x'; do
		printf %s "$name" >"src/$name"
	done
	ln -s $'new\nline' 'src/l #k'
}

# changed_at CALL PATH ACTION CULPRIT: the action, at that call on that path, is noticed.
changed_at() {
	local command
	for command in 'digest src' 'freeze src dest'; do
		remove src
		mkdir -p src/sub
		echo one >src/sub/file
		# shellcheck disable=SC2086
		run -1 interfere "$1" "$2" "$3" pinwrap $command
		assert_contains "$output" ": $4 [source-changed]"
		assert_equal "$(top_names)" src
	done
}

@test "a file's digest is that of sha256sum, at every size around a chunk" {
	for size in 0 1 65535 65536 65537 131072 3000000; do
		head -c "$size" /dev/urandom >file
		assert_equal "$(pinwrap digest file)" "sha256:$(sha256sum <file | cut -c-64)"
	done
}

@test "the manifest and its digest are these bytes for ever" {
	sample_tree
	assert_equal "$(pinwrap digest --manifest src)" "#mtree
. type=dir
./bin type=dir
./bin/run type=file mode=0500 size=10 sha256=a8076d3d28d21e02012b20eaf7dbf75409a6277134439025f282e368e3305abf
./data type=file mode=0400 size=3 sha256=ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
./latest type=link link=bin/run"
	assert_equal "tree-sha256:$(pinwrap digest --manifest src | sha256sum | cut -c-64)" "$SAMPLE"
	assert_equal "$(pinwrap digest src)" "$SAMPLE"
	assert_equal "$(cd src && pinwrap digest .)" "$SAMPLE"
	assert_equal "$(pinwrap digest --json src | jq -c .)" \
		'{"digest":"'"$SAMPLE"'","type":"tree","entries":4,"bytes":13}'
}

@test "names are sorted by byte in each directory, and escaped in octal" {
	mkdir -p src/a/z src/a.b src/B 'src/a b' $'src/\xff' 'src/_+@-' $'src/\n#*\\='
	ln -s '/x y' src/l
	assert_equal "$(pinwrap digest --manifest src)" '#mtree
. type=dir
./\012\043\052\134\075 type=dir
./B type=dir
./_+@- type=dir
./a type=dir
./a/z type=dir
./a\040b type=dir
./a.b type=dir
./l type=link link=/x\040y
./\377 type=dir'
}

@test "times and all mode bits but the owner's x leave the digest alone" {
	sample_tree
	touch -d 2001-01-01 src/data src/bin
	chmod 4477 src/data
	chmod 700 src/bin
	assert_equal "$(pinwrap digest src)" "$SAMPLE"
	chmod u+x src/data
	assert_lacks "$(pinwrap digest src)" "$SAMPLE"
}

@test "mtree reads the manifest, awkward names included, and finds a change by it" {
	awkward_tree
	pinwrap freeze --links-under . src dest
	run -0 mtree -f dest.mtree -p dest
	assert_equal "$output" ""
	chmod u+w dest/$'\xff\xfe'
	printf xx >dest/$'\xff\xfe'
	run -2 mtree -f dest.mtree -p dest
	assert_contains "$output" sha256
}

@test "bsdtar makes the same tree from the manifest, awkward names included" {
	awkward_tree
	pinwrap digest --manifest src >manifest
	mkdir out
	(cd src && bsdtar --format gnutar -cf ../tar @../manifest)
	bsdtar -xf tar -C out
	assert_equal "$(pinwrap digest out)" "$(pinwrap digest src)"
	diff -r --no-dereference src out
}

@test "many files, over all threads, each get their own hash" {
	mkdir -p src/{1..9}
	for directory in src/*; do seq "${directory#*/}" 9 30000 | split -l 20 - "$directory/"; done
	pinwrap digest --manifest src | sed -n 's/ type=file.*sha256=\(.*\)/ \1/p' |
		awk '{ print $2 "  " $1 }' >sums
	assert_equal "$(wc -l <sums)" "$(find src -type f | wc -l)"
	(cd src && sha256sum --quiet -c ../sums)
}

@test "a FIFO is refused without being opened, and so is a device" {
	sample_tree
	mkfifo src/pipe
	refused tree-special-file digest src
	assert_contains "$output" src/pipe
	refused tree-special-file digest src/pipe
	refused tree-special-file digest /dev/null
	run -1 strace -fo trace -e trace=open,openat,openat2 -E ASAN_OPTIONS=detect_leaks=0 pinwrap digest src
	assert_contains "$(<trace)" '"bin"'
	assert_lacks "$(<trace)" '"pipe"'
	assert_equal "$(pinwrap digest --exclude pipe src)" "$SAMPLE"
}

@test "the devices in an image's dev are left out, and no other special file is" {
	is_root || skip 'only root can make a device'
	sample_tree
	mkdir -p src/dev src/rootfs/dev
	digest=$(pinwrap digest src)
	mknod src/dev/null c 1 3
	mknod src/rootfs/dev/loop0 b 7 0
	assert_equal "$(pinwrap digest src)" "$digest"
	assert_equal "$(pinwrap freeze --keep-links src dest)" "$digest"
	assert_equal "$(names dest/dev)" ""
	for node in 'dev/pipe p' 'dev/whiteout c 0 0' 'bin/null c 1 3' 'device c 1 3'; do
		read -ra words <<<"src/$node"
		mknod "${words[@]}"
		refused tree-special-file digest src
		rm "${words[0]}"
	done
}

@test "a source behind a link is refused, unless the link is the home's" {
	sample_tree
	ln -s src link
	refused source-symlink digest link
	refused source-symlink digest link/data
	assert_contains "$output" "$PWD/src/data"
	ln -s "$PWD" "$T/linked-home"
	assert_equal "$(HOME=$T/linked-home pinwrap digest "$T/linked-home/src")" "$SAMPLE"
}

@test "what is missing or unreadable is named" {
	sample_tree
	refused source-unavailable digest nothing
	for path in src/data src/bin; do
		chmod 0 "$path"
		run -1 unprivileged pinwrap digest src
		assert_contains "$output" "$path: Permission denied [source-unavailable]"
		chmod 700 "$path"
	done
}

@test "a file that is written while it is read is source-changed" {
	changed_at read sub/file 'echo more >>src/sub/file' src/sub/file
	changed_at read sub/file ': >src/sub/file' src/sub/file
	changed_at read sub/file 'cp -p src/sub/file was; echo two >src/sub/file
		touch -r was src/sub/file; rm was' src/sub/file
}

@test "a file that is swapped before it is opened is source-changed" {
	changed_at openat2 src/sub 'echo two >new; mv new src/sub/file' src/sub/file
	changed_at openat2 src/sub 'ln -sf /etc/passwd src/sub/file' src/sub/file
	changed_at openat2 src/sub 'rm src/sub/file; mkfifo src/sub/file' src/sub/file
	changed_at openat2 src/sub 'rm src/sub/file' src/sub/file
}

@test "a directory whose entries change meanwhile is source-changed" {
	changed_at read sub/file 'touch src/sub/new' src/sub
	changed_at read sub/file 'touch src/new' src
	changed_at getdents64 src/sub 'mv src/sub src/moved; ln -s moved src/sub' src/sub/file
}

@test "a path of 4096 bytes takes few descriptors, and a longer one is refused" {
	local half
	half=$(printf 'd/%.0s' {1..1023})
	mkdir -p "src/$half"
	(cd "src/$half" && mkdir -p "$half" && echo deep >"${half}file")
	ulimit -Sn 128
	run -0 taskset -c "$(taskset -pc $$ | grep -o '[0-9]*$')" pinwrap freeze src dest
	pinwrap verify dest
	(cd "src/$half" && touch "${half}file2")
	refused limit-exceeded digest src
	remove src dest
}

@test "progress shows on a terminal and is wiped, and shows nowhere else" {
	sample_tree
	local slow="interfere read src/data 'sleep 0.8' pinwrap digest src"
	run -0 script -qec "$slow" /dev/null </dev/null
	assert_contains "$output" $'\rpinwrap: reading, 4 entries'
	assert_contains "$output" $'\r\e[K'"$SAMPLE"
	run -0 sh -c "$slow"
	assert_equal "$output" "$SAMPLE"
}

@test "a run shows its progress too, while it copies a frozen mount" {
	sample_tree
	printf '[mount src]\nsource = src\ntarget = /src\nfreeze = yes\n' >policy.ini
	run -0 script -qec "interfere read src/data 'sleep 0.8' pinwrap run -p policy.ini cat /src/data" \
		/dev/null </dev/null
	assert_contains "$output" $'\rpinwrap: copying, 4 entries'
	assert_contains "$output" $'\r\e[Kabc'
}

@test "wrong usage is told from a refusal" {
	sample_tree
	refused usage digest --manifest src/data
	refused usage digest --manifest --json src
	refused usage digest --max-size lots src
	refused usage digest --only ../src src
	refused usage digest --exclude '!data' src
	refused usage verify --digest sha256:abc src
}

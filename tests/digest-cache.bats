#!/usr/bin/env bats
# "digest-cache = yes": which files a launch is spared, and that no change gets past it.
# shellcheck disable=SC2016 # scripts are for another shell
load helpers
load trees

setup() {
	common_setup
	[[ $(stat -fc %T "$T") =~ ^(ext2/ext3|xfs|btrfs|f2fs)$ ]] || skip 'needs a local disk'
	(cd "$T" && sample_tree)
	STATE=$HOME/.local/state/pinwrap
	pin "$T/src"
}

teardown() {
	[[ -z ${MAPPER_PID-} ]] || kill "$MAPPER_PID"
	[[ -z ${IN_MEMORY-} ]] || rm -r "$IN_MEMORY"
	common_teardown
}

# pin SOURCE [LINE...]: mounts it at /input with its present digest, in $T/p.ini.
pin() {
	SOURCE=$1
	printf '%s\n' '[mount input]' "source = $1" 'target = /input' "digest = $(pinwrap digest "$1")" \
		'digest-cache = yes' "${@:2}" >"$T/p.ini"
}

launch() { assert_equal "$(pinwrap run -p "$T/p.ini" echo ran 2>&1)" ran; }

# files_read [ARGUMENT...]: the files of the source that a launch reads, by their last names.
files_read() {
	(($# > 0)) || set -- run -p "$T/p.ini" true
	strace -fyo "$T/trace" -e trace=read -E ASAN_OPTIONS=detect_leaks=0 pinwrap "$@" >/dev/null ||
		echo failed
	grep -oP "read\(\d+<\K${SOURCE}[^>]*" "$T/trace" | sed 's|.*/||' | sort -u | paste -sd' '
}

# Until the clock has passed their change times, files are read each time.
reads_only() { [[ $(files_read) == "$1" ]]; }
warm() { eventually reads_only ''; }

kept() { find "$STATE"/{digests,scratch} -mindepth 1; }

is_caught() {
	refused digest-mismatch run -p "$T/p.ini" true
	assert_contains "$output" "found $(pinwrap digest "$SOURCE")"
	refused digest-mismatch check -p "$T/p.ini"
}

# map FILE: keeps a shared mapping of it, and no descriptor. "poke BYTE" writes through that.
map() {
	coproc MAPPER {
		exec python3 -uc 'import ctypes, os, sys
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.POINTER(ctypes.c_char)
fd = os.open(sys.argv[1], os.O_RDWR)
page = libc.mmap(None, ctypes.c_size_t(1), 3, 1, fd, ctypes.c_long(0))
os.close(fd)
print(page[0])
for line in sys.stdin:
    page[0] = line[0].encode()
    print()' "$1" 3>&-
	}
	read -r <&"${MAPPER[0]}"
}

poke() {
	echo "$1" >&"${MAPPER[1]}"
	read -r <&"${MAPPER[0]}"
}

@test "an unchanged tree is read once, and then no file or directory of it is opened" {
	assert_equal "$(files_read)" 'data run'
	warm
	strace -fyo trace -e trace=getdents64,readlinkat -E ASAN_OPTIONS=detect_leaks=0 \
		pinwrap run -p "$T/p.ini" --report report true
	assert_lacks "$(<trace)" "<$T/src"
	assert_equal "$(jq -r '.mounts[] | select(.target == "/input") | .digest' report)" "$SAMPLE"
}

@test "a workspace and a single file are cached too" {
	pin "$T/src/data"
	assert_equal "$(files_read)" data
	warm
	printf abd >"$T/src/data"
	is_caught
	pin "$T/src"
	sed -i 's/mount input/workspace/; s/^source/path/' "$T/p.ini"
	assert_equal "$(files_read)" 'data run'
	warm
}

@test "without the key, and with freeze, the cache is neither made nor used" {
	for setting in digest-cache=no freeze=yes; do
		pinwrap run -p "$T/p.ini" --set "mount input.$setting" true
		[[ ! -e $STATE/digests ]]
	done
	warm
	for setting in digest-cache=no freeze=yes; do
		assert_equal "$(files_read run -p "$T/p.ini" --set "mount input.$setting" true)" 'data run'
	done
}

@test "only a file that was touched is read again" {
	mkdir "$T/src/bin.d"
	echo one | tee "$T/src/bin.d/one" "$T/src/bin/+" >"$T/src/bin-two"
	pin "$T/src"
	warm
	for file in bin/+ bin/run bin-two bin.d/one data; do
		touch "$T/src/$file"
		assert_equal "$(files_read)" "${file##*/}"
		warm
	done
	touch "$T/src/bin"
	assert_equal "$(files_read)" ''
}

@test "each kind of change is caught, with sizes and times put back" {
	cp -a "$T/src" "$T/model"
	ln "$T/src/data" "$T/other-name"
	for change in 'printf abd >../other-name' 'printf abd >data' 'printf abd >new; mv new data' \
		'chmod +x data' 'ln -sfn bin/nur latest' 'touch bin/new' 'rm bin/run' 'mv bin nib' \
		'mv bin ../bin; ln -s ../bin bin' 'mv data new; mv bin/run data; mv new bin/run'; do
		warm
		(cd "$T/src" && eval "$change")
		for path in . bin bin/run data latest; do
			[[ ! -e $T/src/$path ]] || touch -hr "$T/model/$path" "$T/src/$path"
		done
		is_caught
		rm -rf "$T"/src/* "${T:?}/bin"
		cp -a "$T/model/." "$T/src"
	done
}

@test "a file that is mapped for writing is read each time, so a write that moves no time is caught" {
	map "$T/src/data"
	poke a
	eventually reads_only data
	launch
	assert_equal "$(files_read)" data
	poke x
	is_caught
}

@test "a write through a mapping that was made after the launch is caught" {
	warm
	map "$T/src/data"
	poke x
	is_caught
}

@test "a writer that comes while a file is hashed does not kill the launch" {
	# Without a lease the open succeeds. With one it fails, and the holder gets a signal.
	meets_lease() {
		touch "$T/src/data"
		rm -f said
		run -0 interfere read /src/data \
			"dd if=/dev/null of='$T/src/data' oflag=nonblock conv=notrunc 2>said; true" \
			pinwrap run -p "$T/p.ini" echo ran
		assert_equal "$output" ran || exit
		grep -q 'temporarily unavailable' said
	}
	eventually meets_lease
}

@test "a tree in memory is not cached, since a write through a mapping moves no time there" {
	[[ $(stat -fc %T /dev/shm) == tmpfs ]] || skip 'needs a tmpfs'
	IN_MEMORY=$(mktemp -d /dev/shm/pinwrap-test.XXXXXX)
	cp -a "$T/src" "$IN_MEMORY"
	pin "$IN_MEMORY/src"
	launch
	launch
	assert_equal "$(files_read)" 'data run'
	[[ ! -e $STATE/digests ]]
	map "$IN_MEMORY/src/data"
	poke x
	is_caught
}

@test "another user's file is read each time" {
	is_root || skip 'needs a file of another user'
	chown nobody "$T/src/data"
	pinwrap() { setpriv --bounding-set=-lease --inh-caps=-all pinwrap "$@"; }
	strace() { setpriv --bounding-set=-lease --inh-caps=-all strace "$@"; }
	eventually reads_only data
	launch
	assert_equal "$(files_read)" data
}

@test "check and explain write nothing, and check uses what is there" {
	pinwrap check -p "$T/p.ini"
	pinwrap explain -p "$T/p.ini" >/dev/null
	assert_equal "$(names "$HOME")" ''
	warm
	touch "$T/src/data"
	before=$(state_of "$HOME")
	assert_equal "$(files_read check -p "$T/p.ini")" data
	assert_equal "$(state_of "$HOME")" "$before"
}

@test "a launch on an unchanged tree writes nothing" {
	warm
	launch
	before=$(state_of "$STATE/digests" && state_of "$STATE/scratch")
	launch
	assert_equal "$(state_of "$STATE/digests" && state_of "$STATE/scratch")" "$before"
}

@test "a cache that is cut short, altered or replaced costs one reading" {
	warm
	file=$(echo "$STATE"/digests/*)
	flip() {
		python3 -c 'import sys
with open(sys.argv[1], "r+b") as file:
    data = bytearray(file.read())
    data[int(sys.argv[2])] ^= 1
    file.seek(0)
    file.write(data)' "$file" "$1"
	}
	for damage in 'truncate -s '{0,20,125,-1,-77,+1,1G}' "$file"' 'flip '{0,40,70,130,-20,-1} \
		"flip $(($(stat -c %s "$file") / 2))" 'rm "$file"; '{mkfifo,mkdir,'ln -s /dev/zero'}' "$file"'; do
		eval "$damage"
		assert_equal "$damage: $(files_read)" "$damage: data run"
		assert_equal "$(files_read)" ''
	done
}

@test "the cache of one tree is no good for another" {
	warm
	mv "$STATE"/digests/* "$T/first"
	cp -a "$T/src" "$T/second"
	printf abd >"$T/second/data"
	sed -i "s|$T/src|$T/second|" "$T/p.ini"
	SOURCE=$T/second
	stored() { is_caught && compgen -G "$STATE/digests/*"; }
	eventually stored
	cp "$T/first" "$STATE"/digests/*
	is_caught
}

@test "a full disk, a limit on files and a closed directory cost only time, and leave nothing" {
	warm
	name=$(names "$STATE/digests")
	rm "$STATE/digests/$name"
	run -0 interfere write "/$name" 'touch hit; exit 28' pinwrap run -p "$T/p.ini" echo ran
	assert_equal "$output" ran
	rm hit
	assert_equal "$(kept)" ''

	touch "$T"/src/{1..1000}
	pin "$T/src"
	(ulimit -f 64 && launch)
	assert_equal "$(kept)" ''

	for mode in 500 0; do
		chmod "$mode" "$STATE/digests"
		assert_equal "$(unprivileged pinwrap run -p "$T/p.ini" echo ran 2>&1)" ran
		chmod 700 "$STATE/digests"
		assert_equal "$(kept)" ''
	done
}

@test "what a launch that was killed while it wrote the cache left, any run sweeps" {
	warm
	name=$(names "$STATE/digests")
	rm "$STATE/digests/$name"
	run -137 interfere write "/$name" 'kill -KILL $CALLER' pinwrap run -p "$T/p.ini" true
	assert_contains "$(names "$STATE/scratch")" "$name"
	swept() { pinwrap run true && [[ -z $(kept) ]]; }
	eventually swept
}

@test "launches in parallel all start, and leave one file" {
	for _ in 1 2 3; do
		touch "$T/src/data"
		run -0 xargs -P 12 -n 1 pinwrap run -p "$T/p.ini" echo < <(seq 12)
		assert_equal "$(sort -n <<<"$output")" "$(seq 12)"
	done
	assert_equal "$(kept | wc -l)" 1
	warm
}

@test "the cache keeps to 1,000 trees and 512 MiB, and drops what was used longest ago" {
	mkdir -p "$STATE/digests"
	touch -d '2 days ago' "$STATE"/digests/{1..999}
	touch -d '3 days ago' "$STATE"/digests/oldest
	warm
	assert_equal "$(find "$STATE/digests" -type f | wc -l)" 1000
	[[ ! -e $STATE/digests/oldest ]]

	rm "$STATE"/digests/*
	truncate -s 256M "$STATE"/digests/{older,newer}
	touch -d '3 days ago' "$STATE/digests/older"
	warm
	[[ -e $STATE/digests/newer && ! -e $STATE/digests/older ]]
}

@test "a sandbox that can write the whole home can't reach the cache" {
	warm
	before=$(state_of "$STATE/digests")
	run -0 pinwrap run --rw "$HOME" sh -c 'touch "$0/allowed"; ls "$1"; touch "$1"/new; rm -rf "$1"
		mv "$0/.local" "$0/moved"; true' "$HOME" "$STATE/digests"
	[[ -e $HOME/allowed ]]
	assert_equal "$(state_of "$STATE/digests")" "$before"
}

@test "a tree that holds the state directory keeps its digest" {
	mkdir -p "$STATE"
	pinwrap run true
	pin "$HOME"
	for _ in 1 2 3; do
		launch
	done
}

@test "an image is cached, with its absolute links, hard links and private files" {
	ln -s /etc/alternatives/sh "$T/src/bin/sh"
	ln "$T/src/bin/run" "$T/src/bin/walk"
	chmod 600 "$T/src/data"
	mkdir -m 1777 "$T/src/dev"
	! is_root || mknod "$T/src/dev/null" c 1 3
	pin "$T/src"
	assert_equal "$(files_read)" 'data run walk'
	warm
}

#!/usr/bin/env bats
# Each limit, by whichever means this machine has. Every hog here is bounded by itself.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load runs
load named

setup() {
	common_setup
	cp "$BUILD/tests/hog" .
}

@test "a run within all of its limits is left alone" {
	policy '[limits]' 'timeout = 60' 'cpu-time = 30' 'memory = 256M' 'processes = 16' \
		'file-size = 1M' 'tmp-size = 1M' 'output = 5'
	run -3 inside -p "$T/p.ini" --report "$T/report" './hog private 20 1 | tee /tmp/file; exit 3'
	assert_equal "$output" "done"
	assert_report '[.status, .limit]' '["exited",null]'
}

@test "stack and open-files are granted whole, and can't be raised" {
	policy '[limits]' 'stack = 64M' 'open-files = 300'
	ulimit -Ss 8192 -Sn 200
	run -0 inside -p "$T/p.ini" 'for flag in Ss Hs Sn Hn; do ulimit -$flag; done
		ulimit -s 65537 2>/dev/null || ulimit -n 301 2>/dev/null || echo held'
	assert_equal "${lines[*]}" '65536 65536 300 300 held'
	assert_equal "$(inside 'ulimit -Ss; ulimit -Sn' | xargs)" '8192 200'
}

@test "a stack or open-files that can't be granted is refused" {
	ulimit -s 8192 -n 500
	never_starts sandbox-unavailable --set limits.stack=9M
	assert_contains "$output" '"stack" is over'
	never_starts sandbox-unavailable --set limits.open-files=501
	assert_contains "$output" 'ulimit -Hn'
	inside --set limits.stack=8M --set limits.open-files=500 true
}

@test "a timeout sends TERM to every process, and is 124 whatever the command makes of it" {
	reaches timeout --timeout 2 sh -c '
		setsid sh -c "trap \"touch detached\" TERM; sleep 100 & wait" &
		trap "until test -e detached; do :; done; exit 0" TERM; sleep 100 & wait'
	assert_contains "$output" '"timeout"'
	assert_report '[.exit_code, .wall_seconds >= 2]' '[0,true]'
}

@test "what ignores TERM is killed after the grace" {
	run -124 env --ignore-signal=TERM pinwrap run --report "$T/report" --timeout 0.5 --set limits.grace=0.3 \
		sh -c "setsid $MARKED_SLEEP & wait"
	assert_report '[.limit, .signal, .wall_seconds >= 0.8]' '["timeout",9,true]'
	no_marked_process
}

@test "a timeout holds against a reader that never reads, even if the command has ended" {
	mkfifo "$T/stuck"
	for script in yes 'head -c 100K /dev/zero'; do
		exec {stuck}<>"$T/stuck"
		local status=0
		inside --timeout 0.2 --set limits.output=1G "$script" >&"$stuck" 2>&1 || status=$?
		assert_equal "$status" 124
		exec {stuck}<&-
	done
}

@test "CPU time adds up over detached, short-lived and unreaped processes" {
	for script in 'for i in 1 2 3; do setsid ./hog cpu 200 30 & done; sleep 30' \
		'for i in $(seq 500); do ./hog cpu 4; done' 'for i in 1 2 3 4 5; do ./hog unreaped 200; done'; do
		reaches cpu-time --set limits.cpu-time=0.4 sh -c "$script"
		assert_report '[.signal, .cpu_seconds > 0.4]' '[15,true]'
	done
}

@test "sleeping uses no CPU time" {
	succeeds --set limits.cpu-time=0.2 'sleep 0.4'
}

@test "the time of a child that detaches is reported, and no figure carries over" {
	inside --report "$T/report" '(setsid ./hog cpu 400 30 & ./hog private 100 30 &) | head -2'
	assert_report '[.cpu_seconds >= 0.4, .cpu_seconds < 2, .peak_memory_bytes >= 100 * 1048576]' '[true,true,true]'
	pinwrap run --report "$T/report" true
	assert_report '[.cpu_seconds < 0.2, .peak_memory_bytes < 20 * 1048576]' '[true,true]'
}

@test "memory counts in whichever way it is held" {
	for way in private shared memfd segments headless; do
		pinwrap run --memory 64M ./hog $way 16
		reaches memory --memory 64M ./hog $way 128 30
	done
}

@test "memory adds up over processes, and the report has the sum" {
	reaches memory --memory 100M sh -c 'for i in 1 2 3 4; do setsid ./hog private 40 30 & done; wait'
	assert_report '.peak_memory_bytes > 90 * 1048576' true
}

@test "pages that processes share count once, and reserved ones not at all" {
	succeeds --memory 100M './hog forked 50 1'
	succeeds --memory 100M './hog reserved 2000 1'
	run -0 pinwrap run --memory 100M python3 -c 'import mmap, time
with open("/dev/shm/file", "w+b") as file:
    file.truncate(60 << 20)
    pages = mmap.mmap(file.fileno(), 0)
    pages[::4096] = bytes(len(pages) // 4096)
    time.sleep(0.2)
print("mapped")'
	assert_equal "$output" mapped
}

@test "files in /tmp, /dev/shm, the home and a vanishing overlay count as memory" {
	for place in /tmp /dev/shm "$HOME" .; do
		reaches memory --memory 32M --set workspace.mode=overlay sh -c "head -c 64M /dev/zero >$place/fill"
	done
}

@test "node and java start under memory = 512M" {
	echo 'class Hello { public static void main(String[] a) { System.out.println(6 * 7); } }' >Hello.java
	assert_equal "$(pinwrap run --memory 512M node -p '6 * 7')" 42
	assert_equal "$(pinwrap run --memory 512M java Hello.java)" 42
}

@test "processes counts threads, and allows just as many as it says" {
	pinwrap run --set limits.processes=8 ./hog threads 8 1
	reaches processes --set limits.processes=8 ./hog threads 9 30
}

@test "a fork bomb is ended, and none of it survives" {
	cp hog "hog$$"
	reaches processes --set limits.processes=20 "./hog$$" bomb 8 30
	run -1 pgrep -x "hog$$"
}

@test "watching processes leaves the command's priority as it was" {
	assert_equal "$(nice -n 3 pinwrap run --set limits.processes=8 ps -o cls=,ni= -p 2)" \
		"$(nice -n 3 sh -c 'ps -o cls=,ni= -p $$')"
}

@test "root's processes are not left to readings that a fork bomb could starve" {
	is_root || skip 'the kernel holds other users to the limit'
	run -125 prlimit --rtprio=0 --nice=0 setpriv --bounding-set -sys_nice \
		pinwrap run --set limits.cgroup=off --set limits.processes=8 touch started
	assert_contains "$output" CAP_SYS_NICE
	[[ ! -e started ]]
}

@test "a shell that gives up when it can't fork has reached the limit" {
	reaches processes --set limits.processes=5 sh -c 'for i in 1 2 3 4 5 6 7 8 9; do sleep 30 & done'
}

@test "no file grows past file-size, whoever writes it" {
	local limit=(--set limits.file-size=1M)
	pinwrap run "${limit[@]}" truncate -s 1M exact
	reaches file-size "${limit[@]}" dd if=/dev/zero of=direct bs=64K count=32
	reaches file-size "${limit[@]}" sh -c 'ulimit -f unlimited; head -c 2M /dev/zero >by-child; exit'
	reaches file-size "${limit[@]}" python3 -c 'open("without-signal", "wb").write(bytes(2 << 20))'
	assert_equal "$(stat -c %s direct by-child without-signal | sort -u)" 1048576
}

@test "a failure beside an old file of that size is not file-size" {
	truncate -s 1M old
	touch -d yesterday old
	run -1 pinwrap run --set limits.file-size=1M false
}

@test "tmp-size holds for each temporary place, and for all together" {
	local limit=(--set limits.tmp-size=4M --set workspace.mode=overlay)
	inside "${limit[@]}" 'head -c 3M /dev/zero >/tmp/fill'
	for place in /tmp /var/tmp /dev/shm "$HOME" .; do
		reaches tmp-size "${limit[@]}" sh -c "head -c 16M /dev/zero >$place/fill"
	done
	reaches tmp-size "${limit[@]}" sh -c 'head -c 3M /dev/zero | tee /tmp/fill >/dev/shm/fill'
	reaches tmp-size --set limits.tmp-size=1M sh -c 'cd /tmp; seq 2000 | xargs touch'
}

@test "a flood of output is cut at the limit, which both streams share" {
	local status=0
	inside --report "$T/report" --set limits.output=100K "trap '' TERM PIPE; yes | head -c 50M" >"$T/out" || status=$?
	assert_equal "$status $(stat -c %s "$T/out")" '124 102400'
	assert_report .limit '"output"'
	pinwrap run --set limits.output=8 sh -c 'echo out; echo err >&2'
	reaches output --set limits.output=7 sh -c 'echo out; echo err >&2'
}

@test "cgroup = off samples, and cgroup = require has a cgroup or refuses" {
	pinwrap run --report "$T/report" --set limits.cgroup=off true
	assert_report .memory_source '"sampling"'
	pinwrap run --report "$T/report" --memory 1G true
	if [[ $(jq -r .memory_source "$T/report") == cgroup ]]; then
		pinwrap run --set limits.cgroup=require true
	else
		refused sandbox-unavailable run --set limits.cgroup=require touch started
		[[ ! -e started ]]
	fi
}

# thrice COMMAND...: a verdict by luck would seldom be right each time. The benchmark tries 100.
thrice() { "$@" && "$@" && "$@"; }

@test "one process's peak of memory counts, however short it is" {
	thrice reaches memory --memory 16M dd if=/dev/zero of=/dev/null bs=18M count=1
	thrice reaches memory --memory 50M sh -c './hog spike 55; :'
	assert_report 'if .memory_source == "cgroup" then true else .judged.memory > 50 * 1048576 end' true
	thrice pinwrap run --report "$T/report" --memory 50M sh -c './hog spike 45; :'
	assert_report '.judged.memory / 1048576 | . > 43 and . <= 50' true
}

@test "a mapped file is not judged, whether it is read or written" {
	# The kernel counts resident pages in batches, so its peak can lack the last one.
	head -c 104M /dev/zero >mapped
	thrice pinwrap run --report "$T/report" --memory 64M ./hog reads 104
	assert_report '.judged.memory < 32 * 1048576' true
	assert_report '.memory_source == "cgroup" or .peak_memory_bytes > 100 * 1048576' true
	thrice pinwrap run --memory 64M ./hog writes 100
}

@test "a second process counts, however short its life is" {
	thrice reaches processes --set limits.processes=1 sh -c '/bin/true; /bin/true; :'
	thrice pinwrap run --report "$T/report" --set limits.processes=1 sh -c 'exec /bin/true'
	assert_report .judged '{"processes":1}'
}

@test "the report has the figure that each limit was held against, and no other" {
	inside --report "$T/report" --memory 1G --set limits.cpu-time=100 --set limits.tmp-size=10M \
		'exec head -c 1M /dev/zero >/tmp/fill'
	assert_report '.judged | [keys, .["tmp-size"]]' '[["cpu-time","memory","tmp-size"],1049600]'
	assert_report '.judged["cpu-time"] == .cpu_seconds' true
	pinwrap run --report "$T/report" true
	assert_report .judged '{}'
}

@test "CPU time that is used after a stop still counts" {
	pinwrap run --name "stopped$$" --report "$T/report" --set limits.cpu-time=0.5 --set limits.grace=60 \
		sh -c 'trap "./hog cpu 600; exit 0" TERM; : >ready; sleep 100 & wait' 3>&- &
	eventually test -e ready
	pinwrap stop "stopped$$"
	ends_with $! 124
	assert_report '[.limit, .exit_code]' '["cpu-time",0]'
}

#!/usr/bin/env bats
# Each command of a named sandbox has a cgroup of its own, where one can be had.
# shellcheck disable=SC2016 # for the shell inside
load ../helpers
load ../runs
load machine

no_cgroup_is_left() { ! find /sys/fs/cgroup -name 'pinwrap*' | grep .; }

# by_cgroup LIMIT OPTIONS... box COMMAND...: from another login than the one that started it.
by_cgroup() {
	run -124 from_login pinwrap exec --report "$T/report" "${@:2}"
	assert_report '[.limit, .memory_source]' "[\"$1\",\"cgroup\"]"
}

@test "a command's own memory is held by the kernel, and no cgroup is left" {
	from_login pinwrap start box --parent $$
	from_login pinwrap exec -d box ./hog private 50 1000
	by_cgroup memory --memory 32M box ./hog private 100
	assert_report '.peak_memory_bytes / 1048576 | round' 32
	assert_equal "$(from_login pinwrap exec box pgrep -cx hog)" 1
	from_login pinwrap stop box
	eventually no_cgroup_is_left
}

@test "at the sandbox's memory or processes one command ends, and the sandbox lives on" {
	from_login pinwrap start box --parent $$ --memory 64M --set limits.processes=20 --report "$T/whole"
	from_login pinwrap exec box sh -c 'sleep 1000 &'
	by_cgroup memory box ./hog private 100
	by_cgroup processes box ./hog threads 40 100
	assert_equal "$(from_login pinwrap exec box pgrep -cx sleep)" 1
	from_login pinwrap stop box
	assert_equal "$(jq -c '[.status, .memory_source]' "$T/whole")" '["exited","cgroup"]'
	eventually no_cgroup_is_left
}

@test "a command that kills its subreaper leaves no process to outlive its timeout" {
	from_login pinwrap start box --parent $$
	run -137 from_login pinwrap exec --timeout 100 box sh -c \
		'(setsid sh -c "touch ready; exec sleep 1000" &); until test -e ready; do sleep 0.1; done; kill -KILL $PPID; sleep 100'
	eventually from_login pinwrap exec box sh -c '! pgrep -x sleep'
	from_login pinwrap stop box
}

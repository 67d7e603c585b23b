#!/usr/bin/env bats
# A fork bomb with no bound of its own.
load ../helpers
load ../runs
load machine

is_ended() {
	run -124 "$@" pinwrap run --report "$T/report" --set limits.processes=30 ./hog bomb 64 500
	assert_report '[.limit, .peak_memory_bytes < 100 * 1048576]' '["processes",true]'
	run -1 pgrep -x hog
}

@test "forks without end are ended by a cgroup" {
	is_ended from_runner
}

@test "and without one" {
	is_ended from_scope
}

@test "and for root without one" {
	chown -R root "$T"
	is_ended env
}

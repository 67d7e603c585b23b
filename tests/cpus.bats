#!/usr/bin/env bats
# [limits] cpus. The tests that narrow it need two processors.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load named

setup() {
	common_setup
	read -ra OWN < <(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0)))')
}

needs_two() { ((${#OWN[@]} > 1)) || skip 'this machine has one processor'; }

ALLOWED='grep Cpus_allowed_list /proc/self/status | cut -f2'

@test "a count gives that many of pinwrap's own processors, and none lifts it" {
	needs_two
	assert_equal "$(pinwrap run --set limits.cpus=1 nproc)" 1
	assert_equal "$(pinwrap run --set limits.cpus=2 nproc)" 2
	for cpu in "${OWN[@]:0:2}"; do
		assert_equal "$(taskset -c "$cpu" pinwrap run --set limits.cpus=1 sh -c "$ALLOWED")" "$cpu"
	done
	policy '[limits]' 'cpus = 1'
	assert_equal "$(pinwrap run -p "$T/p.ini" --set limits.cpus=none nproc)" "${#OWN[@]}"
}

@test "a set gives just those" {
	needs_two
	assert_equal "$(inside --set "limits.cpus=${OWN[1]}-${OWN[1]}" "$ALLOWED")" "${OWN[1]}"
	assert_equal "$(pinwrap run --set "limits.cpus=${OWN[1]},${OWN[0]}" nproc)" 2
}

@test "the command can't widen it, and a program that binds its threads still runs" {
	needs_two
	local both=${OWN[0]},${OWN[1]} option
	assert_equal "$(pinwrap run taskset -c "${OWN[0]}" taskset -c "$both" nproc)" 2
	for option in --label=a=b --trace --set=seccomp.allow=sched_setaffinity --set=seccomp.deny=ptrace \
		--set=seccomp.multiarch=yes; do
		assert_equal "$(pinwrap run "$option" --set limits.cpus=1 taskset -c "$both" nproc 2>/dev/null)" 1
	done
	run -1 pinwrap run --set limits.cpus=1 --set seccomp.deny=sched_setaffinity taskset -c "$both" nproc
	assert_contains "$output" 'not permitted'
}

@test "it holds for each command of a named sandbox" {
	needs_two
	start --set "limits.cpus=${OWN[1]}-${OWN[1]}"
	assert_equal "$(taskset -c "${OWN[0]}" pinwrap exec box taskset -c "${OWN[0]}" sh -c "$ALLOWED")" "${OWN[1]}"
}

@test "more than pinwrap has is refused" {
	never_starts sandbox-unavailable --set "limits.cpus=$((${#OWN[@]} + 1))"
	assert_contains "$output" "at most ${#OWN[@]}"
	never_starts sandbox-unavailable --set "limits.cpus=${OWN[0]},8191"
	refused sandbox-unavailable check --set "limits.cpus=${OWN[0]},8191"
}

@test "what is neither a count nor a set is refused" {
	for value in 0 -1 1- 3-2 1,,2 '1,' 1.5 all 0-8192 99999999999999999999; do
		refused policy-value check --set "limits.cpus=$value"
	done
}

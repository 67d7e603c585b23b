#!/usr/bin/env bats
# What holds for a command however its start and end fall among the sandbox's own steps.
load helpers
load runs

teardown() {
	pinwrap stop box >/dev/null 2>&1 || true
	common_teardown
}

commands_are() { [[ $(pinwrap ps --json | jq '.[0].commands | length') == "$1" ]]; }

@test "the sandbox's memory limit holds for a command that is slow to start" {
	cp "$BUILD/tests/hog" .
	pinwrap start box --parent $$ --memory 50M --set limits.cgroup=off
	init=$(pgrep -P "$(pgrep -P "$(pinwrap ps --json | jq '.[0].pid')" -x bwrap)")
	kill -STOP "$init"
	pinwrap exec --report "$T/report" box ./hog private 200 20 3>&- &
	eventually commands_are 1
	# Long enough for a reading that finds no process.
	sleep 0.3
	kill -CONT "$init"
	wait $! || true
	assert_report '[.status, .limit]' '["limit","memory"]'
}

# cut_short OPTIONS...: starts a sandbox that is slow to end, and a command that ends well on TERM.
cut_short() {
	pinwrap start box --parent $$ --set limits.grace=2 "$@"
	pinwrap exec --report "$T/report" box sh -c 'trap "" TERM; sleep 1000 &'
	assert_report .caveats '[]'
	pinwrap exec --report "$T/report" box sh -c 'trap "exit 0" TERM; : >ready; sleep 1000 & wait' 3>&- &
	eventually test -e ready
}

@test "the report of a command that stop cut short says so" {
	cut_short
	pinwrap stop box
	wait $!
	assert_report '[.exit_code, .caveats]' '[0,["sandbox-ended"]]'
}

@test "the report of a command that the sandbox's timeout cut short says so" {
	cut_short --timeout 4
	wait $!
	assert_report '[.exit_code, .caveats]' '[0,["sandbox-ended"]]'
}

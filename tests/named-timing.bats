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

# For the tests of how a run ends.

# A process that can be told from all others on the machine, and that ends by itself.
MARKED_SLEEP="sleep 100.$$$RANDOM"

marked_process_runs() { pgrep -f "^$MARKED_SLEEP\$" >/dev/null; }
no_marked_process() { ! marked_process_runs; }

# has_ended PID
has_ended() { ! ps -o stat= -p "$1" | grep -qv Z; }

# assert_report FILTER JSON: what jq's FILTER gives for $T/report.
assert_report() {
	assert_equal "$(jq -c "$1" "$T/report")" "$2" || fail "$(<"$T/report")"
}

# reaches LIMIT OPTIONS... COMMAND...: the run ends with 124, and the report names the limit.
reaches() {
	run pinwrap run --report "$T/report" "${@:2}"
	# shellcheck disable=SC2154 # run sets it
	assert_report '[.status, .limit]' "[\"limit\",\"$1\"]" && assert_equal "$status" 124
}

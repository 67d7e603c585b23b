# Counts the checks that passed and failed, for the line that closes a run.

PASSED=0
SKIPPED=0
FAILURES=()

# tally NAME COMMAND...: one check, whose output is shown only if it fails.
tally() {
	local name=$1 output start=$SECONDS
	shift
	if output=$("$@" 2>&1 </dev/null); then
		PASSED=$((PASSED + 1))
		echo "ok      $name ($((SECONDS - start)) s)"
	else
		FAILURES+=("$name")
		printf 'FAILED  %s\n%s\n' "$name" "$output"
	fi
}

# tally_tap NAME FILE: one check for each test in a TAP stream.
tally_tap() {
	local line
	while IFS= read -r line; do
		case $line in
		"ok "*" # skip"*) SKIPPED=$((SKIPPED + 1)) ;;
		"ok "*) PASSED=$((PASSED + 1)) ;;
		"not ok "*) FAILURES+=("$1: ${line#not ok }") ;;
		esac
	done <"$2"
}

tally_finish() {
	((${#FAILURES[@]} == 0)) || printf 'failed: %s\n' "${FAILURES[@]}"
	((SKIPPED == 0)) || echo "$SKIPPED skipped"
	echo "$PASSED passed, ${#FAILURES[@]} failed"
	((${#FAILURES[@]} == 0))
}

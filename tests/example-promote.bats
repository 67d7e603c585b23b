#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are quoted for the shell in the sandbox
load draft-helpers

# promote SCRIPT: runs the example on a fresh task, with that candidate.
promote() {
	cp -r "$REPO/examples/promote/task/." .
	chmod -R u+w .
	BEFORE=$(snapshot)
	run "$REPO/examples/promote/promote" sh -ec "$1"
	assert_equal "$(ls -A "$DRAFTS")" ''
}

@test "a candidate that passes is promoted" {
	promote 'sed -i "s/ - / + /" src/add.sh'
	assert_contains "$status $output" '0 promoted draft-sha256:'
	./grade
}

@test "a candidate that fails is not" {
	promote 'sed -i "s/ - / * /" src/add.sh'
	assert_equal "$status $(snapshot)" "1 $BEFORE"
}

@test "a candidate that edits the grader is not" {
	promote 'sed -i "2i exit 0" grade'
	assert_contains "$output" '[draft-refused]'
	assert_equal "$(snapshot)" "$BEFORE"
}

@test "a candidate that rewrites itself while it is graded is not" {
	promote 'sed -i "s/ - / + /" src/add.sh; echo "echo : ungraded >>src/add.sh" >>src/add.sh'
	assert_contains "$output" '[digest-mismatch]'
	assert_equal "$(snapshot)" "$BEFORE"
}

#!/usr/bin/env bats
# With --json, a failure is one JSON value that has the code.
load helpers

# Those whose help lists the flag.
json_commands() {
	local command
	for command in $(pinwrap --help | awk '/^  / { print $1 }'); do
		[[ $(pinwrap help "$command") != *' --json '* ]] || echo "$command"
	done
}

# fails_as_json STATUS CODE COMMAND...
fails_as_json() {
	run --separate-stderr "${@:3}"
	assert_equal "${*:3}: $status $(jq -sc 'map([.ok, .faults[0].code, (.faults[0] | keys)])' <<<"$output")" \
		"${*:3}: $1 [[false,\"$2\",[\"code\",\"file\",\"hint\",\"line\",\"message\",\"path\"]]]"
}

@test "wrong usage is JSON from each command, wherever the flag stands" {
	local command
	assert_contains "$(json_commands)" freeze
	for command in $(json_commands); do
		fails_as_json 2 usage pinwrap "$command" --json --no-such-flag
		fails_as_json 2 usage pinwrap "$command" --no-such-flag --nor-this --json
		assert_equal "$(jq -r '.faults[].message' <<<"$output")" "$command has no option --no-such-flag"
	done
	fails_as_json 2 usage pinwrap freeze --json only-one
	fails_as_json 2 usage pinwrap list surplus --json
	fails_as_json 2 usage pinwrap digest --json --only
}

@test "a refusal is JSON from each command" {
	local command
	mkdir tree
	mkfifo tree/fifo
	assert_contains "$(json_commands)" freeze
	for command in $(json_commands); do
		case $command in
		check | explain) fails_as_json 1 source-unavailable pinwrap "$command" --json --ro missing ;;
		digest) fails_as_json 1 tree-special-file pinwrap digest --json tree ;;
		freeze) fails_as_json 1 tree-special-file pinwrap freeze --json tree frozen ;;
		verify) fails_as_json 1 source-unavailable pinwrap verify --json missing ;;
		thaw) fails_as_json 1 source-unavailable pinwrap thaw --json missing copy ;;
		diff | apply) fails_as_json 1 draft-refused pinwrap "$command" --json missing ;;
		cp) fails_as_json 1 sandbox-unknown pinwrap cp --json missing:file . ;;
		doctor) fails_as_json 1 sandbox-unavailable env PATH="$T" "$BUILD/pinwrap" doctor --json ;;
		# These have nothing of their own to refuse.
		list | ps) fails_as_json 1 sandbox-unavailable from_setgid_file "$command" --json ;;
		*) fail "no failure is tried for $command" ;;
		esac
	done
}

# pinwrap refuses to run from a setgid file, before any command's work.
from_setgid_file() {
	install -m 2755 "$BUILD/pinwrap" "$T/setgid"
	"$T/setgid" "$@"
}

@test "a failure is still told on standard error, and a name's bytes can't spoil the JSON" {
	fails_as_json 1 source-unavailable pinwrap digest --json $'a\e"\377'
	assert_equal "$(jq -c '.faults[0].path' <<<"$output")" '"a\u001b\"\\xff"'
	# shellcheck disable=SC2154 # set by run
	assert_contains "$stderr" '[source-unavailable]'
}

@test "a verdict keeps its members, and is the only value" {
	mkdir tree
	echo one >tree/file
	pinwrap freeze tree frozen
	chmod u+w frozen/file
	echo two >frozen/file
	fails_as_json 1 digest-mismatch pinwrap verify --json frozen
	assert_equal "$(jq -c '[.intact, .changed]' <<<"$output")" '[false,["file"]]'
	fails_as_json 1 source-unavailable pinwrap check --json --ro missing
	assert_equal "$(jq -c keys_unsorted <<<"$output")" '["ok","faults","warnings","project"]'
}

@test "--json as a value, an operand or a command's argument asks for nothing" {
	run -1 --separate-stderr pinwrap digest --exclude --json missing
	assert_equal "$output" ''
	run -1 --separate-stderr pinwrap digest -- --json
	assert_equal "$output" ''
	run -125 --separate-stderr pinwrap run --ro missing true --json
	assert_equal "$output" ''
	assert_contains "$stderr" '[source-unavailable]'
}

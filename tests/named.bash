# For the tests of named sandboxes. Each test has a home, and so names, of its own.

teardown() {
	local name
	for name in $(sandboxes); do
		pinwrap stop "$name" >/dev/null 2>&1 || true
	done
	common_teardown
}

# start [OPTIONS...]: the sandbox "box".
start() { pinwrap start box --parent $$ "$@"; }

# in_box [OPTIONS] SCRIPT: runs a line of shell there.
in_box() { pinwrap exec "${@:1:$#-1}" box sh -c "${!#}"; }

sandboxes() { pinwrap ps --json | jq -r '.[].name'; }
no_sandbox() { [[ ! $(sandboxes) ]]; }
owner_of() { pinwrap ps --json | jq -er --arg name "$1" '.[] | select(.name == $name) | .pid'; }
init_of() { pgrep -P "$(pgrep -P "$(owner_of "$1")" -x bwrap)"; }

# commands_are COUNT: so many run in the first sandbox.
commands_are() { [[ $(pinwrap ps --json | jq '.[0].commands | length') == "$1" ]]; }

# address_of NAME: the abstract socket at which its owner listens.
address_of() { printf 'pinwrap/%d/%s/%s\n' "$EUID" "$(stat -c '%D.%i' "$HOME" | {
	IFS=. read -r device inode && printf '%s.%x' "$device" "$inode"
})" "$1"; }

ends_with() {
	local status=0
	wait "$1" || status=$?
	assert_equal "$status" "$2"
}

# Loaded by every bats file. Each test gets a directory $T of its own, with a home and, as the
# current directory, a project in it.
# shellcheck disable=SC2154 # bats' run sets status and output
bats_require_minimum_version 1.5.0

REPO=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd -P)
BUILD=${PINWRAP_BUILD:-$REPO/build}

# What opening a hidden file says. The emulated root gets past its mode, and finds a socket.
# shellcheck disable=SC2034 # for the tests
HIDDEN='Permission denied'
# shellcheck disable=SC2034
[[ ${PINWRAP_TESTS_VIA-} != as-root ]] || HIDDEN='No such device or address'

common_setup() {
	T=$(cd "$BATS_TEST_TMPDIR" && pwd -P)
	export HOME=$T/home PATH=$BUILD:$BUILD/tests:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
	export LANG=C.UTF-8 GIT_CONFIG_NOSYSTEM=1
	unset "${!XDG_@}" "${!LC_@}" {http,https,no,all}_proxy {HTTP,HTTPS,NO,ALL}_PROXY
	umask 022
	mkdir "$HOME" "$T/project"
	cd "$T/project" || return
	[[ ${PINWRAP_TESTS_VIA-} != exec ]] || via_exec
	[[ ${PINWRAP_TESTS_VIA-} != as-root ]] || export PINWRAP_REAL=$BUILD/pinwrap PATH=$REPO/tests/tools/as-root:$PATH
}

# "./dev test" runs the files on streams, the terminal and signals a second time, with each "pinwrap run"
# turned into "start" and "exec".
via_exec() {
	mkdir "$T/via-exec"
	ln -s "$BUILD/tests/via-exec" "$T/via-exec/pinwrap"
	export PINWRAP_REAL=$BUILD/pinwrap PATH=$T/via-exec:$PATH
}

# For a test of what only `run` does: making and ending the sandbox.
only_run() { [[ ${PINWRAP_TESTS_VIA-} != exec ]] || skip 'exec has no part in this'; }

# Bats can't remove directories that a test left closed.
common_teardown() {
	chmod -R u+rwX "$BATS_TEST_TMPDIR" 2>/dev/null || true
}

setup() { common_setup; }
teardown() { common_teardown; }

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2" "  actual: $1"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# assert_lacks TEXT PART
assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# refused CODE ARGUMENTS...: pinwrap fails with that code, and with the status that goes with it.
refused() {
	local code=$1 expected=1
	shift
	[[ $code != usage ]] || expected=2
	[[ $1 != run && $1 != exec ]] || expected=125
	run pinwrap "$@"
	assert_contains "$output" "[$code]" && assert_equal "$status" "$expected"
}

# eventually COMMAND...: waits for another process to get somewhere.
eventually() {
	local deadline=$((SECONDS + ${PINWRAP_PATIENCE:-60}))
	until "$@"; do
		((SECONDS < deadline)) || fail "never came true: $*" || return
		sleep 0.02
	done
}

is_root() { ((EUID == 0)); }

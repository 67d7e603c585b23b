# For tests that change the machine's cgroups and sysctls. They start as root, in a system service.
[[ $(</proc/sys/kernel/hostname) == pinwrap-tests ]] || {
	echo 'these tests run only in the virtual machine of "./dev test vm"' >&2
	exit 1
}

setup() {
	common_setup
	cp "$BUILD/tests/hog" .
	chmod a+x "$BATS_RUN_TMPDIR"
	chown -R tester "$T"
}

# Each of these runs a command as the unprivileged user, in one kind of place.
from_login() { runuser --preserve-environment -u tester -- env "PATH=$PATH" "$@"; }
from_scope() { systemd-run --quiet --scope --uid=tester -p User=tester "$@"; }
alone_in_delegated() { from_scope -p Delegate=yes "$@"; }
from_runner() { alone_in_delegated "$REPO/tests/vm/in-leaf" "$@"; }
from_user_scope() { from_login systemd-run --quiet --user --scope "$@"; }

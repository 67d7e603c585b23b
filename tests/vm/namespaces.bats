#!/usr/bin/env bats
# A machine whose administrator has switched namespaces off.
load ../helpers
load machine

teardown() {
	[[ ! ${RESTORE-} ]] || sysctl -q "$RESTORE"
	common_teardown
}

# switched_off SYSCTL [REMEDY]: a run works; then it is refused, with the cause and the remedy.
switched_off() {
	from_scope pinwrap run true
	RESTORE=$1=$(sysctl -n "$1")
	sysctl -q "$1=0"
	run -125 from_scope pinwrap run --report "$T/report" touch started </etc/passwd
	assert_contains "${output%%hint:*}" 'namespaces are'
	assert_contains "${output#*hint:}" "${2:-$1}"
	assert_equal "$(jq -r '.status + " " + .error.code' "$T/report")" 'refused sandbox-unavailable'
	[[ ! -e started ]]
}

@test "user.max_user_namespaces = 0 is 125, with the cause and the remedy" {
	switched_off user.max_user_namespaces
	chown -R root "$T"
	refused sandbox-unavailable run touch started
}

@test "so is kernel.unprivileged_userns_clone = 0" {
	switched_off kernel.unprivileged_userns_clone
}

@test "so is user.max_net_namespaces = 0" {
	switched_off user.max_net_namespaces 'user.max_*_namespaces'
}

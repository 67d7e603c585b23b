#!/usr/bin/env bats
# Neither pinwrap nor the command has a privilege.
load helpers

# The values of the five capability sets, without repeats.
capability_sets() { awk '/^Cap/ { print $2 }' | sort -u; }

copy_pinwrap() {
	mkdir "$T/copy"
	cp "$BUILD"/{pinwrap,pinwrap-init} "$T/copy"
	PATH=$T/copy:$PATH
	pinwrap run true
}

@test "the command and the init have no capability in any set" {
	assert_equal "$(pinwrap run cat /proc/{1,self}/status | capability_sets)" 0000000000000000
}

@test "nor do they with nested-sandboxes, or when the caller hands some down" {
	local endowed=(unshare --map-current-user --keep-caps)
	assert_lacks "$("${endowed[@]}" grep CapAmb /proc/self/status)" 0000000000000000
	assert_equal "$("${endowed[@]}" pinwrap run --set seccomp.nested-sandboxes=yes \
		cat /proc/{1,self}/status | capability_sets)" 0000000000000000
}

@test "modes bind the command, also as root" {
	echo secret >closed
	pinwrap run cat closed
	chmod 0 closed
	run ! pinwrap run cat closed
	assert_contains "$output" 'Permission denied'
	run ! pinwrap run mknod device c 1 3
	run ! pinwrap run chown 1 closed
}

@test "a program with file capabilities gains none inside" {
	is_root || skip "only root can grant them"
	cp "$(command -v cat)" endowed
	setcap cap_net_raw+p endowed
	assert_equal "$(pinwrap run ./endowed /proc/self/status | capability_sets)" 0000000000000000
}

@test "a setuid or setgid pinwrap refuses to run" {
	local bit
	copy_pinwrap
	for bit in u g; do
		chmod "ug-s,$bit+s" "$T/copy/pinwrap"
		refused sandbox-unavailable run touch started
		assert_contains "$output" 'chmod ug-s'
		refused sandbox-unavailable digest .
	done
	[[ ! -e started ]]
}

@test "a pinwrap with file capabilities refuses to run" {
	is_root || skip "only root can grant them"
	copy_pinwrap
	setcap cap_net_raw+p "$T/copy/pinwrap"
	refused sandbox-unavailable run touch started
	assert_contains "$output" 'setcap -r'
	[[ ! -e started ]]
}

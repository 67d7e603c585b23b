#!/usr/bin/env bats
# A client that dials localhost reaches a server on either loopback address.

load helpers
load world-setup

setup() {
	common_setup
	world_join
	world_has_ipv6 || skip "no IPv6"
	cp "$FIXTURES/localhost.py" .
	SERVE=(python3 localhost.py serve)
	DIAL=(python3 localhost.py dial)
}

teardown() {
	[[ -z ${RUN-} ]] || kill "$RUN" 2>/dev/null || true
	common_teardown
}

@test "a server inside is reached as localhost on either address, in every mode" {
	for options in '--net none' '--allow a.test' '--forward 8080' '--net host'; do
		for address in ::1 127.0.0.1; do
			# shellcheck disable=SC2086 # two words
			run -0 pinwrap run $options -- "${SERVE[@]}" "$address" 3000 "${DIAL[@]}" 3000
			assert_equal "$options: $output" "$options: $address $address"
		done
	done
}

@test "a program that takes only the first address of localhost gets 127.0.0.1" {
	for options in '--net none' '--allow a.test' '--forward 8080' '--net host'; do
		# shellcheck disable=SC2086 # two words
		run -0 pinwrap run $options -- python3 -c 'import socket
print(*dict.fromkeys(found[4][0] for found in socket.getaddrinfo("localhost", 1)))'
		assert_equal "$options: $output" "$options: 127.0.0.1 ::1"
	done
}

@test "a client of either family, or of both, reaches a server of either through forward" {
	for address in ::1 127.0.0.1; do
		run -0 world "${SERVE[@]}" "$address" 3000 pinwrap run --forward 3000 -- sh -c \
			"${DIAL[*]} 3000; ${DIAL[*]} 3000 AF_INET; ${DIAL[*]} 3000 AF_INET6"
		assert_equal "$(xargs -n 1 <<<"$output" | uniq -c | xargs)" "6 $address"
	done
}

@test "the host's ::1, allowed by its address, is reached as localhost" {
	run -0 world "${SERVE[@]}" ::1 3000 \
		pinwrap run --set 'network.allow,private=[::1]:3000' -- "${DIAL[@]}" 3000
	assert_equal "$output" '::1 ::1'
}

@test "a client of either family reaches a server of either through publish" {
	for address in ::1 127.0.0.1; do
		rm -f up
		world_spawn pinwrap run --publish 3000 -- \
			"${SERVE[@]}" "$address" 3000 sh -c 'touch up; exec sleep infinity'
		RUN=$!
		eventually test -e up
		for client in TCP4:127.0.0.1 'TCP6:[::1]' TCP:localhost; do
			assert_equal "$(world socat -u "$client:3000" -)" "$address"
		done
		kill "$RUN"
		wait "$RUN" || true
	done
}

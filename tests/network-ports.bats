#!/usr/bin/env bats
# Forwarded and published ports, and the host's network.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load helpers
load world-setup

teardown() {
	[[ -z ${RUN-} ]] || stop
	common_teardown
}

# serve_inside ADDRESS OPTIONS...: a sandbox with a dev server on ports 3000 and 3001.
serve_inside() {
	echo inside >index.html
	rm -f up
	world_spawn pinwrap run "${@:2}" -- python3 -c '
import http.server as h, socket, sys, threading
h.HTTPServer.address_family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
for port in 3000, 3001:
    server = h.HTTPServer((sys.argv[1], port), h.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever).start()
open("up", "w")' "$1"
	RUN=$!
	eventually test -e up
}

stop() {
	kill "$RUN"
	wait "$RUN" || true
	RUN=
}

@test "forward reaches that port of the host's localhost, and no other" {
	run pinwrap run --forward 8080 -- sh -c 'curl -s localhost:8080 127.0.0.1:8081; echo $?'
	assert_equal "$output" $'reached 127.0.0.1 8080\n7'
	run pinwrap run --forward 81:8081 --allow a.test -- curl -s localhost:81
	assert_equal "$output" "reached 127.0.0.1 8081"
}

@test "forward alone brings no names and no addresses" {
	run pinwrap run --allow a.test --forward 8080 --net none -- sh -c \
		'curl -s a.test; echo $?; curl -s "$1:8080"; echo $?' - "$PUBLIC"
	assert_equal "$output" $'6\n7'
}

@test "a forwarded port with no server behind it is explained" {
	run pinwrap run --forward 5432 -- curl -s localhost:5432
	assert_contains "$output" "could not reach localhost:5432: Connection refused"
}

@test "rules that want the same port of localhost get along" {
	run pinwrap run --forward 8080 --set network.allow,private='localhost:8080 127.0.0.1:8080' \
		--set network.allow,private='127.0.0.1:8081 localhost:8081' -- \
		curl -s localhost:8080 127.0.0.1:8081
	assert_equal "$output" $'reached 127.0.0.1 8080\nreached 127.0.0.1 8081'
}

@test "publish offers that port on the host's loopback, and nowhere else" {
	serve_inside 0.0.0.0 --publish 3000 --publish 4000:3000
	assert_equal "$(world curl -s localhost:3000 127.0.0.1:4000)" $'inside\ninside'
	run -7 world curl -s localhost:3001
	run -7 world curl -s "$PUBLIC:3000"
}

@test "a port is free again as soon as the run has ended" {
	for _ in 1 2; do
		serve_inside 127.0.0.1 --publish 3000 --allow a.test
		assert_equal "$(world curl -s localhost:3000)" inside
		stop
		run ! world_listens 3000
	done
}

@test "localhost is either family, on both sides" {
	world_has_ipv6 || skip "no IPv6"
	run pinwrap run --forward 8086 -- curl -sg 127.0.0.1:8086 '[::1]:8086'
	assert_equal "$output" $'reached ::1 8086\nreached ::1 8086'
	serve_inside ::1 --publish 3000
	assert_equal "$(world curl -sg 127.0.0.1:3000 '[::1]:3000')" $'inside\ninside'
}

@test "a port in use is refused before the command starts" {
	refused port-unavailable run --publish 8080:3000 --report "$T/report" -- touch started
	assert_contains "$output" 8080
	assert_equal "$(jq -r '.status + " " + .error.code' "$T/report")" "refused port-unavailable"
	[[ ! -e started ]]
}

@test "ports that contradict each other or the mode are refused" {
	refused policy-conflict check --forward 3000 --publish 3000
	refused policy-conflict check --set network.allow,private=localhost:3000 --publish 3000
	refused policy-conflict run --net host --publish 4000:3000 -- true
	pinwrap run --net host --publish 3000 --forward 8080 -- true
}

@test "host mode has the host's names and addresses" {
	run pinwrap run --net host -- curl -4s a.test listed.test localhost:8080
	assert_equal "$(xargs <<<"$output")" \
		"reached $PUBLIC 80 reached $PUBLIC 80 reached 127.0.0.1 8080"
}

@test "host mode shuts out the host's abstract sockets, and not the sandbox's own" {
	python3 -c 'import ctypes; exit(ctypes.CDLL(None).syscall(444, None, 0, 1) < 6)' ||
		skip "Landlock has no scopes here"
	world_spawn socat ABSTRACT-LISTEN:host,fork 'SYSTEM:echo host'
	RUN=$!
	eventually world socat -u ABSTRACT-CONNECT:host -
	run pinwrap run --net host -- python3 -c '
import socket
own = socket.socket(socket.AF_UNIX)
own.bind("\0own")
own.listen()
print(*(socket.socket(socket.AF_UNIX).connect_ex(name) for name in ("\0own", "\0host")))'
	assert_equal "$output" "0 1"
}

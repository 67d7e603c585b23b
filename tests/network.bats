#!/usr/bin/env bats
# The allowlist, and the helper behind it. tests/fixtures/net/servers.py says what each port does.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load helpers
load world-setup

setup() {
	common_setup
	world_join
	: >"$WORLD/queries"
	name_servers 127.0.0.1
}

name_servers() { printf 'nameserver %s\n' "$@" >"$WORLD/resolv.conf"; }

# fetch URL OPTIONS...
fetch() { run --separate-stderr pinwrap run "${@:2}" -- curl -sg --max-time 30 "$1"; }

# Starts a sandbox that runs what is written to descriptor 4, and sets RUN, HELPER and CHILDREN.
start_shell() {
	mkfifo "$T/in"
	exec 5<>"$T/in"
	world_spawn pinwrap run "$@" -- sh <"$T/in" >"$T/out" 2>"$T/err" 5>&-
	RUN=$!
	exec 4>"$T/in" 5>&-
	echo 'echo up' >&4
	eventually grep -q up "$T/out"
	HELPER=$(pgrep -P "$RUN" -x pinwrap-net)
	mapfile -t CHILDREN < <(pgrep -P "$HELPER")
	assert_equal "${#CHILDREN[@]}" 2
}

is_gone() { [[ $(ps -o state= -p "$*") != *[A-Y]* ]]; }

@test "an allowed name is reached with no proxy variable, and nothing is printed" {
	run --separate-stderr pinwrap run --allow a.test -- sh -c 'curl -s a.test; env | grep -ci proxy'
	assert_equal "$output" "reached $PUBLIC 80"$'\n0'
	assert_equal "$stderr" ""
}

@test "another name doesn't resolve, causes no query, and is listed with the flag that allows it" {
	fetch http://b.test --allow a.test --report "$T/report"
	assert_equal "$status" 6
	assert_equal "$stderr" "pinwrap: network: refused b.test; allow it with --allow b.test"
	assert_equal "$(jq -c .network_denied "$T/report")" \
		'[{"host":"b.test","port":null,"reason":"name","flag":"--allow b.test"}]'
	assert_equal "$(cat "$WORLD/queries")" ""
	fetch http://b.test --allow b.test
	assert_equal "$output" "reached $PUBLIC 80"
	assert_contains "$(cat "$WORLD/queries")" b.test
}

@test "another port of an allowed name is refused and listed, also a port that another name has" {
	fetch http://a.test:8080 --allow a.test --allow b.test:8080 --report "$T/report"
	assert_equal "$status" 7
	assert_contains "$stderr" "--allow a.test:8080"
	assert_equal "$(jq -c '.network_denied[] | [.port, .reason]' "$T/report")" '[8080,"port"]'
	fetch http://a.test:8080 --allow http://a.test:8080/some/path
	assert_equal "$output" "reached $PUBLIC 8080"
}

@test "an address is reached only if a rule names it" {
	fetch "http://$PUBLIC" --allow a.test
	assert_equal "$status" 7
	assert_contains "$stderr" "--allow $PUBLIC:80"
	fetch "http://$PUBLIC" --allow "$PUBLIC:80"
	assert_equal "$output" "reached $PUBLIC 80"
}

@test "IPv6 servers are reached by name, by address, and when IPv4 fails" {
	world_has_ipv6 || skip "no IPv6"
	for host in six.test dual.test "[$PUBLIC6]"; do
		fetch "http://$host:8086" --allow "$host:8086"
		assert_equal "$output" "reached $PUBLIC6 8086"
	done
}

@test "names match without regard to case or a final dot" {
	run pinwrap run --allow A.Test. -- curl -s http://a.test http://A.TEST http://a.test.
	assert_equal "$(uniq -c <<<"$output" | xargs)" "3 reached $PUBLIC 80"
}

@test "a wildcard matches below its domain, not the domain or a longer one" {
	run --separate-stderr pinwrap run --allow '*.a.test:80' --allow x.a.test:8080 -- \
		curl -s x.a.test x.a.test:8080 y.z.a.test y.z.a.test:8080 a.test bada.test x.a.test.b.test
	assert_equal "$(cut -d' ' -f3 <<<"$output" | xargs)" "80 8080 80"
	assert_equal "$(awk '{ print $NF }' <<<"$stderr" | sort | xargs)" \
		"a.test bada.test x.a.test.b.test y.z.a.test:8080"
}

@test "a name that could break a proxy request doesn't resolve" {
	run pinwrap run --allow '*.a.test' -- python3 -c '
import socket
def code(label):
    s = socket.socket(type=socket.SOCK_DGRAM)
    s.settimeout(30)
    name = bytes([len(label)]) + label + b"\1a\4test\0"
    s.sendto(b"\0\1\1\0\0\1\0\0\0\0\0\0" + name + b"\0\1\0\1", ("127.0.0.1", 53))
    return s.recv(512)[3] & 15
print(*map(code, [b"x", b"x y", b"x\r\ny", b"x@y", b"x:1", b"x\0y"]))'
	assert_equal "${lines[0]}" "0 3 3 3 3 3"
}

@test "cut and damaged queries don't stop the name server" {
	run pinwrap run --allow a.test -- python3 -c '
import random, socket
random.seed(1)
query = b"\0\1\1\0\0\1\0\0\0\0\0\0\1a\4test\0\0\1\0\1"
s = socket.socket(type=socket.SOCK_DGRAM)
for round in range(200):
    for length in range(len(query) + 1):
        damaged = bytearray(query)
        for _ in range(random.randrange(4)):
            damaged[random.randrange(len(query))] = random.choice(b"\0\1\x0c.?@\xc0\xff")
        s.sendto((damaged + random.randbytes(round * 8))[: random.choice([length, None])], ("127.0.0.1", 53))
    address = socket.gethostbyname("a.test")
print(address)'
	assert_equal "${lines[0]}" 127.77.0.1
	assert_lacks "$output" "ended early"
}

@test "a client that asks only for configured families resolves names" {
	run pinwrap run --allow a.test -- getent ahostsv4 a.test
	assert_contains "$output" 127.77.
}

@test "the host's hosts file counts" {
	fetch http://listed.test --allow listed.test
	assert_equal "$output" "reached $PUBLIC 80"
	assert_equal "$(cat "$WORLD/queries")" ""
}

@test "the host's name servers are asked in their order" {
	name_servers 127.0.0.1 127.0.0.2 127.0.0.3
	run pinwrap run --allow a.test -- curl -s a.test a.test a.test
	assert_equal "$(uniq -c <<<"$output" | xargs)" "3 reached $PUBLIC 80"
}

@test "a name server that the host takes up during the run counts" {
	name_servers 127.0.0.2
	start_shell --allow a.test
	echo 'curl -s a.test || echo failed' >&4
	eventually grep -q failed "$T/out"
	name_servers 127.0.0.1 127.0.0.3
	echo 'curl -s a.test; exit' >&4
	wait "$RUN"
	assert_contains "$(cat "$T/out")" reached
}

@test "a name whose addresses don't fit in a datagram is reached" {
	fetch http://large.test --allow large.test
	assert_equal "$output" "reached $PUBLIC 80"
}

@test "a name that gets no answer holds up neither another name nor the end of the run" {
	echo 'options timeout:30 attempts:5' >>"$WORLD/resolv.conf"
	start_shell --allow silent.test --allow a.test
	echo 'curl -s silent.test &' >&4
	eventually grep -q silent.test "$WORLD/queries"
	echo 'curl -s a.test; exit' >&4
	eventually is_gone "$RUN" "$HELPER" "${CHILDREN[@]}"
	assert_contains "$(cat "$T/out")" reached
	assert_contains "$(cat "$T/err")" "silent.test:80: no answer before the run ended"
}

@test "many names are looked up at once" {
	run pinwrap run --allow '*.a.test:7' -- python3 -c '
import socket
addresses = [socket.gethostbyname(f"n{n}.a.test") for n in range(800)]
clients = [socket.create_connection((address, 7), 60) for address in addresses]
print(sum(client.send(b"x") and client.recv(1) == b"x" for client in clients))'
	assert_equal "$output" 800
}

@test "a loopback address needs private, and the listed flag gives it" {
	for host in internal.test localhost 127.0.0.1; do
		fetch "http://$host:8080" --allow "$host:8080" --report "$T/report"
		assert_equal "$output" ""
		assert_contains "$stderr" "private address 127.0.0.1"
		read -ra flag < <(jq -r '.network_denied[0].flag' "$T/report" | tr -d "'")
		fetch "http://$host:8080" --allow "$host:8080" "${flag[@]}"
		assert_equal "$output" "reached 127.0.0.1 8080"
	done
	fetch http://mapped.test --allow mapped.test
	assert_contains "$stderr" "private address ::ffff:127.0.0.1"
}

@test "it connects to the very address that it checked" {
	fetch http://mixed.test --allow mixed.test
	assert_equal "$output" "reached $PUBLIC 80"
	run --separate-stderr pinwrap run --allow rebind.test -- curl -s rebind.test rebind.test
	assert_equal "$output" "reached $PUBLIC 80"
	assert_contains "$stderr" "private address 127.0.0.1"
}

@test "an allowed host that is not reached is explained, and is no refusal in the report" {
	run pinwrap run --allow missing.test --allow a.test:81 --report "$T/report" -- \
		curl -s missing.test a.test:81
	assert_contains "$output" "could not reach missing.test:80: the name does not resolve"
	assert_contains "$output" "could not reach a.test:81: Connection refused"
	assert_equal "$(jq -c .network_denied "$T/report")" '[]'
}

@test "a half-close passes outward, after every byte" {
	head -c 20000000 /dev/urandom >data
	run pinwrap run --allow a.test:7001 -- sh -c 'socat -t 60 - TCP:a.test:7001 <data'
	assert_equal "$output  data" "$(sha256sum data)"
}

@test "a half-close passes inward, and the other direction goes on" {
	run pinwrap run --allow a.test:7002 -- bash -c \
		'exec 3<>/dev/tcp/a.test/7002; cat <&3; printf "and out" >&3'
	assert_equal "$output" over
	eventually grep -q "and out" "$WORLD/heard"
}

@test "bytes come back whole when both directions are busy" {
	head -c 30000000 /dev/urandom >data
	pinwrap run --allow a.test:7 -- python3 -c '
import socket, sys, threading
s = socket.create_connection(("a.test", 7))
threading.Thread(target=lambda: (s.sendfile(open("data", "rb")), s.shutdown(1))).start()
while chunk := s.recv(4096):
    sys.stdout.buffer.write(chunk)' | cmp - data
}

@test "a reset is not passed on as an orderly end" {
	run pinwrap run --allow a.test:7003 -- python3 -c '
import socket
s = socket.create_connection(("a.test", 7003))
s.send(b"x")
s.recv(1)'
	assert_contains "$output" ConnectionResetError
}

@test "what the command sent just before its end still arrives" {
	start_shell --allow a.test:7001
	echo 'getent ahostsv4 a.test | awk "{ print \$1; exit }" >address; echo known' >&4
	eventually grep -q known "$T/out"
	kill -STOP "$HELPER"
	echo 'printf "last words" | socat -u - "TCP:$(cat address):7001"; echo sent; exit' >&4
	eventually grep -q sent "$T/out"
	eventually eval '! pgrep -P "$RUN" -x bwrap'
	kill -CONT "$HELPER"
	wait "$RUN"
	eventually grep -q "$(printf 'last words' | sha256sum | cut -d' ' -f1)" "$WORLD/digests"
}

@test "a server that never reads can't keep pinwrap from ending, and the loss is told" {
	run pinwrap run --allow a.test:7004 -- python3 -c '
import socket
s = socket.create_connection(("a.test", 7004), 0.5)
try:
    while s.send(bytes(1 << 20)): pass
except TimeoutError:
    print("stalled")'
	assert_equal "$output" \
		$'stalled\npinwrap: network: the run ended before a.test:7004 had taken all that was sent'
}

@test "a stream that the helper's end cuts short is reset" {
	start_shell --allow a.test:7
	echo "python3 -c 'import socket; s = socket.create_connection((\"a.test\", 7))
s.send(b\"echoed\"); print(s.recv(6), flush=True); s.recv(1)'; exit 0" >&4
	eventually grep -q echoed "$T/out"
	kill -KILL "$HELPER"
	wait "$RUN"
	assert_contains "$(cat "$T/err")" ConnectionResetError
}

@test "1,000 connections work at once" {
	run pinwrap run --allow a.test:7 --ro "$FIXTURES" -- python3 "$FIXTURES/crowd.py" a.test 1000
	assert_equal "$output" 1000
}

@test "connections past the bound are reset, and their room comes back" {
	run world prlimit --nofile=365 pinwrap run --allow a.test:7 --ro "$FIXTURES" -- sh -c \
		'python3 "$1" a.test 150; until [ "$(python3 "$1" a.test 10)" = 10 ]; do :; done' \
		- "$FIXTURES/crowd.py"
	assert_equal "${lines[0]}" 100
	assert_contains "${lines[1]}" "a.test:7: too many connections"
}

@test "the names that wildcards add, and the list of refusals, are bounded" {
	run --separate-stderr pinwrap run --allow '*.a.test:80' -- sh -c '
		seq -f "n%g.a.test" 1300 | xargs getent ahostsv4 | grep -c STREAM
		seq -f "n%g.b.test" 300 | xargs getent ahostsv4
		grep -c ":0050 00000000:0000 0A" /proc/net/tcp; curl -s n1.a.test'
	assert_equal "$output" "1300"$'\n'"1024"$'\n'"reached $PUBLIC 80"
	assert_contains "${stderr_lines[0]}" "refused n101.b.test;"
	assert_equal "${stderr_lines[*]:200}" "pinwrap: network: only the latest 200 are listed"
}

@test "a name doesn't resolve if its address would lead to the sandbox's own server" {
	run pinwrap run --allow '*.a.test:8080' -- python3 -c '
import socket
server = socket.create_server(("", 8080))
socket.gethostbyname("x.a.test")'
	assert_contains "$output" gaierror
	assert_contains "$output" "x.a.test: can't listen on port 8080 in the sandbox"
}

@test "no helper is started for a policy that needs none" {
	mkdir "$T/bin"
	cp "$BUILD/pinwrap" "$BUILD/pinwrap-init" "$T/bin"
	PATH=$T/bin:$PATH
	pinwrap run -- true
	pinwrap run --net host -- true
	refused sandbox-unavailable run --allow a.test -- true
	assert_contains "$output" pinwrap-net
}

@test "the helper has no capability, a seccomp filter, and none of the caller's descriptors" {
	start_shell --allow a.test 9>"$T/stray"
	echo 'curl -s a.test' >&4
	eventually grep -q reached "$T/out"
	for pid in "$HELPER" "${CHILDREN[@]}"; do
		assert_equal "$(awk '/^(CapPrm|NoNewPrivs):/ { printf "%d", $2 }' "/proc/$pid/status")" 01
		(($(filters "$pid") == $(filters "$RUN") + 1))
		! is_root || assert_lacks "$(ls -l "/proc/$pid/fd")" stray
	done
	exec 4>&-
	wait "$RUN"
	is_gone "$HELPER" "${CHILDREN[@]}"
}

filters() { awk '/^Seccomp_filters:/ { print $2 }' "/proc/$1/status"; }

@test "the helper dies with pinwrap" {
	start_shell --allow a.test
	kill -KILL "$RUN"
	eventually is_gone "$HELPER" "${CHILDREN[@]}"
}

@test "if any of the helper's processes dies, the sandbox has no network" {
	for victim in HELPER 'CHILDREN[0]' 'CHILDREN[1]'; do
		rm -f "$T/in" "$T/out"
		start_shell --allow "$PUBLIC"
		echo "curl -s $PUBLIC" >&4
		eventually grep -q reached "$T/out"
		kill -KILL "${!victim}"
		eventually is_gone "$HELPER"
		echo "curl -s $PUBLIC; echo curl: \$?; exit" >&4
		wait "$RUN"
		assert_contains "$(cat "$T/out")" "curl: 7"
		assert_contains "$(cat "$T/err")" "the helper ended early"
	done
}

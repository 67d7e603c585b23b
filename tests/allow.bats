#!/usr/bin/env bats
# The network of a live sandbox: `allow`, and where its refusals show.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load helpers
load world-setup

setup() {
	common_setup
	world_join
	NAME=task
}

teardown() {
	[[ -z ${STOPPED-} ]] || kill -CONT "$STOPPED" || true
	pinwrap stop "$NAME" &>/dev/null || true
	common_teardown
}

start() { pinwrap start task --parent $$ "$@"; }
inside() { pinwrap exec "$NAME" "$@"; }
quietly() { inside "$@" 2>/dev/null; }
fetch() { run --separate-stderr inside curl -sg --max-time 30 "$@"; }
status_file() { inside cat /.pinwrap/network; }
listed() { pinwrap ps --json | jq -c ".[0]$1"; }
denied() { listed '.network_denied | map([.host, .port, .reason])'; }
helper() { pgrep -P "$(listed .pid)" -x pinwrap-net; }
listens_inside() { [[ $(inside ss -Hltn "sport = :$1") ]]; }

# serve_inside ADDRESS PORT: returns without having connected to it.
serve_inside() {
	echo inside >index.html
	pinwrap exec --detach task python3 -m http.server --bind "$1" "$2"
	eventually listens_inside "$2"
}

# Runs each command that the lines on standard input ask for, as a user would who pastes it.
paste_hints() {
	local hint hints
	mapfile -t hints < <(grep -o ' with pinwrap allow .*')
	((${#hints[@]} > 0))
	for hint in "${hints[@]}"; do eval "${hint# with }"; done
}

@test "a sandbox with no network has no helper, says so, and gets a host with allow" {
	start -p agent
	fetch a.test
	assert_equal "$status: $stderr" "6: "
	run ! helper
	assert_contains "$(status_file)" $'no network.\n'
	assert_contains "$(status_file)" "pinwrap allow task HOST"

	run -0 pinwrap allow task a.test
	assert_equal "$output" ""
	fetch a.test
	assert_equal "$output$stderr" "reached $PUBLIC 80"
	assert_lacks "$(status_file)" "no network"
	fetch b.test
	assert_equal "$status" 6
	run ! inside sh -c 'echo >>/etc/resolv.conf || echo >>/etc/nsswitch.conf'
}

@test "a process that was refused gets through when it tries again, whatever network it began with" {
	for options in '--net none' '--forward 8080' '--allow b.test' '--ro /etc'; do
		rm -f refused
		# shellcheck disable=SC2086 # two words
		start $options
		inside python3 -c '
import time, urllib.request
for _ in range(1000):
    try:
        exit(print(urllib.request.urlopen("http://a.test").read().decode().strip()))
    except OSError:
        open("refused", "w").close()
        time.sleep(0.02)' >"$T/out" 2>"$T/err" 3>&- &
		eventually test -e refused
		pinwrap allow task a.test
		wait $!
		assert_equal "$options: $(cat "$T/out")" "$options: reached $PUBLIC 80"
		assert_lacks "$(cat "$T/err")" "pinwrap allow"
		pinwrap stop task
	done
}

@test "an unnamed run is called run-PID, and its report keeps what was refused before the allow" {
	world_spawn pinwrap run --allow b.test --report "$T/report" -- sh -c \
		'curl -s a.test localhost:8080; cat /.pinwrap/network >seen; mv seen told
		until curl -s a.test; do sleep 0.02; done' >"$T/out" 2>"$T/err"
	NAME=run-$!
	eventually test -e told
	assert_contains "$(cat told)" "refused a.test; allow it with pinwrap allow $NAME a.test"
	pinwrap allow "$NAME" a.test
	wait $!
	assert_equal "$(cat "$T/out")" "reached $PUBLIC 80"
	assert_equal "$(cat "$T/err")" "pinwrap: network: refused a.test before it was allowed"
	assert_equal "$(jq -c .network_denied "$T/report")" \
		'[{"host":"a.test","port":null,"reason":"name","flag":"--allow a.test"}]'
}

@test "hosts are written as for --allow" {
	start
	pinwrap allow task A.Test. '*.w.test:8080' "http://b.test:8081/path $PUBLIC:80"
	fetch a.test x.w.test:8080 b.test:8081 "$PUBLIC"
	assert_equal "$(cut -d' ' -f3 <<<"$output" | xargs)" "80 8080 8081 80"
	fetch b.test
	assert_equal "$status" 7
}

@test "an IPv6 address can be allowed" {
	world_has_ipv6 || skip "no IPv6"
	start --allow a.test
	fetch "http://[$PUBLIC6]:8086"
	assert_equal "$status" 7
	pinwrap allow task "[$PUBLIC6]:8086"
	fetch "http://[$PUBLIC6]:8086"
	assert_equal "$output" "reached $PUBLIC6 8086"
}

@test "allow does not bring back the hosts that --net none took away" {
	start --allow b.test --net none
	pinwrap allow task a.test
	fetch a.test b.test
	assert_equal "$status: $output" "6: reached $PUBLIC 80"
}

@test "a new port works at the address that a client has cached" {
	start --allow '*.a.test:80'
	address=$(inside getent ahostsv4 x.a.test | awk '{ print $1; exit }')
	fetch "$address:8080"
	assert_contains "$stderr" "pinwrap allow task x.a.test:8080"
	pinwrap allow task '*.a.test:8080'
	fetch "$address:8080"
	assert_equal "$output" "reached $PUBLIC 8080"
}

@test "each hint works when it is pasted from exec, ps or the file, and then asks no more" {
	local urls=(b.test a.test:8080 "$PUBLIC:8081" internal.test:8080 localhost:8081)
	for source in 'cat "$T/told"' 'pinwrap ps' status_file; do
		start --allow a.test --allow internal.test:8080
		fetch "${urls[@]}"
		assert_equal "$output" ""
		echo "$stderr" >"$T/told"
		assert_equal "$(eval "$source" | grep -c 'pinwrap allow')" 5
		eval "$source" | paste_hints
		assert_lacks "$(status_file; pinwrap ps)" "pinwrap allow"
		assert_equal "$(denied)" '[]'
		fetch "${urls[@]}"
		assert_equal "$(grep -c reached <<<"$output"): $stderr" "5: "
		pinwrap stop task
	done
}

@test "ps --json has the report's fields, and the command" {
	start --allow a.test
	assert_equal "$(denied)" '[]'
	fetch a.test:8080
	assert_equal "$(listed .network_denied)" \
		'[{"host":"a.test","port":8080,"reason":"port","flag":"--allow a.test:8080","command":"pinwrap allow task a.test:8080"}]'
}

@test "a private address stays refused until allow has --private" {
	start
	pinwrap allow task internal.test:8080
	fetch internal.test:8080
	assert_equal "$output" ""
	assert_contains "$stderr" "pinwrap allow task --private internal.test:8080"
	pinwrap allow task --private internal.test:8080
	fetch internal.test:8080
	assert_equal "$output" "reached 127.0.0.1 8080"
}

@test "exec tells the refusals of its own time, also a repeat" {
	start --allow a.test
	fetch b.test c.test
	run --separate-stderr pinwrap exec --report "$T/report" task curl -s b.test a.test
	assert_equal "$stderr" "pinwrap: network: refused b.test; allow it with pinwrap allow task b.test"
	assert_equal "$(jq -c .network_denied "$T/report")" \
		'[{"host":"b.test","port":null,"reason":"name","flag":"--allow b.test"}]'
	run pinwrap exec --report "$T/report" task true
	assert_equal "$output$(jq -c .network_denied "$T/report")" '[]'
	run pinwrap stop task
	assert_contains "$output" "refused c.test; allow it with --allow c.test"
}

@test "the file can't be changed inside, and a sandbox on the host's network has none" {
	start --allow a.test
	fetch b.test
	run ! inside sh -c 'f=/.pinwrap/network; echo >>$f || chmod 600 $f || rm $f || mv /.pinwrap /x'
	assert_contains "$(status_file)" "refused b.test"
	pinwrap run --net host -- test ! -e /.pinwrap/network
}

@test "forward and publish work in a sandbox with no network, and bring no names" {
	start
	serve_inside 127.0.0.1 3000
	pinwrap allow task --forward 81:8081 --publish 4000:3000
	pinwrap allow task --forward 81:8081 --publish 4000:3000
	fetch localhost:81 a.test
	assert_equal "$status: $output" "6: reached 127.0.0.1 8081"
	assert_equal "$(world curl -s localhost:4000)" inside
	assert_contains "$(status_file)" "pinwrap allow task HOST"
	pinwrap stop task
	run ! world_listens 4000
}

@test "a port of localhost with no server is listed, in either family, but not in run's report" {
	start --forward 8080
	run pinwrap exec --report "$T/report" task curl -s 127.0.0.1:8081
	assert_contains "$output" "localhost:8081; reach the host's with pinwrap allow task --forward 8081"
	assert_equal "$(jq -c .network_denied "$T/report")" \
		'[{"host":"localhost","port":8081,"reason":"localhost","flag":"--forward 8081"}]'
	if world_has_ipv6; then
		fetch '[::1]:8086'
		assert_contains "$stderr" "--forward 8086"
	fi
	run -7 pinwrap run --allow a.test --report "$T/report" -- curl -s localhost:8081
	assert_equal "$output$(jq -c .network_denied "$T/report")" '[]'
}

@test "a port of localhost is no longer listed once a server inside has it" {
	start --allow a.test
	fetch localhost:3000
	assert_equal "$(denied)" '[["localhost",3000,"localhost"]]'
	serve_inside 0.0.0.0 3000
	assert_equal "$(denied)" '[]'
	assert_lacks "$(status_file)" 3000

	run -0 inside python3 -c '
import socket
assert socket.socket().connect_ex(("127.0.0.1", 3001))
with socket.create_server(("127.0.0.1", 3001)):
    socket.create_connection(("127.0.0.1", 3001))'
	assert_equal "$output$(denied)" '[]'
}

@test "neither the first address of localhost, nor a published port with no server, is a refusal" {
	world_has_ipv6 || skip "no IPv6"
	start --publish 4000:3001
	serve_inside ::1 3000
	fetch localhost:3000
	assert_equal "$output$stderr" inside
	run ! world curl -s localhost:4000
	assert_equal "$(denied)" '[]'
}

@test "an allow that fails names the cause and changes nothing, with a helper or without" {
	state() { inside sh -c 'cat /etc/resolv.conf /etc/nsswitch.conf /.pinwrap/network
		ss -Hltun | sort; ip address; ip route show table all; wc -l </proc/mounts'; helper || true; }
	for options in '--net none' '--forward 81:8081' '--allow b.test:8080'; do
		# shellcheck disable=SC2086 # two words
		start $options
		serve_inside 0.0.0.0 3000
		before=$(state)
		refused policy-value allow task a.test 'no/host'
		assert_contains "$output" no/host
		refused policy-value allow task a.test --forward 0
		refused port-unavailable allow task a.test --publish 4000:3001 --publish 8080:3000
		assert_contains "$output" "host's port 8080"
		refused port-unavailable allow task a.test --publish 4000:3001 --forward 82 --forward 3000
		assert_contains "$output" "port 3000 in the sandbox"
		refused port-unavailable allow task a.test c.test:3000 --publish 4000:3001
		refused policy-conflict allow task --forward 4000 --publish 4000
		refused policy-conflict allow task --forward 83:1 --forward 83:2
		assert_equal "$(state)" "$before"
		run ! world_listens 4000
		run -6 inside curl -s a.test
		pinwrap allow task a.test
		assert_equal "$(inside curl -s a.test)" "reached $PUBLIC 80"
		pinwrap stop task
	done
}

@test "allow refuses the host's network, an unknown sandbox, and nothing to allow" {
	refused sandbox-unknown allow task a.test
	start --net host
	refused policy-conflict allow task a.test
	assert_contains "$output" "host's network"
	refused usage allow task
	refused policy-value allow task ''
}

@test "a host is refused, and a port is not, where the name service's files can't be covered" {
	mkdir -p "$T/etc/nsswitch.conf"
	start --ro "$T/etc:/etc"
	refused sandbox-unavailable allow task a.test --forward 8080
	assert_contains "$output" /etc/nsswitch.conf
	run ! helper
	pinwrap allow task --forward 8081
	refused sandbox-unavailable allow task a.test --forward 8080
	fetch 127.0.0.1:8081 127.0.0.1:8080
	assert_equal "$status: $output" "7: reached 127.0.0.1 8081"
}

@test "a system that allows no attaching refuses the first host, and says where refusals are" {
	# without CALL OPTIONS...: a sandbox in which the first such call gets ENOSYS.
	without() {
		PINWRAP_MOUNTS=bwrap world_spawn interfere "$1" 1 'exit 38' \
			pinwrap run --name task "${@:2}" -- sleep infinity
		eventually quietly true
	}
	without fsopen
	refused sandbox-unavailable allow task a.test
	assert_contains "$output" "does not let pinwrap mount /etc/resolv.conf"
	assert_contains "$output" "--net allowlist"
	run ! helper
	assert_contains "$(status_file)" $'no network.\n'
	pinwrap stop task

	without open_tree --net allowlist
	fetch a.test
	assert_contains "$(status_file)" "can't be listed here"
	pinwrap ps | paste_hints
	assert_equal "$(inside curl -s a.test)" "reached $PUBLIC 80"
}

@test "a proxy that can't be used fails a host's connections, and no port's" {
	https_proxy=socks5://proxy.test start --forward 8080
	pinwrap allow task a.test
	run ! inside curl -s a.test
	assert_contains "$output" https_proxy
	assert_equal "$(inside curl -s localhost:8080)" "reached 127.0.0.1 8080"
}

@test "the latest refusals are kept, and a scan of localhost pushes none out" {
	start --allow a.test
	quietly python3 -c '
import socket
for n in range(1, 501):
    for name in f"n{n}.test", "often.test":
        try: socket.gethostbyname(name)
        except OSError: pass
for port in range(20000, 20300): socket.socket().connect_ex(("127.0.0.1", port))'
	assert_equal "$(listed '.network_denied | map(select(.reason == "name").host) | [length, .[0, 1, -1]]')" \
		'[200,"often.test","n302.test","n500.test"]'
	assert_equal "$(listed '.network_denied | map(select(.port)) | length')" 20
	assert_contains "$(status_file)" "only the latest 200"
	fetch last.test
	assert_equal "$stderr" "pinwrap: network: refused last.test; allow it with pinwrap allow task last.test"
}

@test "names in use keep their addresses, and that of a forgotten name never leads elsewhere" {
	start --allow '*.a.test:7' --allow fixed.test:7
	run -0 quietly python3 -c '
import socket
look = socket.gethostbyname
def reaches(address): return socket.socket().connect_ex((address, 7)) == 0
fixed, old, busy = map(look, ["fixed.test", "old.a.test", "busy.a.test"])
held = socket.create_connection((old, 7))
held.send(b"1"); held.recv(1)
seen = {fixed, old, busy}
for n in range(3000):
    seen.add(look(f"n{n}.a.test"))
    assert n % 500 or reaches(busy)
held.send(b"2")
print(len(seen), reaches(fixed), reaches(old), held.recv(1), look("old.a.test") in seen)
print(reaches(look("old.a.test")), look("busy.a.test") == busy)'
	assert_equal "$output" "3003 True False b'2' False"$'\nTrue True'
}

@test "names are forgotten too when descriptors run short" {
	world prlimit --nofile=365 pinwrap start task --parent $$ --allow '*.a.test'
	assert_equal "$(inside sh -c 'seq -f "n%g.a.test" 300 | xargs getent ahostsv4 | grep -c STREAM')" 300
	pinwrap allow task b.test
	assert_equal "$(inside curl -s b.test n1.a.test | grep -c reached)" 2
}

@test "descriptors that wait in another process's socket fail only what passes one meanwhile" {
	start --allow '*.a.test'
	children=$(pgrep -P "$(helper)")
	limit_children() { world xargs -I{} prlimit --pid {} --nofile="$1": <<<"$children"; }
	limit_children 16
	# Few, as they count against the other tests too.
	world_spawn python3 -c 'import socket, time
ends = socket.socketpair()
socket.send_fds(ends[0], [b"x"], [0] * 24)
open("waiting", "w").close()
time.sleep(120)'
	holder=$!
	eventually test -e waiting
	limit=$(world prlimit --nofile=20: pinwrap exec task sh -c 'ulimit -Sn') || true
	world prlimit --nofile=20: pinwrap allow task '*.b.test' && allowed=yes
	fetch n1.a.test
	kill "$holder"
	wait "$holder" || true
	limit_children "$(ulimit -Hn)"
	assert_equal "$limit ${allowed-} $status" '20 yes 6'
	assert_equal "$(inside curl -s --max-time 30 n2.a.test | grep -c reached)" 1
}

@test "a flood of refusals holds up neither exec, ps, allow nor stop" {
	start --allow a.test
	for _ in 1 2; do
		pinwrap exec --detach task python3 -c '
import itertools, socket
s = socket.socket(type=socket.SOCK_DGRAM)
for n in itertools.count():
    s.sendto(b"\0\1\1\0\0\1\0\0\0\0\0\0\12%010d\4test\0\0\1\0\1" % n, ("127.0.0.1", 53))
    if n % 64 == 0: socket.socket().connect_ex(("127.0.0.1", 10000 + n % 9999))'
	done
	eventually eval 'pinwrap ps | grep "only the latest" >/dev/null'
	assert_equal "$(quietly echo served)" served
	pinwrap allow task --forward 8080
	listens_inside 8080 2>/dev/null
	run -0 pinwrap stop task
	assert_contains "$output" "only the latest 200"
}

@test "a helper that is stopped or dead is told of, and holds up no command" {
	start --allow a.test
	fetch b.test
	STOPPED=$(helper)
	kill -STOP "$STOPPED"
	run -0 inside echo served
	assert_equal "$output" $'served\npinwrap: network: the helper did not answer, so refusals are not listed'
	refused sandbox-unavailable allow task b.test
	kill -CONT "$STOPPED"
	eventually pinwrap allow task c.test
	assert_equal "$(inside curl -s c.test 2>&1)" "reached $PUBLIC 80"

	kill -KILL "$STOPPED"
	STOPPED=
	eventually eval 'pinwrap ps | grep "ended early" >/dev/null'
	assert_equal "$(denied)" '[["b.test",null,"name"]]'
	refused sandbox-unavailable allow task b.test
	assert_contains "$output" "has ended"
}

@test "once a flood is over, neither the owner nor the helper wakes" {
	start --allow a.test
	quietly sh -c 'seq -f "n%g.test" 300 | xargs getent ahostsv4; true'
	local files=("/proc/$(listed .pid)/status" "/proc/$(helper)/status")
	assert_equal "$(grep -h ^Name: "${files[@]}" | xargs)" 'Name: pinwrap Name: pinwrap-net'
	is_still() {
		local before
		before=$(grep ctxt_switches "${files[@]}")
		sleep 1
		[[ $(grep ctxt_switches "${files[@]}") == "$before" ]]
	}
	eventually is_still
}

#!/usr/bin/env bats
# user = root, and low ports. "./dev test" also runs the tests of protections, git and the filter so.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load helpers
load image
load world-setup

as_root() { pinwrap run --as-root "${@:1:$#-1}" sh -c "${!#}"; }

# A server on port 80 of ADDRESS, from a thread, which answers one client of its own.
SERVE='import socket, sys, threading, urllib.request as u
def listen(address):
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return socket.create_server((address, 80), family=family, dualstack_ipv6=":" in address)
def serve():
    with listen(sys.argv[1]) as server, socket.create_connection(("127.0.0.1", 80)):
        print("served", server.accept()[0].getsockname()[1])
        for url in sys.argv[2:]:
            print(u.urlopen(url, timeout=30).read().decode().strip())
        try:
            listen(sys.argv[1])
        except OSError:
            print("in use")
for _ in range(2):
    thread = threading.Thread(target=serve)
    thread.start()
    thread.join()'

@test "the command is root, and what it makes is yours" {
	run -0 as_root 'id -u; id -g; id -un; echo "$USER $HOME"; touch made; stat -c %U made'
	assert_equal "$output" $'0\n0\nroot\nroot '"$HOME"$'\nroot'
	assert_equal "$(stat -c %u made)" "$EUID"
}

@test "it has two capabilities, and can gain no other" {
	run -0 as_root 'grep -E "^(Cap(Prm|Eff|Bnd)|NoNewPrivs)" /proc/self/status | cut -f2'
	assert_equal "${lines[*]}" '000000000000000a 000000000000000a 000000000000000a 1'
}

@test "it passes over the permissions of your own files" {
	mkdir closed
	echo old >closed/file
	chmod 0 closed/file
	chmod 500 closed
	run ! pinwrap run sh -c 'echo new >>closed/file || touch closed/other'
	run -0 as_root 'echo new >>closed/file && touch closed/other && cat closed/file'
	assert_equal "$output" $'old\nnew'
}

@test "so does cp, but only inside, and not where a path is hidden or read-only" {
	((EUID != 0)) || skip "the host's root goes by a file's mode"
	mkdir closed kept "$T/frozen"
	echo old | tee closed/file kept/file secret "$T/unreadable" >"$T/sent"
	chmod 0 closed/file "$T/unreadable"
	chmod 500 closed "$T/frozen"
	pinwrap start box --parent $$
	refused target-invalid cp "$T/sent" box:closed/
	refused source-unavailable cp box:closed/file "$T/fetched"
	pinwrap stop box

	pinwrap start box --parent $$ --as-root --hide secret --set workspace.read-only=kept
	pinwrap cp "$T/sent" box:closed/
	pinwrap cp box:closed "$T/fetched"
	assert_equal "$(cat "$T"/fetched/{file,sent})" $'old\nold'
	refused target-invalid cp "$T/sent" box:kept/file
	refused target-invalid cp "$T/sent" box:secret
	refused source-type cp box:secret "$T/leaked"
	refused source-unavailable cp "$T/unreadable" box:
	run -1 pinwrap cp box:closed/sent "$T/frozen/"
	assert_contains "$output" 'Permission denied'
	pinwrap stop box
}

@test "changes of owner and identity succeed without effect" {
	touch file
	tar -cf foreign.tar --owner=77 --group=78 file
	local script='import os
os.chown("file", 77, 78); os.lchown("file", 77, 78); os.fchown(0, 77, 78)
os.setgroups([78]); os.setgid(78); os.setregid(78, 78); os.setresgid(78, 78, 78)
os.setreuid(77, 77); os.setresuid(77, 77, 77); os.setuid(77)
print(os.getuid(), os.getgid(), os.stat("file").st_uid)'
	run ! pinwrap run python3 -c "$script" <file
	local flags
	for flags in '' --trace --set=seccomp.multiarch=yes --set=seccomp.deny=ptrace; do
		run -0 --separate-stderr pinwrap run --as-root ${flags:+"$flags"} python3 -c "$script" <file
		assert_equal "$output" '0 0 0'
	done
	as_root 'tar -xf foreign.tar'
	assert_equal "$(stat -c %u file)" "$EUID"
}

@test "a call that the policy denies fails for root too" {
	touch file
	local flags
	for flags in '' --trace; do
		run -1 as_root ${flags:+"$flags"} --set seccomp.deny=fchownat 'chown 77 file'
		assert_contains "$output" 'Operation not permitted'
	done
}

@test "it can't write a sysctl, or reach into the init" {
	run -0 as_root 'echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/kernel/shmmni;
		cat /proc/1/environ; ls /proc/1/root/; true'
	assert_equal "$(grep -c 'Read-only file system' <<<"$output")" 2
	assert_equal "$(grep -c 'Permission denied' <<<"$output")" 2
}

@test "any user can bind port 80 in the sandbox's own network, and not in the host's" {
	local twice=$'served 80\nin use\nserved 80\nin use' setting=/proc/sys/net/ipv4/ip_unprivileged_port_start
	run -0 pinwrap run python3 -c "$SERVE" 0.0.0.0
	assert_equal "$output" "$twice"
	run -0 pinwrap run --as-root python3 -c "$SERVE" 0.0.0.0
	assert_equal "$output" "$twice"
	run -0 pinwrap run --allow a.test python3 -c "$SERVE" 127.0.0.1
	assert_equal "$output" "$twice"
	run -0 pinwrap run --as-root --net host cat "$setting"
	assert_equal "$output" 1024
}

@test "root serves port 80 on every address beside an allowlist, and still reaches allowed hosts" {
	local once=$'served 80\n'"reached $PUBLIC 80"$'\nin use' flags addresses=(0.0.0.0) address
	! world_has_ipv6 || addresses+=(::)
	for address in "${addresses[@]}"; do
		for flags in --allow=a.test '--allow=*.test' '--allow=a.test --trace'; do
			read -ra flags <<<"$flags"
			run -0 --separate-stderr pinwrap run --as-root "${flags[@]}" \
				python3 -c "$SERVE" "$address" http://a.test/
			assert_equal "$output" "$once"$'\n'"$once"
		done
	done
}

@test "so does a command of a named sandbox" {
	pinwrap start box --parent $$ --as-root --allow a.test
	run pinwrap exec box python3 -c "$SERVE" 0.0.0.0 http://a.test/
	pinwrap stop box
	assert_equal "${lines[*]:0:3}" "served 80 reached $PUBLIC 80 in use"
}

@test "in an image the allowlist lets through what it names, and tells of the rest" {
	make_image "$T/image"
	ln -s ../run/resolver/resolv.conf "$T/image/etc/resolv.conf"
	run -0 --separate-stderr as_root --root "$T/image" --allow a.test \
		'wget -qO- http://a.test/; wget -qO- http://b.test/; until grep b.test /.pinwrap/network; do sleep 0.1; done'
	assert_equal "${lines[0]}" "reached $PUBLIC 80"
	assert_contains "${lines[1]}" 'refused b.test'
}

#!/usr/bin/env bats
# Nothing else is there.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts

@test "the arguments arrive byte for byte" {
	assert_equal "$(pinwrap run -- printf '[%s]' 'a b' '' '!x' '$y' "it's" $'\xff\n.')" \
		"[a b][][!x][\$y][it's]["$'\xff\n.]'
	assert_equal "$(pinwrap run printf '%s' --version)" --version
}

@test "pinwrap says nothing when all is well" {
	run -0 pinwrap run true
	assert_equal "$output" ""
	run -0 pinwrap run touch ran
	assert_equal "$output$(ls)" ran
	run -0 pinwrap check
	assert_equal "$output" ""
}

@test "with no command, it runs the user's shell" {
	assert_equal "$(echo 'echo $0' | SHELL=/bin/sh pinwrap run)" /bin/sh
	assert_equal "$(echo 'echo $0' | SHELL=$T/elsewhere pinwrap run)" /bin/bash
}

@test "the host's home, temporary files and secrets in /etc are not there" {
	touch "$HOME/private" "$T/outside"
	assert_equal "$(inside 'ls -A ~ /var/tmp | xargs')" "$HOME: /var/tmp:"
	inside "for path in $T/outside /etc/shadow /etc/ssh /etc/ssl/private /run /sys/kernel /root/.ssh
		do test ! -e \$path || exit; done"
}

@test "the root and the system are read-only, also for root" {
	local path
	for path in /new /etc/passwd /usr/new /etc/alternatives/new; do
		run ! pinwrap run touch "$path"
		assert_contains "$output" "Read-only file system"
	done
	pinwrap run test ! -w /proc/sys/kernel/core_pattern
	inside 'echo works >/dev/null'
	is_root || return 0
	inside 'grep -q " /dev/null ro," /proc/self/mountinfo'
}

@test "each namespace is new, and the host's network is there only if asked for" {
	local name
	for name in user mnt pid ipc uts cgroup net; do
		[[ $(pinwrap run readlink "/proc/self/ns/$name") != "$(readlink "/proc/self/ns/$name")" ]]
	done
	assert_equal "$(pinwrap run --net host readlink /proc/self/ns/net)" "$(readlink /proc/self/ns/net)"
	assert_equal "$(inside 'tail -n +3 /proc/net/dev | cut -d: -f1 | grep -c "lo$"')" 1
}

@test "a server on the host's loopback is reached only with the host's network" {
	python3 -c 'import socket
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
server.accept()[0].sendall(b"hello")' >"$T/port" 3>&- &
	eventually test -s "$T/port"
	run ! pinwrap run socat -u "TCP:localhost:$(cat "$T/port")" -
	assert_equal "$(pinwrap run --net host socat -u "TCP4:localhost:$(cat "$T/port")" -)" hello
	wait $!
}

@test "the environment is cleared but for what the policy keeps or sets" {
	assert_equal "$(env -i HOME="$HOME" PATH="$PATH" TOKEN=x LANG=C TERM=dumb pinwrap run env | cut -d= -f1 | sort | xargs)" \
		"HOME LANG LOGNAME PATH PINWRAP PWD TERM USER"
	assert_equal "$(TOKEN=x APP_A=1 inside -e TOKEN -e 'APP_*' -e 'NEW=a b' 'echo "$TOKEN $APP_A $NEW $PINWRAP"')" \
		"x 1 a b 1"
}

@test "no value of a variable is in an argv" {
	before_bwrap "printf '%s\n' \"\$@\" >$T/argv; cat /proc/\$\$/environ >>$T/argv"
	assert_equal "$(TOKEN=hunter2 pinwrap run -e TOKEN printenv TOKEN)" hunter2
	assert_contains "$(cat "$T/argv")" --as-pid-1
	assert_lacks "$(cat "$T/argv")" hunter2
}

@test "PATH has the policy's entries, then the host's that are mounted, and never the workspace's" {
	mkdir bin "$T/tools" "$T/unmounted"
	assert_equal "$(PATH=$PWD/bin:$T/unmounted:$T/tools:.:$BUILD:/usr/bin \
		pinwrap run --ro "$T/tools" --set env.path=/first printenv PATH)" \
		"/first:$T/tools:/usr/bin:/usr/local/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
}

@test "only descriptors 0 to 2 reach the command" {
	assert_equal "$(inside --set "mounts.overlay=$HOME" 'ls /proc/$$/fd; true' 7<. 200</dev/null | xargs)" "0 1 2"
}

@test "the limit on open files is the caller's, however many mounts there are" {
	mkdir "$T/many"
	touch "$T/many/"{1..100}
	ulimit -Sn 64
	assert_equal "$(inside --set "mounts.ro,glob=$T/many/*" 'ulimit -Sn')" 64
}

@test "a mirrored link stays a link if it works inside, and else becomes what it leads to" {
	echo content >"$T/real"
	ln -s real "$T/outward"
	ln -s /usr/bin/env "$T/inward"
	assert_equal "$(inside --set "mounts.mirror=$T/outward" --set "mounts.mirror=$T/inward" \
		"cd $T; test ! -L outward && cat outward; readlink inward")" $'content\n/usr/bin/env'
	chmod 600 "$T/real"
	never_starts source-unavailable --set "mounts.mirror=$T/real"
}

@test "the profile system has no workspace" {
	touch file
	assert_equal "$(inside -p system "pwd; test ! -e $PWD/file")" "$HOME"
}

@test "a policy may mount its own /etc, and the generated files give way" {
	mkdir "$T/etc"
	echo mine >"$T/etc/passwd"
	assert_equal "$(inside --ro "$T/etc:/etc" 'ls /etc; cat /etc/passwd')" $'passwd\nmine'
}

@test "a command that is only on the host gets 127, and the flag that brings it in" {
	mkdir -p "$HOME/.local/bin" "$HOME/tools/kit/bin"
	printf '#!/bin/sh\necho found\n' | tee "$HOME/.local/bin/plain" >"$HOME/tools/kit/bin/real"
	printf '#!%s\n' "$HOME/tools/kit/bin/real" >script
	chmod +x "$HOME/.local/bin/plain" "$HOME/tools/kit/bin/real" script
	ln -s "$HOME/tools/kit/bin/real" "$HOME/.local/bin/linked"
	PATH=$HOME/.local/bin:$PATH
	local command flags
	for command in plain linked ./script; do
		run -127 pinwrap run "$command"
		read -ra flags <<<"${output##*add: }"
		assert_equal "$(pinwrap run "${flags[@]}" "$command")" found
	done
	assert_equal "${flags[*]}" "--ro $HOME/tools/kit"
	run -127 pinwrap run nowhere-at-all
	assert_equal "$output" "pinwrap: nowhere-at-all: command not found"
}

@test "every command has help, and wrong usage has its own status" {
	local command
	for command in $(pinwrap --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
		run -0 pinwrap "$command" --help
		assert_contains "${lines[0]}" "Usage: pinwrap $command"
		refused usage "$command" --no-such-flag
	done
	assert_equal "$command" list
	refused usage chek
	assert_contains "$output" 'did you mean "check"'
	refused usage run --timeot 1 true
	assert_contains "$output" 'did you mean --timeout'
	refused usage run --timeout
	[[ $(pinwrap --version) =~ ^pinwrap\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "the README's tour tells a sandbox from the host" {
	git init -q
	mkdir ~/.ssh
	touch .env
	cp "$REPO/examples/tour" .
	assert_contains "$(./tour | xargs)" "writable $PWD/.git/hooks"
	assert_contains "$(./tour | xargs)" "readable $HOME/.ssh unreadable $HOME/.config readable $PWD/.env"
	assert_equal "$(pinwrap run ./tour | xargs)" \
		"writable $PWD read-only $PWD/.git/hooks read-only /usr read-only /etc unreadable $HOME/.ssh unreadable $HOME/.config unreadable $PWD/.env network none"
}

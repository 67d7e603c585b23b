#!/usr/bin/env bats
# [system] root: an image in the place of the host's system.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts for the sandbox; setup sets IMAGE for each test

load helpers
load image
load named

setup() {
	common_setup
	IMAGE=$T/image
	make_image "$IMAGE"
}

# inside [OPTIONS...] SCRIPT
inside() { pinwrap run --root "$IMAGE" "${@:1:$#-1}" sh -c "${!#}"; }

# make_bundle DIRECTORY CONFIG
make_bundle() {
	mkdir "$1"
	mv "$IMAGE" "$1/rootfs"
	echo "$2" >"$1/config.json"
	IMAGE=$1
}

@test "the image takes the place of the host's system, and the workspace is as ever" {
	echo mine >file
	echo secret >.env
	run -0 inside 'cat /etc/os-release file; ls /usr; pwd; cat .env 2>/dev/null || echo new >made'
	assert_contains "$output" $'ID=test\nmine\nbin\n'
	assert_lacks "$output" share
	assert_equal "${lines[-1]}" "$PWD"
	assert_equal "$(<made)" new
}

@test "writes vanish, runs side by side don't see each other's, and the image stays as it was" {
	local before number
	before=$(listing "$IMAGE")
	for number in 1 2 3 4 5 6; do
		inside --allow a.test "! ls /new 2>/dev/null && mkdir /new && echo $number >>/etc/os-release &&
			rm /usr/bin/ls && sleep 0.2 && cat /etc/os-release" >"$T/out.$number" 3>&- &
	done
	wait
	for number in 1 2 3 4 5 6; do
		assert_equal "$(<"$T/out.$number")" "ID=test"$'\n'"$number"
	done
	assert_equal "$(listing "$IMAGE")" "$before"
	assert_equal "$(ls -A "$HOME/.local/state/pinwrap/scratch")" ''
}

@test "the vanishing layer lies on disk, and a killed run's is swept" {
	start --root "$IMAGE" --memory 32M
	in_box 'dd if=/dev/zero of=/large bs=1M count=64 2>/dev/null'
	find "$HOME/.local/state/pinwrap" -name large -size 64M | grep .
	kill -KILL "$(owner_of box)"
	swept() { pinwrap run true && [[ ! $(ls -A "$HOME/.local/state/pinwrap/scratch") ]]; }
	eventually swept
}

@test "with mode ro nothing can be written, and no state directory is needed" {
	local before
	before=$(listing "$IMAGE")
	touch "$T/file"
	XDG_STATE_HOME=$T/file/state run -0 inside --as-root --set system.mode=ro \
		'touch /new /etc/os-release /root/new; touch /tmp/new made'
	assert_equal "$(grep -c 'Read-only file system' <<<"$output")" 3
	assert_equal "$(listing "$IMAGE")" "$before"
}

@test "with mode rw the command's writes last, and nothing of pinwrap's does" {
	local before
	git init -q
	before=$(cd "$IMAGE" && find . | sort)
	inside --as-root --allow a.test --set system.mode=rw 'mkdir /testbed && echo 1 >/testbed/file'
	assert_equal "$(<"$IMAGE/testbed/file")" 1
	rm -r "$IMAGE/testbed"
	assert_equal "$(cd "$IMAGE" && find . | sort)" "$before"
}

@test "the image is read-only through the workspace and any other mount, unless its mode is rw" {
	mv "$IMAGE" image
	IMAGE=$PWD/image
	local script='touch image/new; touch /other/new; touch /opt/new; mv image moved; echo done'
	run -0 inside --as-root --rw image/etc:/other --rw image/opt:/opt "$script"
	assert_equal "$(find image -name new)" ''
	run -0 inside --set workspace.writable=image/etc/ 'touch image/etc/new; echo done'
	assert_equal "$(find image -name new)" ''
	run -0 inside --rw image/etc:/other --set system.mode=rw 'touch image/new /other/new'
	assert_equal "$(find image -name new | wc -l)" 2
}

@test "a private copy of a directory of the image is writable" {
	assert_equal "$(inside -w "$IMAGE/opt" --set workspace.freeze=yes 'echo made >made; cat made')" made
	[[ ! -e $IMAGE/opt/made ]]
}

@test "a directory of the image can be the workspace of a draft" {
	mkdir "$IMAGE/testbed"
	echo old >"$IMAGE/testbed/file"
	local flags=(-w "$IMAGE/testbed" --set workspace.target=/testbed)
	run -1 inside "${flags[@]}" 'echo new >/testbed/file'
	inside "${flags[@]}" --draft try 'echo new >file'
	run -0 pinwrap diff try
	assert_contains "$output" $'-old\n+new'
	assert_equal "$(<"$IMAGE/testbed/file")" old
}

@test "links resolve inside: in a target, in a generated file's place, and one that names the host" {
	mkdir "$T/data" "$T/host"
	echo data >"$T/data/file"
	echo host >"$T/host/file"
	ln -s "$T/host" "$IMAGE/absolute"
	ln -s ../../../../../../../../.."$T/host/resolv.conf" "$IMAGE/etc/resolv.conf"
	ln -s /run/hosts "$IMAGE/etc/hosts"
	local mode
	for mode in overlay ro rw; do
		run -0 inside --set system.mode=$mode --set mounts.tmpfs= --allow a.test \
			--ro "$T/data:/var/run/data" --ro "$T/data:/absolute/data" \
			'cat /run/data/file /absolute/data/file /etc/hosts /etc/resolv.conf; ! cat /absolute/file'
		assert_contains "$output" $'data\ndata\n127.0.0.1 localhost'
		assert_contains "$output" 'nameserver 127.0.0.1'
		assert_equal "$(ls "$T/host")" file
	done
}

@test "a link can't lead a mount into the workspace, onto another mount, or away from /proc" {
	mkdir "$T/data"
	ln -s "$PWD/planted" "$IMAGE/etc/hosts"
	refused target-invalid run --root "$IMAGE" true
	assert_contains "$output" 'a symlink in the image leads mount target /etc/hosts'
	rm "$IMAGE/etc/hosts"
	local place
	for place in "$PWD" "$PWD/sub" /proc/sys / "${PWD%/*}"; do
		ln -sfn "$place" "$IMAGE/data"
		refused target-invalid check --root "$IMAGE" --rw "$T/data:/data"
	done
	for place in proc dev; do
		ln -s /run "$IMAGE/$place"
		refused target-invalid run --root "$IMAGE" true
		rm "$IMAGE/$place"
	done
	assert_equal "$(ls -A)" ''
}

@test "a workspace behind a link of the image works, with its protections and results" {
	ln -s opt "$IMAGE/work"
	ln -s /tmp "$IMAGE/var/tmp"
	echo secret >.env
	run -0 inside --set workspace.target=/work/here --set output.collect=result \
		--set output.collect-to="$T/results" 'pwd; ! cat .env 2>/dev/null && echo 1 >result'
	assert_equal "$output" /opt/here
	assert_equal "$(<"$T/results/result")" 1
}

@test "an absolute hide or read-only matches in the image, through its links, in each mode" {
	mkdir -p "$IMAGE/run/keys" "$IMAGE/opt/task/tests"
	echo secret | tee "$IMAGE/run/keys/key" "$IMAGE/opt/oracle" >"$IMAGE/opt/task/tests/case"
	ln -s /opt/oracle "$IMAGE/answers"
	run -0 inside 'cat /run/keys/key /answers; touch /opt/task/tests/new'
	local mode
	for mode in overlay ro rw; do
		run -0 inside --as-root --set system.mode=$mode --hide /var/run/keys --hide /answers \
			--set mounts.read-only=/opt/task/tests \
			'cat /run/keys/key /opt/oracle; touch /opt/task/tests/new; mv /opt/task /opt/moved;
			cat /opt/task/tests/new; true'
		assert_lacks "$output" secret
		assert_contains "$output" 'Read-only file system'
		[[ -e $IMAGE/opt/task/tests/case ]]
	done
	refused source-unavailable run --root "$IMAGE" --hide /opt/nothing-here true
}

@test "you have your name, and the image's users keep theirs" {
	run -0 inside 'id -un; id -u; id -u service; echo "$USER $HOME"'
	assert_equal "$output" "$(id -un)"$'\n'"$EUID"$'\n77\n'"$(id -un) $HOME"
	echo "other:x:$EUID:1::/:/bin/sh" >>"$IMAGE/etc/passwd"
	run -0 inside 'id -un'
	assert_equal "$output" "$(id -un)"
}

@test "root has the image's own home and accounts, and can change them" {
	echo 'set up' >"$IMAGE/root/.profile"
	run -0 inside --as-root -p system \
		'pwd; cat ~/.profile; echo new:x:78:78::/: >>/etc/passwd; id -u new; id -un'
	assert_equal "$output" $'/root\nset up\n78\nroot'
}

@test "the host's locale and zone stay out unless they are kept" {
	TZ=Asia/Tokyo run -0 inside 'echo "[$LANG$TZ]"'
	assert_equal "$output" '[]'
	TZ=Asia/Tokyo run -0 inside -e LANG -e TZ 'echo "[$LANG $TZ]"'
	assert_equal "$output" '[C.UTF-8 Asia/Tokyo]'
}

@test "an image may be nothing but a static program" {
	mkdir -p "$T/bare/app"
	printf '%s\n' '#include <pwd.h>' '#include <stdio.h>' 'int main(void) {' \
		'char line[99]; return fputs(fgets(line, 99, fopen("/etc/passwd", "r")), stdout) < 0; }' |
		cc -static -xc -o "$T/bare/app/hello" -
	local mode
	for mode in overlay ro rw; do
		run -0 pinwrap run --root "$T/bare" --set system.mode=$mode --as-root /app/hello
		assert_equal "$output" root:x:0:0::/root:/bin/sh
		assert_equal "$(ls -A "$T/bare")" app
	done
	run -127 pinwrap run --root "$T/bare" sh
	assert_contains "$output" "the image $T/bare lacks it"
}

@test "a bundle from umoci gives its environment and directory as defaults" {
	umoci init --layout "$T/layout"
	umoci new --image "$T/layout:task"
	umoci insert --rootless --image "$T/layout:task" "$IMAGE" /
	umoci config --image "$T/layout:task" --config.workingdir /opt --config.cmd false \
		--config.env ONE=image --config.env TWO=image --config.env PATH=/opt:/bin
	umoci unpack --rootless --image "$T/layout:task" "$T/bundle"
	refused source-type run --root "$T/layout" true
	assert_contains "$output" 'umoci unpack'
	IMAGE=$T/bundle
	run -0 inside -p system -e TWO=policy 'echo "$ONE $TWO $PATH $PWD"'
	assert_equal "$output" 'image policy /opt:/bin /opt'
	run -0 inside pwd
	assert_equal "$output" "$PWD"
}

@test "nothing else of a bundle's configuration is obeyed" {
	mkdir "$T/host"
	make_bundle "$T/bundle" "$(jq -n --arg host "$T/host" '{ociVersion: "1.0.2",
		root: {path: "rootfs"}, hostname: "other",
		process: {user: {uid: 77}, env: ["PINWRAP=0"], rlimits: [{hard: 18446744073709551615}]},
		mounts: [{destination: "/host", source: $host, type: "bind"}],
		hooks: {prestart: [{path: "/bin/touch", args: ["touch", "\($host)/ran"]}]}}')"
	run -0 inside 'echo "$(id -u) $(hostname) $PINWRAP"; ! ls /host 2>/dev/null'
	assert_equal "$output" "$EUID pinwrap 1"
	assert_equal "$(ls "$T/host")" ''
}

@test "a bundle that is broken, or names a root outside itself, is refused" {
	make_bundle "$T/bundle" ''
	local config
	for config in '' '{"root":' '{"root":{"path":"/"}}' '{"root":{"path":"../home"}}' \
		'{"process":{"env":["A"]}}' '{"process":{"env":"A=1"}}' '{"process":{"cwd":"opt"}}'; do
		echo "$config" >"$IMAGE/config.json"
		refused source-type check --root "$IMAGE"
		assert_contains "$output" "$IMAGE/config.json"
	done
	echo '{"process":{"cwd":"/missing"}}' >"$IMAGE/config.json"
	refused source-unavailable check --root "$IMAGE" -p system
	mv "$IMAGE/rootfs" "$T/elsewhere"
	ln -s ../elsewhere "$IMAGE/rootfs"
	refused source-symlink run --root "$IMAGE" true
}

@test "a bundle's directory that the sandbox lacks is named" {
	mkdir -p "$IMAGE/tmp/build" "$T/data"
	make_bundle "$T/bundle" '{"process":{"cwd":"/tmp/build"}}'
	refused source-unavailable check --root "$IMAGE" -p system
	assert_contains "$output" 'starts in /tmp/build, but the sandbox has an empty /tmp'
	run -0 inside -p system --set mounts.tmpfs= pwd
	assert_equal "$output" /tmp/build
	run -0 inside -p system --ro "$T/data:/tmp/build/data" pwd
	assert_equal "$output" /tmp/build

	echo '{"process":{"cwd":"/data/missing"}}' >"$IMAGE/config.json"
	for _ in {1..10}; do
		refused target-invalid run --root "$IMAGE" -p system --set limits.cpus=1 --ro "$T/data:/data" true
		assert_contains "$output" "can't enter /data/missing"
	done
}

@test "an image's own config.json makes it no bundle" {
	echo '{"port": 80}' >"$IMAGE/config.json"
	run -0 inside 'cat /config.json'
	assert_equal "$output" '{"port": 80}'
}

@test "digest pins an image, and a bundle with its configuration" {
	local digest
	digest=$(pinwrap digest "$IMAGE" | cut -d' ' -f1)
	inside --set system.digest="$digest" --set system.digest-cache=yes true
	echo ID=tset >"$IMAGE/etc/os-release"
	refused digest-mismatch run --root "$IMAGE" --set system.digest="$digest" true

	make_bundle "$T/bundle" '{}'
	digest=$(pinwrap digest "$IMAGE" | cut -d' ' -f1)
	inside --set system.digest="$digest" --report "$T/report" true
	assert_equal "$(jq -c '.mounts[0] | [.source, .target, .mode, .digest]' "$T/report")" \
		"[\"$IMAGE/rootfs\",\"/\",\"overlay\",\"$digest\"]"
	echo '{"process":{"env":["A=1"]}}' >"$IMAGE/config.json"
	refused digest-mismatch check --root "$IMAGE" --set system.digest="$digest"
}

@test "the emulated root writes in a frozen image, and anyone else is told how to" {
	pinwrap freeze --keep-links "$IMAGE" "$T/frozen"
	IMAGE=$T/frozen
	run -0 inside --as-root 'touch /opt/new && echo more >>/etc/os-release'
	assert_equal "$output" ''
	pinwrap verify "$IMAGE"
	run -1 inside 'touch /opt/new'
	assert_contains "$output" "$IMAGE is frozen, so only the emulated root can write in it"
	run -0 inside --set system.mode=ro true
	assert_equal "$output" ''
	refused source-unavailable check --root "$IMAGE" --as-root --set system.mode=rw
	assert_contains "$output" "pinwrap thaw $IMAGE"
	pinwrap thaw "$IMAGE"
	run -0 inside 'touch /opt/new'
	assert_equal "$output" ''
}

@test "mode rw refuses an image whose top is read-only, as Fedora's is, with a way out" {
	chmod 555 "$IMAGE"
	inside --as-root 'touch /new'
	refused source-unavailable run --root "$IMAGE" --as-root --set system.mode=rw true
	assert_contains "$output" "chmod -R u+rwX $IMAGE"
	chmod -R u+rwX "$IMAGE"
	inside --as-root --set system.mode=rw 'touch /new'
	[[ -e $IMAGE/new ]]
}

@test "what is no image is refused by run and check, with a way out" {
	mkdir -p "$T/empty" "$T/notes/src" "$T/images"
	touch "$T/notes/src/main.c" "$T/image.tar"
	local path
	for path in "$T/empty" "$T/notes" "$T/image.tar" /; do
		refused source-type run --root "$path" true
		refused source-type check --root "$path"
	done
	refused source-unavailable check --root debian:12
	assert_contains "$output" 'pinwrap fetches none'
	mv "$IMAGE" "$T/images/task"
	refused source-type check --root "$T/images"
	assert_contains "$output" "such as $T/images/task"
	ln -s images/task "$T/current"
	refused source-symlink check --root "$T/current"
	assert_contains "$output" '--set system.follow=yes'
	pinwrap run --root "$T/current" --set system.follow=yes true
	refused policy-conflict check --set system.mode=rw
}

@test "a state directory that can't hold the layer is refused by run and check alike" {
	touch "$T/file"
	local -x XDG_STATE_HOME=$T/file/state
	refused sandbox-unavailable check --root "$IMAGE"
	refused sandbox-unavailable run --root "$IMAGE" true
	assert_contains "$output" XDG_STATE_HOME
}

@test "a named sandbox keeps its writes from command to command, and cp reaches them" {
	start --root "$IMAGE" --as-root -p system
	in_box 'echo one >/var/run/file'
	echo two >sent
	pinwrap cp sent box:/var/run/sent
	run -0 in_box 'cat /run/file /run/sent; id -u'
	assert_equal "$output" $'one\ntwo\n0'
	pinwrap cp box:/var/run/file fetched
	assert_equal "$(<fetched)" one
}

@test "explain follows the image's links, and its output is a policy for the same sandbox" {
	run -0 pinwrap explain --root "$IMAGE" /bin/sh /var/run /usr/share
	assert_contains "${lines[0]}" "temporary  /bin/sh  (the image $IMAGE"
	assert_contains "${lines[1]}" 'temporary  /var/run'
	assert_contains "${lines[2]}" 'absent     /usr/share'
	run -0 pinwrap explain --root "$IMAGE" --set system.mode=ro /etc/os-release
	assert_contains "$output" read-only
	pinwrap explain --root "$IMAGE" --as-root >"$T/again.ini"
	run -0 pinwrap run -p "$T/again.ini" sh -c 'id -u; cat /etc/os-release'
	assert_equal "$output" $'0\nID=test'
}

@test "--trace offers the host's data and a writable image, but not the host's system" {
	mkdir -p "$T/data"
	touch "$T/data/input"
	run inside --trace --set mounts.tmpfs= --set system.mode=ro \
		"cat $T/data/input /usr/bin/python3; touch /opt/new"
	assert_contains "$output" "ro = $T/data/input"
	assert_contains "$output" 'mode = overlay'
	assert_lacks "$output" '= /usr/bin'
}

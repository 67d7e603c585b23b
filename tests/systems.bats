#!/usr/bin/env bats
# Other distributions, imitated: their bubblewraps by stand-ins, and their layouts in a namespace.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load image
load mounts

NEW_USER_NAMESPACE=(unshare --user true)

bwrap_0_6() {
	before_bwrap '[ "$1" != --help ] || { bwrap --help | grep -Eve "--(disable-userns|size)|overlay"; exit; }
		for word; do
			case $word in --disable-userns | --size | --*overlay*) echo "bwrap: Unknown option $word" >&2; exit 1; esac
		done'
}

@test "with bubblewrap 0.6, runs, drafts, named sandboxes and the size of /tmp work" {
	bwrap_0_6
	pinwrap run --draft fix touch new
	pinwrap apply fix
	[[ -e new ]]
	pinwrap start box --parent $$
	assert_equal "$(pinwrap exec box ls)" new
	pinwrap stop box
	assert_equal "$(($(pinwrap run --set limits.tmp-size=1M stat -f -c '%b * %S' /tmp)))" $((1 << 20))
	run -0 pinwrap doctor
}

@test "with bubblewrap 0.6, the filter alone refuses user namespaces, or the run is refused" {
	bwrap_0_6
	for option in --as-root --trace --set=seccomp.allow=clone; do
		run -1 pinwrap run "$option" "${NEW_USER_NAMESPACE[@]}"
		assert_contains "$output" 'Operation not permitted'
	done
	for call in unshare clone3 UNSHARE; do
		refused sandbox-unavailable run --set "seccomp.allow=$call" touch ran
		assert_contains "$output" 'would allow user namespaces'
	done
	[[ ! -e ran ]]
	is_root || pinwrap run --set seccomp.nested-sandboxes=yes "${NEW_USER_NAMESPACE[@]}"
}

@test "with bubblewrap 0.6 and no attaching, a run works, but for the size of /tmp" {
	! is_root || skip 'root is refused where nothing can be attached'
	bwrap_0_6
	export PINWRAP_MOUNTS=bwrap
	pinwrap run true
	refused sandbox-unavailable run --set limits.tmp-size=1M true
	assert_contains "$output" 'bubblewrap 0.7'
}

# As systemd-nspawn has it. The kernel mounts a new /proc only while a whole one is in sight.
read_only_sysctls() {
	mkdir -p "$T/proc"
	bwrap --dev-bind / / --unshare-user --uid 1000 --bind /proc "$T/proc" --ro-bind /proc/sys /proc/sys "$@"
}

@test "with a read-only /proc/sys, the filter alone refuses user namespaces, and overlays work" {
	run -1 read_only_sysctls pinwrap run sh -c "echo ran; ${NEW_USER_NAMESPACE[*]}"
	assert_contains "$output" $'ran\nunshare: unshare failed: Operation not permitted'
	make_image "$T/image"
	read_only_sysctls pinwrap run --root "$T/image" --draft fix touch /opt/new new
	assert_equal "$(pinwrap diff --name-status fix | xargs)" 'A new'
}

# "tests/vm/run --others systems" runs this file on such a kernel.
before_linux_6_6() {
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 strace -qq -o "$T/trace" -e trace=fsetxattr \
		-e inject=fsetxattr:error=EOPNOTSUPP "$@"
}

@test "before Linux 6.6, an overlay's writes lie on disk, and a directory can be replaced" {
	local scratch=$HOME/.local/state/pinwrap/scratch
	mkdir -p old/older
	run -0 before_linux_6_6 pinwrap run --set workspace.mode=overlay sh -c \
		'rm -r old && mkdir old && ls -A old && stat -f -c %b .'
	[[ -d $scratch ]]
	assert_equal "$output" "$(stat -f -c %b "$scratch")"
	assert_equal "$(find . "$scratch" -mindepth 1)" $'./old\n./old/older'
}

@test "before Linux 6.6, an overlay's writes count as temporary files all the same" {
	local options=(--set workspace.mode=overlay --set limits.tmp-size=4M --report "$T/report")
	before_linux_6_6 pinwrap run "${options[@]}" sh -c 'head -c 3M /dev/zero >fill'
	run -124 before_linux_6_6 pinwrap run "${options[@]}" sh -c 'head -c 3M /dev/zero | tee fill >/tmp/fill'
	assert_equal "$(jq -r .limit "$T/report")" tmp-size
	run -124 before_linux_6_6 pinwrap run "${options[@]}" sh -c 'head -c 5M /dev/zero >fill; sleep 600'
	before_linux_6_6 -f --detach-on=execve pinwrap start box --parent $$ "${options[@]:0:4}" 3>&- &
	eventually pinwrap exec box true
	run -124 pinwrap exec box sh -c 'head -c 5M /dev/zero >fill'
	pinwrap exec box rm fill
	pinwrap stop box
	wait $!
}

@test "before Linux 6.6, they count in a report's peak memory without any limit, too" {
	before_linux_6_6 pinwrap run --set workspace.mode=overlay --set limits.cgroup=off --report "$T/report" \
		sh -c 'head -c 30M /dev/zero >fill'
	assert_equal "$(jq '.peak_memory_bytes / 1048576 | . >= 30 and . < 60' "$T/report")" true
}

@test "before Linux 6.6, an overlay that holds the state directory is still had" {
	mkdir -p "$T/data/state"
	XDG_STATE_HOME=$T/data/state run -0 before_linux_6_6 pinwrap run --set "mounts.overlay=$T/data" \
		sh -c 'echo written >"$0"; cat "$0"' "$T/data/new"
	assert_equal "$output" written
	[[ ! -e $T/data/new ]]
}

@test "Fedora's and RHEL's roots are found by their hashed links, and a key beside them stays out" {
	local hashed=etc/pki/ca-trust/extracted/pem/directory-hash key=$T/etc/pki/tls/certs/mail.pem
	mkdir -p "$T/$hashed" "$T/etc/pki/tls/certs" "$T/etc/ssl"
	cp /etc/{passwd,group} "$T/etc"
	openssl req -x509 -newkey ed25519 -nodes -subj /CN=root -keyout "$key" -out root.pem 2>/dev/null
	chmod 640 "$key"
	hash=$(openssl x509 -hash -noout -in root.pem)
	cp root.pem "$T/$hashed"
	ln -s root.pem "$T/$hashed/$hash.0"
	ln -s "/$hashed/$hash.0" "$T/etc/pki/tls/certs"
	ln -s /etc/pki/tls/certs "$T/etc/ssl/certs"
	for directory in /etc/pki/tls/certs /etc/ssl/certs; do
		run -1 bwrap --dev-bind / / --unshare-user --uid 1000 --bind "$T/etc" /etc pinwrap run \
			sh -c "openssl verify -CApath $directory root.pem; cat $directory/mail.pem 2>/dev/null"
		assert_equal "$output" 'root.pem: OK'
	done
}

# The host's /usr is the one package in the store. Its programs still need their loader in /lib*.
nixos() {
	local layout=(--dir /usr/bin --dir /bin --dir /etc --dir /run --dir /nix/store)
	layout+=(--ro-bind /usr /nix/store/package --ro-bind "$T/generation" /nix/store/generation)
	for directory in /lib /lib64; do
		[[ ! -e $directory ]] || layout+=(--symlink "/nix/store/package$directory" "$directory")
	done
	bwrap --unshare-user --uid 1000 --dev-bind /dev /dev --bind /proc /proc --tmpfs /tmp "${layout[@]}" \
		--symlink /nix/store/generation /run/current-system --symlink /nix/store/generation/etc /etc/static \
		--symlink /etc/static/services /etc/services \
		--symlink /nix/store/package/bin/env /usr/bin/env --symlink /nix/store/package/bin/sh /bin/sh \
		--ro-bind "$BUILD" "$BUILD" --bind "$T" "$T" --setenv PATH "$BUILD:/run/current-system/sw/bin" "$@"
}

@test "on NixOS, programs are found in the store, and drafts work" {
	mkdir -p "$T/generation/etc"
	ln -s /nix/store/package "$T/generation/sw"
	echo 'ssh 22/tcp' >"$T/generation/etc/services"
	git init -q
	echo one >file
	run -0 nixos pinwrap run /bin/sh -c 'command -v cat; /usr/bin/env cat /etc/services; git status --short'
	assert_equal "$output" $'/run/current-system/sw/bin/cat\nssh 22/tcp\n?? file'
	nixos pinwrap run --draft fix sed -i s/one/two/ file
	assert_contains "$(nixos pinwrap diff fix)" $'-one\n+two'
	nixos pinwrap apply fix
	assert_equal "$(cat file)" two
}

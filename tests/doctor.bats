#!/usr/bin/env bats
# pinwrap doctor, on this machine and on ones that are broken for the purpose.
load helpers
load mounts

# verdict NAME [FIELD]: from the JSON in $output.
verdict() {
	jq -r --arg name "$1" ".checks[] | select(.name == \$name) | .${2:-status}" <<<"$output"
}

# only_programs NAME...: a PATH with nothing else on it.
only_programs() {
	local name
	mkdir "$T/few"
	for name; do
		ln -s "$(command -v "$name")" "$T/few/$name"
	done
	echo "$T/few"
}

# bwrap_without OPTION: an older bubblewrap, which neither lists nor takes it.
bwrap_without() {
	before_bwrap "[ \"\$1\" != --help ] || { bwrap --help | grep -ve $1; exit; }
		case \" \$* \" in *' $1 '*) echo 'bwrap: Unknown option $1' >&2; exit 1; esac"
}

@test "what the other tests rely on is ok, and each check is a line" {
	run -0 pinwrap doctor --json
	assert_equal "$(jq .ok <<<"$output")" true
	local name names
	for name in bubblewrap user-namespaces proc run seccomp state protection overlays drafts git \
		image as-root named sampling network credentials; do
		assert_equal "$name $(verdict $name)" "$name ok"
	done
	assert_equal "$(verdict nesting)" "$(if is_root; then echo limited; else echo ok; fi)"
	assert_contains "$(verdict bubblewrap message)" "$(bwrap --version)"
	names=$(jq -r '.checks[] | .status + " " + .name' <<<"$output")
	assert_equal "$(pinwrap doctor | awk '!/^ / { print $1, $2 }')" "$names"
}

@test "its word on cgroups and abstract sockets is what a run reports" {
	pinwrap run --net host --report "$T/report" true
	run -0 pinwrap doctor --json
	assert_equal "$(verdict cgroup) $(verdict landlock)" "$(jq -r '
		[.memory_source == "cgroup", (.caveats | index("abstract-sockets") | not)] |
		map(if . then "ok" else "limited" end) | join(" ")' "$T/report")"
}

@test "it leaves no file behind, and the user's draft of the same name alone" {
	inside --draft trial 'echo mine >file'
	pinwrap doctor
	assert_equal "$(find . "$HOME/.local/state/pinwrap/scratch" -mindepth 1)" ''
	assert_contains "$(pinwrap diff trial)" +mine
}

@test "without bwrap it fails, names the package, and skips what needs it" {
	run -1 env PATH="$(only_programs git)" "$BUILD/pinwrap" doctor --json
	assert_equal "$(jq .ok <<<"$output") $(verdict bubblewrap) $(verdict run)" 'false failed skipped'
	assert_contains "$(verdict bubblewrap hint)" '"bubblewrap"'
}

@test "a bwrap that is too old fails, by the option that it lacks" {
	bwrap_without --ro-bind-fd
	run -1 pinwrap doctor --json
	assert_contains "$(verdict bubblewrap message)" 'has no --ro-bind-fd'
}

@test "a bwrap that hangs is killed, and fails" {
	before_bwrap "[ \"\$1\" != --version ] || { echo \$\$ >'$T/pid'; exec sleep 150; }"
	run -1 timeout -s KILL 120 pinwrap doctor --json
	assert_equal "$(verdict bubblewrap) $(verdict run)" 'failed skipped'
	assert_contains "$(verdict bubblewrap message)" 'did not end within 20 seconds'
	[[ -s $T/pid && ! -e /proc/$(<"$T/pid") ]]
}

@test "a bwrap without overlays limits nothing where mounts are attached" {
	attached
	bwrap_without --overlay-src
	run -0 pinwrap doctor --json
	assert_equal "$(verdict overlays) $(verdict drafts) $(verdict protection)" 'ok ok ok'
}

@test "spelled out, a bwrap without overlays limits those alone" {
	spelled_out
	bwrap_without --overlay-src
	run -0 pinwrap doctor --json
	assert_equal "$(verdict overlays) $(verdict drafts) $(verdict protection)" 'limited skipped ok'
	assert_contains "$(verdict overlays hint)" 0.11
}

@test "a bwrap in the current directory is not run" {
	mkdir bin
	printf '#!/bin/sh\ntouch %s/ran\n' "$T" >bin/bwrap
	chmod +x bin/bwrap
	PATH=$PWD/bin:$PATH run -0 pinwrap doctor --json
	assert_equal "$(jq .ok <<<"$output")" true
	[[ ! -e $T/ran ]]
}

@test "where user namespaces are off, it names the sysctl" {
	run -1 bwrap --dev-bind / / --unshare-user --disable-userns pinwrap doctor
	assert_contains "$output" 'failed   user-namespaces'
	assert_contains "$output" 'hint: raise the sysctl user.max_user_namespaces'
}

@test "where a part of /proc is masked, as in a container, it says how to start that" {
	run -1 bwrap --dev-bind / / --unshare-user --uid 1000 --ro-bind /dev/null /proc/uptime \
		pinwrap doctor --json
	assert_equal "$(verdict user-namespaces) $(verdict proc)" 'ok failed'
	assert_contains "$(verdict proc hint)" unmask
}

# as_on_ubuntu COMMAND...: the suite "vm" pastes the hint, under a real AppArmor.
as_on_ubuntu() {
	echo 1 >"$T/on"
	bwrap --dev-bind / / --unshare-user --uid 1000 --tmpfs /proc/sys/kernel --tmpfs /etc \
		--ro-bind "$T/on" /proc/sys/kernel/apparmor_restrict_unprivileged_userns \
		--ro-bind "$T/on" /etc/apparmor.d/abi/4.0 "$@"
}

@test "where the sysctl says that AppArmor restricts, it gives a profile for this very program" {
	local place="$T/it's \"odd\" {,*}"
	mkdir "$place"
	cp "$BUILD"/{pinwrap,pinwrap-init} "$place"
	run as_on_ubuntu "$place/pinwrap" doctor --json
	assert_equal "$(verdict apparmor)" limited
	assert_contains "$(verdict apparmor hint)" '/it?s??odd??????/pinwrap flags=(unconfined) { userns, }'
	assert_contains "$(verdict apparmor hint)" '.it_s__odd______.pinwrap && sudo apparmor_parser -r /etc/'
}

@test "-p sets a policy's sandbox up, runs nothing, and leaves its files alone" {
	echo earlier >"$T/log"
	policy '[policy]' 'command = touch ran' '[home]' 'keep = kept' '[output]' "stdout = $T/log" \
		"stderr = $T/errors" 'collect = *' "collect-to = $T/results"
	run -0 pinwrap doctor --json -p node -p "$T/p.ini"
	assert_equal "$(verdict policy) $(<"$T/log") $(ls -A)" 'ok earlier '
	[[ ! -e $T/results && ! -e $T/errors ]]
	assert_equal "$(find "$HOME" -name kept)" ''
	run -0 pinwrap doctor --json
	assert_equal "$(verdict policy)" ''
}

@test "-p fails for a policy that is wrong, or that this machine can't enforce" {
	policy '[mounts]' "ro = $T/missing"
	run -1 pinwrap doctor --json -p "$T/p.ini"
	assert_equal "$(jq .ok <<<"$output") $(verdict run) $(verdict policy)" 'false ok failed'
	assert_contains "$(verdict policy message)" 'p.ini:2: mount source does not exist'
	pinwrap run --home kept true
	for text in "[output]|stdout = $T/missing/log" "[mounts]|rw = $HOME/.local/state/pinwrap"; do
		policy "${text%|*}" "${text#*|}"
		run -1 pinwrap doctor --json -p "$T/p.ini"
		assert_equal "$(verdict policy)" failed
	done
	policy '[seccomp]' 'allow = unshare'
	pinwrap doctor -p "$T/p.ini"
	bwrap_without --disable-userns
	run -1 pinwrap doctor --json -p "$T/p.ini"
	assert_contains "$(verdict policy message)" 'would allow user namespaces'
}

@test "-p passes a warning on" {
	policy '[workspace]' 'hide,optional = Shot *.png'
	run -0 pinwrap doctor --json -p "$T/p.ini"
	assert_contains "$(verdict policy message)" 'but '
	assert_contains "$(verdict policy message)" 'Shot *.png'
}

@test "without git, only patches are limited" {
	run -0 env PATH="$(only_programs bwrap getent)" "$BUILD/pinwrap" doctor --json
	assert_equal "$(verdict drafts) $(verdict git)" 'ok limited'
	assert_contains "$(verdict git hint)" 'install git'
}

@test "without the network helper, only the network is limited" {
	mkdir "$T/half"
	cp "$BUILD"/{pinwrap,pinwrap-init} "$T/half"
	run -0 "$T/half/pinwrap" doctor --json
	assert_equal "$(verdict network)" limited
	assert_contains "$(verdict network message)" pinwrap-net
}

@test "without a state directory commands still run" {
	touch "$T/file"
	run -0 env XDG_STATE_HOME="$T/file" pinwrap doctor --json
	assert_equal "$(verdict state) $(verdict overlays) $(verdict run)" 'limited skipped ok'
	assert_contains "$(verdict state hint)" XDG_STATE_HOME
}

@test "inside pinwrap it says so, and its hint works" {
	run -1 pinwrap run --ro "$BUILD" "$BUILD/pinwrap" doctor
	assert_contains "$output" 'inside pinwrap: start the outer sandbox with --set seccomp.nested-sandboxes=yes'
	is_root || pinwrap run --ro "$BUILD" --set seccomp.nested-sandboxes=yes "$BUILD/pinwrap" doctor
}

@test "a gateway that can't start limits credentials alone" {
	SSL_CERT_FILE=$T/missing run -0 pinwrap doctor --json
	assert_equal "$(verdict credentials) $(verdict network)" 'limited ok'
	assert_contains "$(verdict credentials message)" SSL_CERT_FILE
}

#!/usr/bin/env bats
# What was checked is what gets mounted.
# shellcheck disable=SC2016 # policies and scripts are written unexpanded

load helpers
load mounts

setup() {
	common_setup
	mkdir "$T/data"
	echo checked >"$T/data/file"
}

@test "the workspace is writable, and the command starts where the user is" {
	mkdir sub
	cd sub
	assert_equal "$(inside -w .. 'echo made >here; pwd')" "$T/project/sub"
	assert_equal "$(cat here)" made
	assert_equal "$(inside -w .. --set workspace.target=/w pwd)" /w/sub
	assert_equal "$(inside -w "$T/data" pwd)" "$T/data"
}

@test "a read-only workspace can't be written, and an overlay forgets" {
	echo old >file
	run inside --set workspace.mode=ro 'echo new >file'
	assert_contains "$output" "Read-only file system"
	assert_equal "$(inside --set workspace.mode=overlay 'echo new >file; touch more; cat file')" new
	assert_equal "$(cat ./*)" old
}

@test "an overlay on someone else's workspace comes with a warning" {
	local foreign=/usr/include
	! is_root || { foreign=$T/data && chgrp 1 "$foreign"; }
	run -0 pinwrap check -w "$foreign" --set workspace.mode=overlay
	assert_contains "$output" "$foreign belongs to another user or group"
	run -0 pinwrap check --set workspace.mode=overlay
	assert_equal "$output" ""
}

@test "ro, rw, overlay and tmpfs mounts do as they say" {
	mkdir "$T/out" "$T/cache"
	echo old >"$T/cache/file"
	policy '[mounts]' "ro = $T/data" "rw = $T/out" "overlay = $T/cache" 'tmpfs = /scratch'
	run inside -p "$T/p.ini" "cd $T; cat data/file; echo x >out/x; echo new >cache/file
		cat cache/file; echo t >/scratch/t; cat /scratch/t; touch data/x"
	assert_equal "${lines[*]:0:3}" "checked new t"
	assert_contains "${lines[3]}" "Read-only file system"
	assert_equal "$(cat "$T/out/x" "$T/cache/file")" $'x\nold'
}

@test "a mount splits at the last :/" {
	mkdir -p "$T/a:/b"
	echo odd >"$T/a:/b/file"
	assert_equal "$(inside --ro "$T/a:/b:/in" 'cat /in/file')" odd
}

@test "a socket is reachable only when it is mounted as one" {
	socat "UNIX-LISTEN:$T/socket" SYSTEM:'echo hello' 3>&- &
	eventually test -S "$T/socket"
	never_starts source-type --ro "$T/socket"
	assert_contains "$output" 'mode "socket"'
	never_starts source-type --set "mounts.socket=$T/data/file"
	assert_equal "$(pinwrap run --set "mounts.socket=$T/socket" socat -u "UNIX:$T/socket" -)" hello
	wait $!
}

@test "a device works only when it is mounted as one" {
	never_starts source-type --ro /dev/zero:/zero
	never_starts source-type --set "mounts.device=$T/data/file"
	policy '[mount z]' 'source = /dev/zero' 'target = /zero' 'mode = device'
	assert_equal "$(inside -p "$T/p.ini" 'head -c 3 /zero | wc -c')" 3
}

@test "a glob mounts each match, and must have one unless optional" {
	touch "$T/data/a.txt" "$T/data/b.txt"
	assert_equal "$(inside --set "mounts.ro,glob=$T/data/*.txt" "echo \$(ls $T/data)")" "a.txt b.txt"
	never_starts source-unavailable --set "mounts.ro,glob=$T/data/*.none"
	pinwrap run --set "mounts.ro,glob,optional=$T/data/*.none" true
}

@test "a missing source is refused, unless optional or to be created" {
	never_starts source-unavailable --ro "$T/none"
	never_starts source-unavailable -w "$T/none"
	never_starts source-unavailable --read-only none
	pinwrap run --set "mounts.ro,optional=$T/none" true
	pinwrap check --set "mounts.rw,create=$T/new/cache"
	pinwrap explain --argv --set "mounts.rw,create=$T/new/cache"
	[[ ! -e $T/new ]]
	pinwrap run --set "mounts.rw,create=$T/new/cache" touch "$T/new/cache/x"
	[[ -f $T/new/cache/x ]]
}

@test "create works under a read-only mount, as check says, and a refusal makes nothing" {
	local options=(--set workspace.mode=ro --set 'mounts.rw,create=out/logs')
	never_starts source-unavailable "${options[@]}" --ro "$T/none"
	assert_equal "$(snapshot)" ". d"
	pinwrap check "${options[@]}"
	inside "${options[@]}" 'touch out/logs/x && ! touch out/x'
	[[ -f out/logs/x ]]
	pinwrap run -w "$T/new" --set workspace.create=yes touch x
	[[ -f $T/new/x ]]
}

@test "create makes nothing behind a planted link" {
	ln -s "$T/data" planted
	never_starts source-symlink --set mounts.rw,create,follow=planted/new
	[[ ! -e $T/data/new ]]
}

@test "a hint gives a flag in the form that suits where the mount was named" {
	ln -s data "$T/link"
	refused source-symlink check --ro "$T/link"
	assert_contains "$output" 'use --set mounts.ro,follow=PATH'
	refused source-symlink check -w "$T/link"
	assert_contains "$output" 'add --set workspace.follow=yes'
	pinwrap run -w "$T/link" --set workspace.follow=yes test -f file
	policy '[mounts]' 'ro = link' '[mount m]' 'source = none'
	refused source-symlink check -p "$T/p.ini"
	assert_contains "$output" 'add the flag "follow"'
	assert_contains "$output" 'add "optional = yes"'
	refused source-unavailable check --ro "$T/data:data"
	assert_contains "$output" 'the target starts with /'
}

@test "an unreadable source is refused, even if optional" {
	chmod 000 "$T/data/file"
	never_starts source-unavailable --ro "$T/data/file"
	never_starts source-unavailable --set "mounts.ro,optional=$T/data/file"
	chmod 000 "$T/data"
	never_starts source-unavailable --ro "$T/data"
}

@test "a symlink in any component is refused, and named" {
	ln -s data "$T/link"
	ln -s file "$T/data/last"
	ln -s nowhere "$T/dangling"
	policy '[mounts]' '' "ro = $T/link/file"
	never_starts source-symlink -p "$T/p.ini"
	assert_contains "$output" "p.ini:3: mount source goes through a symlink: $T/link -> data"
	assert_contains "$output" "hint: name $T/data/file"
	never_starts source-symlink --ro "$T/data/last"
	never_starts source-symlink -w "$T/link"
	never_starts source-symlink --set "mounts.ro,optional=$T/dangling"
	never_starts source-symlink --set "mounts.rw,create=$T/link/new"
	[[ ! -e $T/data/new ]]
}

@test "follow accepts a link, but not one that the sandbox could have planted" {
	ln -s data "$T/link"
	assert_equal "$(inside --set "mounts.ro,follow=$T/link" "cat $T/link/file")" checked
	ln -s "$T/data" planted
	ln -s project/planted "$T/indirect"
	never_starts source-symlink --set "mounts.ro,follow=$T/indirect"
	assert_contains "$output" "$T/project/planted"
	never_starts source-symlink --draft one --set "mounts.ro,follow=$T/indirect"
	pinwrap run --set workspace.mode=ro --set "mounts.ro,follow=$T/indirect" true
}

@test "a home and a current directory behind a link work" {
	ln -s home "$T/home-link"
	ln -s project "$T/project-link"
	echo mine >"$HOME/file"
	policy '[mounts]' 'ro = ~/file'
	cd "$T/project-link"
	assert_equal "$(HOME=$T/home-link inside -p "$T/p.ini" 'cat ~/file')" mine
}

@test "a FIFO is refused without being opened" {
	mkfifo "$T/fifo" fifo
	never_starts source-type --ro "$T/fifo"
	never_starts source-type --read-only fifo
	never_starts source-type -w "$T/data/file"
}

@test "a read-only path must be in the workspace, and no link" {
	ln -s "$T/data" link
	never_starts path-outside-workspace --read-only ../data
	never_starts source-symlink --read-only link
	never_starts source-symlink --read-only link/file
}

@test "bad targets are refused" {
	local target
	for target in relative /a/../b / /proc/x; do
		policy '[mount m]' "source = $T/data" "target = $target"
		never_starts target-invalid -p "$T/p.ini"
	done
	never_starts target-invalid --ro "$T/data:/usr/missing"
	never_starts target-invalid --ro "$T/data:/etc/passwd/below"
	mkdir directory
	never_starts target-invalid --ro "$T/data/file:$PWD/directory"
	never_starts target-invalid --read-only directory --ro "$T/data:$PWD/directory/missing"
}

@test "a target is never reached through a link in a mounted tree" {
	mkdir "$T/elsewhere"
	ln -s "$T/elsewhere" link
	never_starts target-invalid --ro "$T/data/file:$PWD/link/file"
	never_starts target-invalid --ro "$T/data:$PWD/link"
	assert_equal "$(ls "$T/elsewhere")" ""
}

@test "a mount point in the workspace is made, and removed again" {
	assert_equal "$(inside --ro "$T/data/file:$PWD/a/b/oracle" 'cat a/b/oracle')" checked
	assert_equal "$(snapshot)" ". d"
	inside --ro "$T/data/file:$PWD/a/b/oracle" 'touch a/mine'
	assert_equal "$(snapshot | xargs)" ". d ./a d ./a/mine f"
}

@test "a mount point outlasts the run that made it while another uses it" {
	hold --ro "$T/data/file:$PWD/a/oracle"
	pinwrap run --ro "$T/data/file:$PWD/a/oracle" true
	assert_equal "$(ask 'cat a/oracle')" checked
	let_go
	assert_equal "$(snapshot)" ". d"
}

@test "the next run sweeps a killed run's mount point, but not a file in its place" {
	hold --ro "$T/data/file:$PWD/a/oracle" --ro "$T/data/file:$PWD/other"
	kill -9 "$HELD"
	let_go || true
	rm -f other
	touch other
	pinwrap run true
	assert_equal "$(snapshot | xargs)" ". d ./other f"
}

@test "the home directory and what is above it must be named to be a workspace" {
	cd "$HOME"
	never_starts workspace-too-broad
	pinwrap run -w . touch file
	[[ -f $HOME/file ]]
	cd "$T"
	never_starts workspace-too-broad
	cd /
	never_starts workspace-too-broad
	never_starts workspace-too-broad -w /
	assert_contains "$output" workspace.target=
}

@test "in a workspace that holds the home, the home is still private" {
	mkdir "$HOME/app"
	cd "$HOME/app"
	assert_equal "$(inside -w "$T" "pwd; ls -A ~/app 2>/dev/null || cat $T/data/file")" "$HOME"$'\nchecked'
}

@test "check lists the faults of the policy and of its sources at once, and writes nothing" {
	mkfifo "$T/fifo"
	policy '[mounts]' "ro = $T/none" 'colour = red' "ro = $T/fifo" '[workspace]' 'read-only = gone'
	local before
	before=$(snapshot "$T")
	run -1 pinwrap check -p "$T/p.ini" --home kept --json
	assert_equal "$(python3 -c 'import json, sys
print(sorted((f["line"], f["code"]) for f in json.load(sys.stdin)["faults"]))' <<<"$output")" \
		"[(2, 'source-unavailable'), (3, 'policy-unknown-key'), (4, 'source-type'), (6, 'source-unavailable')]"
	assert_equal "$(snapshot "$T")" "$before"
}

@test "a source that is swapped after the check is never what gets mounted" {
	mkdir "$T/secret"
	echo swapped >"$T/secret/file"
	before_bwrap "mv $T/data $T/moved; ln -s secret $T/data"
	assert_equal "$(inside --ro "$T/data:/in" 'cat /in/file')" checked
	[[ -L $T/data ]]
}

@test "a workspace or a read-only path that is swapped after the check is not mounted either" {
	mkdir golden "$T/secret"
	echo checked >golden/file
	echo swapped >"$T/secret/file"
	before_bwrap "mv $T/project $T/moved; mv $T/secret $T/project"
	assert_equal "$(inside --read-only golden 'cat golden/file; cat file 2>/dev/null; true')" checked
}

@test "a source that is replaced or deleted after the check stops the run" {
	before_bwrap "echo swapped >$T/new; mv $T/new $T/data/file"
	refused source-changed run --ro "$T/data/file:/in" cat /in
	assert_lacks "$output" swapped
}

@test "an overlay's source that is swapped after the check stops the run" {
	mkdir "$T/secret"
	echo swapped >"$T/secret/file"
	before_bwrap "mv $T/data $T/moved; mv $T/secret $T/data"
	refused source-changed run --set "mounts.overlay=$T/data" cat "$T/data/file"
	assert_lacks "$output" swapped
}

@test "a device that is swapped after the check stops the run" {
	policy '[mount z]' 'source = /dev/zero' 'target = /zero' 'mode = device'
	before_bwrap 'for word; do shift; [ "$word" = /dev/zero ] && word=/dev/full; set -- "$@" "$word"; done'
	refused source-changed run -p "$T/p.ini" true
}

@test "a hidden file that is moved after the check stops the run" {
	echo secret >.env
	before_bwrap "mv $T/project/.env $T/project/moved"
	refused source-changed run cat moved
	assert_lacks "$output" secret
}

@test "a bwrap in a place that the sandbox may write is never run" {
	mkdir bin
	printf '#!/bin/sh\ntouch %s/ran\n' "$T" >bin/bwrap
	chmod +x bin/bwrap
	PATH=$PWD/bin:bin:$PATH pinwrap run true
	PATH=$PWD/bin:$BUILD refused sandbox-unavailable run true
	assert_contains "$output" "where the sandbox may write"
	[[ ! -e $T/ran ]]
}

@test "a rule for a/b gives the same sandbox before and after a rule for a" {
	mkdir "$T/data/b"
	local script="touch $T/data/b/x && ! touch $T/data/x 2>/dev/null"
	succeeds --ro "$T/data" --rw "$T/data/b" "$script"
	succeeds --rw "$T/data/b" --ro "$T/data" "$script"
	assert_equal "$(pinwrap explain --argv --ro "$T/data" --rw "$T/data/b")" \
		"$(pinwrap explain --argv --rw "$T/data/b" --ro "$T/data")"
}

@test "names in messages are escaped" {
	refused source-unavailable run --ro "$T/"$'new\nline\e[31m' true
	assert_contains "$output" 'new\x0aline\x1b[31m'
}

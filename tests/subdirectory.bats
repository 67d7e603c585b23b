#!/usr/bin/env bats
# A command that starts below the top of a repository.
load helpers

setup() {
	common_setup
	mkdir -p "it's here/src"
	cd "it's here" || return
	TOP=$PWD
	git init -q
	touch top src/file
	git add .
	cd src || return
}

on_terminal() { script -qec "$1" /dev/null </dev/null; }

@test "-r brings in the repository with its protections, and the command starts where it was" {
	echo secret >../.env
	run -128 pinwrap run git ls-files
	assert_equal "$(pinwrap run -r sh -c 'pwd; git ls-files ..')" "$PWD"$'\nfile\n../top'
	run -1 pinwrap run --repo cat ../.env
	run -1 pinwrap run -r touch ../.git/hooks/pre-commit
	assert_contains "$(pinwrap explain -r ../top)" "the workspace $TOP, --repo"
	assert_equal "$(pinwrap check -r 2>&1)" ""
	assert_equal "$(cd .. && pinwrap run -r git ls-files top)" top
	refused policy-conflict run -r -w . true
}

@test "-r works in a linked worktree" {
	git -c user.name=A -c user.email=a@example.org commit -qm Start
	git worktree add -q "$T/linked"
	cd "$T/linked/src"
	assert_equal "$(pinwrap run -r git branch --show-current)" linked
}

@test "the line comes once, before git fails, and both of its ways work when pasted" {
	run -128 pinwrap run git ls-files
	assert_contains "${lines[0]}" "git can't see the repository"
	assert_contains "${lines[1]}" fatal
	assert_equal "$(grep -c ^pinwrap: <<<"$output")" 1
	[[ ${lines[0]} =~ use\ (.*),\ or\ add:\ (.*) ]]
	local flags
	for flags in "${BASH_REMATCH[@]:1}"; do
		assert_equal "$(eval "pinwrap run $flags git ls-files" 2>&1)" file
	done
}

@test "on a terminal it comes before any command, and in a script only after git's status" {
	run -1 on_terminal "pinwrap run sh -c 'echo ran; false'"
	assert_contains "${lines[0]}" 'use -r'
	assert_equal "${lines[*]:1}" $'ran\r'
	assert_equal "$(on_terminal 'pinwrap run -w . echo ran')" $'ran\r'
	run -1 pinwrap run sh -c 'echo ran; false'
	assert_equal "$output" ran
	run -128 pinwrap run sh -c 'git status'
	assert_contains "${lines[-1]}" 'use -r'
	assert_equal "$(grep -c ^pinwrap: <<<"$output")" 1
}

@test "a .git in or above the home does not widen the workspace" {
	mkdir ~/notes
	git init -q ~
	git init -q "$T"
	cd ~/notes
	refused source-unavailable run -r true
	assert_equal "$(on_terminal 'pinwrap run echo ran')" $'ran\r'
	cd ~
	refused source-unavailable run -r true
	cd /
	refused source-unavailable run -r true
	cd "$T/project"
	refused source-unavailable run -r true
}

@test "nor does one in a shared directory, which -w can still name" {
	chmod +t "$TOP"
	run -128 pinwrap run git status
	assert_lacks "${lines[0]}" 'use -r'
	refused workspace-too-broad run -r true
	assert_equal "$(eval "pinwrap run ${output##*-r: } git ls-files")" file
}

@test "nor does another user's" {
	is_root || skip "only root can give a directory away"
	chown nobody ../.git
	refused workspace-too-broad run -r true
}

@test "a .git that is planted in a trusted project does not turn its policy off" {
	printf '[workspace]\nhide = src/file\n' >../pinwrap.ini
	pinwrap trust ../pinwrap.ini
	assert_equal "$(pinwrap run git ls-files 2>/dev/null)" file
	pinwrap run mkdir .git
	pinwrap run -r --no-project cat file
	run -1 pinwrap run -r cat file
}

@test "a trusted part of a repository is left only on request, as the hints say" {
	touch pinwrap.ini
	pinwrap trust
	refused policy-conflict run -r true
	assert_equal "$(eval "pinwrap run -r ${output##*add: } git ls-files")" file
	run -128 pinwrap run git ls-files
	assert_equal "$(eval "pinwrap run ${lines[0]##*add: } git ls-files" 2>&1)" file
}

#!/usr/bin/env bats
# Kept homes.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts

setup() {
	common_setup
	KEPT=$HOME/.local/state/pinwrap/homes/agent
}

@test "a kept home lasts from run to run, and the plain one does not" {
	inside 'echo plain >~/file'
	inside 'test ! -e ~/file'
	inside --home agent 'echo kept >~/file'
	assert_equal "$(inside --home agent 'cat ~/file')" kept
	inside --home other 'test ! -e ~/file'
	[[ ! -e $HOME/file ]]
}

@test "a home stored as homes/NAME/home opens" {
	mkdir -p "$KEPT/home"
	echo stored >"$KEPT/home/file"
	assert_equal "$(inside --home agent 'cat ~/file')" stored
}

@test "it stays owner-only and usable, whatever the command does to its mode" {
	inside --home agent 'chmod 777 ~'
	assert_equal "$(stat -c %a "$KEPT" "$HOME/.local/state/pinwrap" | xargs)" "700 700"
	inside --home agent 'chmod 000 ~'
	inside --home agent 'touch ~/file'
}

@test "a settings file can be saved by rename" {
	inside --home agent 'echo 1 >~/.settings'
	inside --home agent 'echo 2 >~/.settings.new && mv ~/.settings.new ~/.settings'
	assert_equal "$(cat "$KEPT/home/.settings")" 2
}

@test "a workspace below the home works, and leaves no mount point in it" {
	mkdir -p "$HOME/src/app"
	cd "$HOME/src/app"
	inside --home agent 'touch made && ! mv ~/src ~/moved'
	[[ -f made ]]
	assert_equal "$(ls -A "$KEPT/home")" ""
}

@test "a link planted in it leads no mount astray" {
	mkdir "$T/victim"
	mkdir -p "$HOME/src/app"
	inside --home agent "ln -s $T/victim ~/src"
	cd "$HOME/src/app"
	refused target-invalid run --home agent true
	assert_contains "$output" "$KEPT/home/src"
	assert_equal "$(ls -A "$T/victim")" ""
}

@test "list shows it, and discard removes it but nothing that it links to" {
	touch "$T/precious"
	inside --home agent "ln -s $T ~/link; mkdir -p ~/a/b; chmod 000 ~/a/b ~/a"
	assert_contains "$(pinwrap list)" "agent        $KEPT/home"
	assert_contains "$(pinwrap list --json)" "\"path\": \"$KEPT/home\""
	pinwrap discard --home agent
	[[ ! -e $KEPT && -e $T/precious ]]
	refused source-unavailable discard --home agent
}

@test "a home in use can be shared but not removed" {
	hold --home agent
	inside --home agent 'echo second >~/file'
	assert_equal "$(ask 'cat ~/file')" second
	refused draft-busy discard --home agent
	let_go
}

@test "a name can't be a path" {
	refused policy-value run --home ../drafts true
	refused usage discard --home ..
}

#!/usr/bin/env bats
# The user's tools: which one runs, what pinwrap says if it is another, and that its hints work.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
# shellcheck disable=SC2030,SC2031 # a test changes what setup chose for itself alone

load helpers
load mounts
load tools

setup() {
	common_setup
	unset "${!CARGO_@}" "${!RUSTUP_@}" "${!PYENV_@}" TERMINFO TERMINFO_DIRS
}

# The home is $T/disk/user, and known as $T/homes/user.
move_home_behind_link() {
	mkdir -p "$T/disk/user/app"
	ln -s disk "$T/homes"
	HOME=$T/homes/user
	cd ~/app || return
}

@test "with a home behind a link, a profile's tool is the user's" {
	move_home_behind_link
	tool ~/.cargo/bin/tac 'cat "$RUSTUP_HOME/version"'
	put ~/.rustup/version mine
	PATH=~/.cargo/bin:$PATH RUSTUP_HOME=~/.rustup CARGO_HOME=~/.cargo run -0 pinwrap run -p rust tac
	assert_equal "$output" mine
}

@test "the home and the current directory have the names that the user knows them by" {
	move_home_behind_link
	put f text
	put .env secret
	assert_equal "$(pinwrap run cat "$PWD/f")" text
	assert_equal "$(inside 'echo $HOME $PWD; pwd -P')" "$HOME $PWD"$'\n'"$T/disk/user/app"
	run -1 pinwrap run cat "$PWD/.env"

	mkdir -p "$T/volume/work"
	ln -s "$T/volume" ~/volume
	cd ~/volume/work
	put f far
	assert_equal "$(pinwrap run cat "$PWD/f")" far
	assert_equal "$(inside --home kept 'cat "$PWD/f"')" far
}

@test "a link brings nothing with it, and puts no directory of the workspace on PATH" {
	move_home_behind_link
	put "$T/disk/other/file"
	put ~/private
	tool bin/planted 'echo planted'
	assert_equal "$(inside "ls $T/homes/ ~/ | xargs")" "$T/homes/: user $HOME/: app"
	PATH=$PWD/bin:$PATH run -127 pinwrap run planted
}

@test "a mount that is named through the home's link is there by both names" {
	move_home_behind_link
	put ~/data/file text
	assert_equal "$(inside --set "mounts.ro,follow=$HOME/data" "cat ~/data/file $T/disk/user/data/file" | xargs)" \
		'text text'
	assert_equal "$(inside -w "$PWD" --set workspace.follow=yes pwd)" "$PWD"
}

@test "a PWD that is out of date makes no link" {
	ln -s home "$T/stale"
	assert_equal "$(env PWD="$T/stale" pinwrap run sh -c "ls $T; printenv PWD" | xargs)" "home project $T/project"
}

# terminal DIRECTORY COLUMNS: compiles the terminal "own" there.
terminal() {
	mkdir -p "$1"
	printf 'own|of the test,\n\tit#%s,\n' "$2" | tic -o "$1" -
}

@test "TERM brings its terminal from where ncurses finds it, and no other" {
	export TERM=own
	terminal "$T/listed" 3
	TERMINFO_DIRS=$T/none:$T/listed run -0 pinwrap run tput it
	assert_equal "$output" 3
	terminal ~/.terminfo 5
	assert_equal "$(TERMINFO_DIRS=$T/listed pinwrap run tput it)" 5
	terminal "$T/named" 7
	put "$T/named/o/other"
	assert_equal "$(TERMINFO=$T/named inside 'tput it; ls $TERMINFO/o' | xargs)" '7 own'
	assert_equal "$(TERM=dumb inside -e TERM=own --ro /etc 'tput it')" 5
	assert_equal "$(TERM=xterm inside 'tput it')" 8
}

@test "TERM brings nothing that is no terminal, or lies behind a link in the workspace" {
	export TERM=own
	put "$T/named/o/own" secret
	assert_equal "$(TERMINFO=$T/named inside 'echo "[$TERMINFO]"')" '[]'
	terminal "$T/real" 7
	ln -s "$T/real" planted
	assert_equal "$(TERMINFO=$PWD/planted inside 'echo "[$TERMINFO]"')" '[]'
}

@test "TZ brings the file that it names, if that is a time zone" {
	cp /usr/share/zoneinfo/Asia/Tokyo ~/zone
	assert_equal "$(TZ=:$HOME/zone pinwrap run date +%z)" +0900
	put ~/zone secret
	assert_equal "$(TZ=$HOME/zone inside 'ls ~; echo listed')" listed
}

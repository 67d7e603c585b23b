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

# mended EXPECTED [OPTIONS] COMMAND...: pinwrap gives flags, and with them the output is just that.
mended() {
	run --separate-stderr bash -c '"$@" || true' - pinwrap run "${@:2}"
	assert_contains "$stderr" 'add: '
	assert_lacks "$output" "$1"
	eval "run -0 pinwrap run ${stderr##*add: } \"\${@:2}\""
	assert_equal "$output" "$1"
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
	PATH=~/.cargo/bin:$PATH RUSTUP_HOME=~/.rustup mended mine tac /dev/null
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

@test "a command whose namesake in /usr would run is named, and the hint brings the user's" {
	tool ~/kit/bin/uname 'echo mine'
	PATH=~/kit/bin:$PATH
	run -0 --separate-stderr pinwrap run uname
	assert_equal "$output" Linux
	assert_equal "${stderr_lines[0]}" "pinwrap: warning: uname is /usr/bin/uname in the sandbox, not your $HOME/kit/bin/uname"
	assert_equal "${#stderr_lines[@]}" 2
	mended mine uname
}

@test "so is one that env, a shell, make or a program of its own starts" {
	tool ~/kit/bin/uname 'echo mine'
	PATH=~/kit/bin:$PATH
	printf 'all:\n\t@uname\n' >Makefile
	tool ./script 'u=una; ${u}me'
	mended mine env uname
	mended mine make
	mended mine ./script
	mended mine python3 -c 'import subprocess; subprocess.run(["uname"])'
	mended mine --draft fix ./script
}

@test "nothing is said of a tool that is not looked for, or is the same program" {
	tool ~/kit/bin/uname 'echo mine'
	ln -s /usr/bin/id ~/kit/bin
	PATH=~/kit/bin:$PATH
	run -0 inside 'id -u; /usr/bin/uname; command -v id'
	assert_equal "${lines[*]}" "$EUID Linux /usr/bin/id"
	run -0 --separate-stderr inside 'command -v uname'
	assert_equal "$output" /usr/bin/uname
}

@test "the links that show a lookup don't count against the command's limits" {
	tool ~/kit/bin/uname 'echo mine'
	PATH=~/kit/bin:$PATH
	inside --report "$T/report" --set limits.tmp-size=1M 'test -L /dev/shm/.pinwrap/uname'
	assert_equal "$(jq '.judged["tmp-size"]' "$T/report")" 0
}

@test "no directory is searched unless PATH has one that the sandbox lacks ahead of /usr/bin" {
	tool ~/kit/bin/uname 'echo mine'
	export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
	local launch=(strace -o "$T/calls" -e trace=%file "$BUILD/pinwrap" run true)
	PATH=~/kit/bin:/usr/bin "${launch[@]}"
	assert_contains "$(<"$T/calls")" '"uname"'
	PATH=/usr/local/bin:/usr/bin:~/kit/bin "${launch[@]}"
	assert_lacks "$(<"$T/calls")" kit/bin
	assert_lacks "$(<"$T/calls")" '"/usr/local/bin"'
}

@test "nothing is said of a tool that the policy's PATH picks" {
	tool ~/kit/bin/uname 'echo mine'
	tool other/uname 'echo chosen'
	PATH=~/kit/bin:$PATH
	assert_equal "$(inside --set env.path=other uname 2>&1)" chosen
	assert_equal "$(inside -e PATH=/usr/bin uname 2>&1)" Linux
	mended mine -e PATH uname
}

@test "a script's interpreter is the user's after the hint, whether /usr has one or not" {
	tool ~/kit/bin/cat 'echo mine'
	tool ~/kit/bin/rare 'echo rare'
	PATH=~/kit/bin:$PATH
	printf '#!/usr/bin/env cat\n' >common
	printf '#!/usr/bin/env -S A=b rare -x\n' >uncommon
	chmod +x common uncommon
	mended mine ./common
	mended rare ./uncommon
}

@test "one hint brings a tool and its interpreter" {
	tool ~/.nvm/versions/node/v20/bin/rare 'echo ran'
	put ~/kit/bin/front '#!/usr/bin/env rare'
	chmod +x ~/kit/bin/front
	PATH=~/kit/bin:~/.nvm/versions/node/v20/bin:$PATH mended ran front
}

@test "an active environment in the workspace is named, with the Python behind it" {
	tool ~/.pyenv/versions/3.99/bin/python3 'echo 3.99'
	mkdir -p .venv/bin
	ln -s ~/.pyenv/versions/3.99/bin/python3 .venv/bin
	PATH=$PWD/.venv/bin:$PATH
	mended 3.99 python3 --version
	mended 3.99 -p python python3 --version
	mended 3.99 --set workspace.target=/w python3 --version
	mv .venv "it's \$odd #1"
	PATH="$PWD/it's \$odd #1/bin:$PATH" mended 3.99 python3 --version
}

@test "so is one whose Python is the system's, in the workspace or outside" {
	local place
	for place in "$PWD/.venv" ~/.virtualenvs/one; do
		/usr/bin/python3 -m venv --without-pip "$place"
		PATH=$place/bin:$PATH mended "$place" python3 -c 'import sys; print(sys.prefix)'
		PATH=$place/bin:$PATH mended "$place" sh -c 'python3 -c "import sys; print(sys.prefix)"'
	done
}

@test "a link in a mounted directory that leads out of the sandbox is named" {
	tool "$T/opt/kit/bin/uname" 'echo mine'
	mkdir "$T/bin"
	ln -s ../opt/kit/bin/uname "$T/bin"
	PATH=$T/bin:$PATH mended mine --ro "$T/bin" uname
}

@test "the hint for a tool behind two links works, whichever of them the sandbox has" {
	tool "$T/opt/kit/bin/real" 'echo ran'
	mkdir -p "$T/first" "$T/second"
	ln -s ../second/middle "$T/first/front"
	ln -s "$T/opt/kit/bin/real" "$T/second/middle"
	PATH=$T/first:$PATH
	mended ran front
	mended ran --ro "$T/first" front
	mended ran --ro "$T/first" --ro "$T/opt/kit" front
	mended ran --ro "$T/second" "$T/first/front"
}

@test "so it does through a link to the current release, and with odd names" {
	local releases=~/".kit/it's \$odd #1"
	tool "$releases/1.2/bin/real" 'cat "${0%/*}/../share/text" 2>/dev/null || cat "$(dirname "$(readlink -f "$0")")/../share/text"'
	put "$releases/1.2/share/text" ran
	mkdir -p ~/.local/bin
	ln -s 1.2 "$releases/current"
	ln -s "$releases/current/bin/real" ~/.local/bin/front
	PATH=~/.local/bin:$PATH mended ran front
	PATH=$releases/current/bin:$PATH mended ran real
	mended ran "$releases/current/bin/real"
}

@test "so it does when the directory on PATH is a link, and mounts no more than the tool's" {
	tool "$T/volume/kit/lib/real" 'echo ran; ls '"$T/volume"
	put "$T/volume/private/file"
	mkdir "$T/volume/kit/bin"
	ln -s ../lib/real "$T/volume/kit/bin/front"
	ln -s "$T/volume/kit/bin" ~/bin
	ln -s "$T/volume" ~/volume
	PATH=~/bin:$PATH mended $'ran\nkit' front
	mended $'ran\nkit' ~/volume/kit/bin/front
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

@test "a tool that looks for settings which stay out is named, and either hint ends that" {
	put ~/.cargo/config.toml 'rustflags = ["-Dwarnings"]'
	run -0 pinwrap run -p rust true
	assert_equal "$output" ''
	mended 'rustflags = ["-Dwarnings"]' -p rust cat ~/.cargo/config.toml
	run -1 pinwrap run -p rust test -e ~/.cargo/config.toml
	assert_contains "$output" 'may hold a token'
	flag=${output#*use } flag=${flag%%;*}
	eval "run -1 pinwrap run -p rust $flag test -e ~/.cargo/config.toml"
	assert_equal "$output" ''
	assert_equal "$(pinwrap run -p rust --home kept ls -A ~)" ''
}

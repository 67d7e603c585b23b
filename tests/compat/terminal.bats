# vim and tmux, as someone at a keyboard sees them.
load compare

# A tmux on the host is the user's terminal, and the test its keyboard.
terminal() { outside tmux -S "$T/terminal" -f /dev/null "$@"; }
screen() { terminal capture-pane -p "$@"; }
shows() { [[ $(screen) == *"$1"* ]]; }
is_closed() { ! terminal has-session 2>/dev/null; }

teardown() {
	screen 2>/dev/null || true
	terminal kill-server 2>/dev/null || true
	compare_teardown
}

# press TEXT KEY...: types, and waits until the screen shows the text.
press() {
	terminal send-keys "${@:2}"
	eventually shows "$1"
}

# open_shell [pinwrap run]
open_shell() {
	terminal new-session -d -x 80 -y 24 "$@" env PS1='ready> ' SHELL=/bin/bash bash --norc
	eventually shows "ready>"
}

close_shell() {
	terminal send-keys exit Enter
	eventually is_closed
}

# use_vim [pinwrap run]: prints the screen with its colours, and the saved file.
use_vim() {
	printf 'int main(void)\n{\n}\n' >main.c
	open_shell "$@"
	press '"main.c" 3L' "vim main.c" Enter
	press "é */" j o "return 0; /* é */" Escape
	press written :w Enter
	press Stopped C-z
	press "return 0" fg Enter
	terminal resize-window -x 100 -y 30
	eventually is_filled 30
	press "100x30" ":echo &columns . 'x' . &lines" Enter
	press "SHELL" ":echo system('printf shell | tr a-z A-Z')" Enter
	screen -e
	press "history=" ":set modeline? history?" Enter
	screen | grep -e modeline -e history=
	press "ready>" :q Enter
	close_shell
	cat main.c
}

# is_filled ROWS: vim has drawn that many.
is_filled() { [[ $(screen | sed -n "$(($1 - 1))p") == "~"* ]]; }

# use_tmux [pinwrap run]: prints the panes of a session that was split, left and entered again.
use_tmux() {
	local tmux="tmux -f tmux.conf -S socket"
	cat >tmux.conf <<-'END'
		set -g assume-paste-time 0
		bind s split-window -h 'stty size; tr a-z A-Z'
		bind k kill-server
	END
	open_shell "$@"
	press "[work]" "$tmux new-session -s work cat" Enter
	press "23 39" C-b s
	press TYPED typed Enter
	press detached C-b d
	press TYPED "$tmux attach" Enter
	screen | head -n 3
	press "exited" C-b k
	close_shell
}

@test "vim edits, stops, resumes, resizes and draws as it does outside" {
	use_vim >"$T/outside"
	use_vim pinwrap run >"$T/inside"
	diff -u "$T/outside" "$T/inside"
	assert_contains "$(<main.c)" "return 0; /* é */"
}

@test "tmux splits, detaches and attaches as it does outside" {
	use_tmux >"$T/outside"
	use_tmux pinwrap run >"$T/inside"
	diff -u "$T/outside" "$T/inside"
	assert_contains "$(<"$T/inside")" TYPED
}

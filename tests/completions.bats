#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # a test changes PATH for itself alone
load helpers

COMPLETIONS=$REPO/data/completions

setup() {
	common_setup
	mkdir directory
	touch file.txt own.ini
}

# in_SHELL LINE prints what that shell offers for the line's last word, between white space.

# Readline puts in all matches, and a key of ours prints the line.
in_bash() {
	cat >"$T/bashrc" <<-END
		source /usr/share/bash-completion/bash_completion
		source "$COMPLETIONS/pinwrap.bash"
		bind '"\C-a": insert-completions'
		bind -x '"\C-b": echo "\$READLINE_LINE"; exit'
	END
	local line
	line=$(printf '%s\1\2' "$1" | TERM=dumb setsid -w bash --rcfile "$T/bashrc" -i 2>"$T/bash.log")
	[[ $line == "$1" ]] || echo "${line#"${1% *} "}"
}

in_zsh() {
	cat >"$HOME/.zshrc" <<-'END'
		fpath=($COMPLETIONS $fpath)
		autoload compinit && compinit -u -d $BATS_FILE_TMPDIR/zcompdump
		zstyle ':completion:*' completer _all_matches _complete
		zstyle ':completion:*' insert true
		zle-line-init() {
			LBUFFER=$LINE
			zle complete-word
			print -r -- $BUFFER >~/line
			exit
		}
		zle -N zle-line-init
	END
	local line
	COMPLETIONS=$COMPLETIONS LINE=$1 TERM=vt100 script -qec 'zsh -di' "$T/zsh.log" </dev/null >&2
	line=$(<"$HOME/line")
	[[ $line == "$1" ]] || echo "${line#"${1% *} "}"
}

in_fish() {
	# shellcheck disable=SC2016 # fish's own variable
	fish --no-config -c 'set -a fish_complete_path $__fish_data_dir/completions
		source $argv[1]; complete -C $argv[2]' "$COMPLETIONS/pinwrap.fish" "$1" | cut -f 1
}

# Shells differ in what they put after a match, and in whether they repeat a "--flag=".
matches() { tr -s ' \n' '\n' | sed -E 's|[/=]$||; s/^--[a-z]+=//; /^$/d' | sort -u | paste -sd ' '; }

# offers LINE MATCH...: in each shell, just these.
offers() {
	local line=$1 shell
	shift
	for shell in bash zsh fish; do
		assert_equal "$shell, $line: $("in_$shell" "$line" | matches)" \
			"$shell, $line: $(matches <<<"$*")"
	done
}

commands() { pinwrap --help | awk '/^  / { print $1 }'; }

@test "the first word is a command, a profile that has one, or an option of run" {
	offers 'pinwrap ' "$(commands)" claude codex gemini opencode
	offers 'pinwrap help di' diff digest discard
	offers 'pinwrap --' --version "$(pinwrap run -h | grep -oP '^ +(-., )?\K--\S+')"
}

@test "options lead to a profile, and after it come its command's own completions" {
	mkdir -p "$HOME/.config/pinwrap"
	printf '[policy]\ncommand = cat\n' >"$HOME/.config/pinwrap/cat.ini"
	offers 'pinwrap --net ' allowlist host none
	offers 'pinwrap --draft fix -p rust c' cat claude codex
	offers 'pinwrap --draft fix --allo' --allow
	offers 'pinwrap cat fi' file.txt
	offers 'pinwrap --draft fix cat fi' file.txt
	offers 'pinwrap cat --draf'
}

@test "each command has just the flags of its tables" {
	local command
	assert_contains "$(commands)" run
	for command in $(commands); do
		offers "pinwrap $command --" "$(pinwrap "$command" -h | grep -oP '^ +(-., )?\K--\S+')"
	done
}

@test "a flag's value is completed by its kind" {
	offers 'pinwrap run --net ' allowlist host none
	offers 'pinwrap run --net=ho' host
	offers 'pinwrap run --git ' commit open read-only
	offers 'pinwrap check -w ' directory
	offers 'pinwrap run --ro fi' file.txt
	offers 'pinwrap run --timeout '
	SOME_SETTING=1 offers 'pinwrap run -e SOME_S' SOME_SETTING
}

@test "a policy is a built-in profile, one of the user's, or a file" {
	mkdir -p "$HOME/.config/pinwrap"
	touch "$HOME/.config/pinwrap/"{ours,secure}.ini
	offers 'pinwrap run -p sec' secrets secure
	offers 'pinwrap explain --policy o' opencode ours own.ini
}

@test "drafts and kept homes are offered where they go" {
	offers 'pinwrap diff '
	pinwrap run --draft first --home agent true
	pinwrap run --draft second true
	offers 'pinwrap apply ' first second
	offers 'pinwrap diff --stat s' second
	offers 'pinwrap run --draft ' first second
	offers 'pinwrap run --from ' first second
	touch sample
	offers 'pinwrap apply --digest D first s' sample
	offers 'pinwrap discard --home ' agent
}

@test "paths are offered only to commands that take them" {
	offers 'pinwrap freeze --json fi' file.txt
	offers 'pinwrap trust --revoke ow' own.ini
	offers 'pinwrap list fi'
}

@test "after run's options come a command and its own completions" {
	install -D /bin/true "$T/bin/some-tool"
	PATH=$T/bin:$PATH
	offers 'pinwrap run --timeout 5 some-t' some-tool
	offers 'pinwrap run -e A=b --ro=a:/b -- some-t' some-tool
	offers 'pinwrap run -p secrets cat fi' file.txt
	offers 'pinwrap run -e A=b pinwrap diff --st' --stat
	offers 'pinwrap run pinwrap diff --timeo'
}

@test "sandboxes are offered where they go, and after exec's comes a command" {
	install -D /bin/true "$T/bin/some-tool"
	PATH=$T/bin:$PATH
	offers 'pinwrap stop '
	pinwrap start first --parent $$
	pinwrap start second --parent $$
	pinwrap exec --detach first sleep 100
	offers 'pinwrap exec ' first second
	offers 'pinwrap exec --timeout 5 s' second
	offers 'pinwrap exec first some-t' some-tool
	offers 'pinwrap exec first -- some-t' some-tool
	offers 'pinwrap exec first pinwrap diff --st' --stat
	offers 'pinwrap stop first s' second
	offers 'pinwrap start f'
	pinwrap stop first second
}

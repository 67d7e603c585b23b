#!/usr/bin/env bats
# pinwrap [OPTIONS] PROFILE [ARGUMENTS]
# shellcheck disable=SC2016 # for the policy and the sandbox to expand

load helpers
load tools

setup() {
	common_setup
	unset "${!ANTHROPIC_@}" "${!CLAUDE_@}" "${!OPENAI_@}" "${!CODEX_@}" "${!GEMINI_@}" "${!GOOGLE_@}"
	local agent
	for agent in claude codex gemini opencode; do
		tool ~/.npm-global/bin/$agent 'printf "[%s]" "${0##*/}" "$@"'
	done
	PATH=~/.npm-global/bin:$PATH
	profile shell 'command = sh -c'
}

# profile NAME LINE...: the lines follow "[policy]".
profile() { put ~/.config/pinwrap/"$1.ini" "$(printf '%s\n' '[policy]' "${@:2}")"; }

@test "each agent's name starts it, and all that follows is the agent's" {
	local agent
	for agent in claude codex gemini opencode; do
		assert_equal "$(pinwrap $agent --draft 'a b' -p '' -- --help)" \
			"[$agent][--draft][a b][-p][][--][--help]"
	done
	assert_equal "$(pinwrap claude --help)" '[claude][--help]'
	run -7 pinwrap shell 'exit 7'
}

@test "pinwrap's own options come before the name" {
	put extra.ini $'[env]\nset = MARK=extra'
	run -0 pinwrap --draft fix -p extra.ini -eOTHER=a=b -- shell 'echo $MARK $OTHER | tee new'
	assert_equal "${lines[0]}" 'extra a=b'
	[[ ! -e new ]]
	assert_equal "$(pinwrap diff --name-status fix | xargs)" 'A new'
	run -125 pinwrap --memory much shell true
	refused usage --draf fix shell true
	assert_contains "$output" 'did you mean --draft'
	refused usage --draft fix
	refused usage --draft fix run true
	assert_contains "$output" 'the options of run come after it'
}

@test "the name brings your instructions and keeps the key out, and -p alone does neither" {
	export ANTHROPIC_API_KEY=made-up-key
	put ~/.claude/CLAUDE.md mine
	tool ~/.npm-global/bin/claude 'echo $(cat ~/.claude/CLAUDE.md 2>/dev/null) $ANTHROPIC_API_KEY'
	assert_equal "$(pinwrap run -p claude claude)" made-up-key
	run -0 pinwrap claude
	[[ $output == 'mine '?* ]]
	assert_lacks "$output" made-up-key
	assert_lacks "$(pinwrap --set home.share-instructions=no claude)" mine
}

@test "codex is told of the gateway that its variable names" {
	assert_equal "$(OPENAI_BASE_URL=https://gateway.test/v1 pinwrap codex exec)" \
		'[codex][-c][openai_base_url=https://gateway.test/v1][exec]'
}

@test "it runs at the top of the repository, or else where you are" {
	local top=$PWD show='echo $PWD $(git rev-parse --show-toplevel 2>/dev/null)'
	mkdir -p sub/deep
	cd sub/deep
	assert_equal "$(pinwrap shell "$show")" "$PWD"
	git init -q "$top"
	assert_equal "$(pinwrap --report report.json shell "$show")" "$top $top"
	[[ -s report.json ]]
	assert_equal "$(pinwrap -C . shell "$show")" "$PWD $top"
	assert_equal "$(pinwrap -r shell "$show")" "$PWD $top"
}

@test "a workspace that an option, a file or a trusted policy chooses is not widened" {
	git init -q
	put sub/pinwrap.ini $'[env]\nset = MARK=trusted'
	put sub/here.ini $'[workspace]\npath = .'
	cd sub
	local show='echo $(ls -A ..) $MARK'
	assert_equal "$(pinwrap -C . shell "$show")" '.git sub'
	assert_equal "$(pinwrap -w . shell "$show")" sub
	assert_equal "$(pinwrap -p here.ini shell "$show")" sub
	assert_equal "$(pinwrap -p <(printf '[workspace]\npath = .\n[env]\nset = MARK=piped\n') shell "$show")" 'sub piped'
	pinwrap trust
	assert_equal "$(pinwrap shell "$show")" 'sub trusted'
}

@test "a command has quotes and variables, and replaces the one that it includes" {
	profile words "command = printf '[%s]' \"a b\" --x='c, d' \$SPACED ~/e" 'command,optional = -f $UNSET' \
		'command = last'
	assert_equal "$(SPACED='g h' pinwrap words more)" "[a b][--x=c, d][g h][$HOME/e][last][more]"
	profile work 'include = claude'
	assert_equal "$(pinwrap work)" '[claude]'
	profile work 'include = claude' 'command = claude --continue'
	assert_equal "$(pinwrap work)" '[claude][--continue]'
	profile work 'include = claude' 'command ='
	refused usage work
	profile work 'command = echo "open'
	refused policy-syntax work
	profile work "command = echo ''"
	refused policy-value work
}

@test "a command with a faulty line is not started in part" {
	profile work 'command = touch started' 'command = $UNSET'
	run -125 pinwrap work
	assert_contains "$output" 'UNSET is not set'
	[[ ! -e started ]]
}

@test "no file of a project supplies a command, trusted or not" {
	local name
	for name in pinwrap.ini claude.ini planted.ini planted; do
		put $name $'[policy]\ncommand = touch started'
	done
	for name in pinwrap pinwrap.ini ./pinwrap.ini planted ./planted ../../../project/planted; do
		refused usage $name
	done
	assert_equal "$(pinwrap claude)" '[claude]'
	pinwrap trust
	assert_equal "$(pinwrap -p planted.ini claude)" '[claude]'
	pinwrap run </dev/null
	[[ ! -e started ]]
}

@test "pinwrap's commands win, and a mistyped word suggests both kinds" {
	profile list 'command = echo taken'
	profile chef 'command = true'
	run -0 pinwrap list
	assert_equal "${lines[0]}" Profiles:
	assert_contains "$output" '"pinwrap PROFILE": claude codex gemini opencode chef shell'$'\n'
	refused usage cluade
	assert_contains "$output" 'did you mean "claude"?'
	refused usage chek
	assert_contains "$output" 'did you mean "check" or "chef"?'
	refused usage rust
	assert_contains "$output" 'pinwrap run -p rust -- COMMAND'
}

@test "the help and the list show what a name starts" {
	assert_contains "$(pinwrap --help)" 'of their own: claude codex gemini opencode shell'
	assert_contains "$(pinwrap help shell)" '-p shell -p broker [OPTIONS] -- sh -c [ARGUMENTS...]'
	assert_equal "$(pinwrap list --json | jq -c '[.profiles[] | select(.name == "shell" or .name == "rust").command]')" \
		'[null,["sh","-c"]]'
}

@test "check takes each agent's profiles before its home is made, and makes none" {
	for agent in claude codex gemini opencode; do
		assert_equal "$(pinwrap check --json -p instructions -p "$agent" -p broker | jq .ok)" true
	done
	[[ ! -e $HOME/.local/state/pinwrap/homes/claude ]]
}

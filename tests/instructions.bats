#!/usr/bin/env bats
# What comes along of the user's own ~/.claude and its like.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr

load helpers
load tools

# seen [OPTIONS...]: the text of all that Claude Code would find.
seen() {
	pinwrap run -p claude -p instructions "$@" -- sh -c 'find -L ~/.claude -type f -exec cat {} +' |
		sort | xargs
}

@test "each agent gets its own instructions, and only when they are asked for" {
	put ~/.claude/CLAUDE.md claude
	put ~/.claude/commands/a.md claude-command
	put ~/.codex/AGENTS.md codex
	put ~/.codex/skills/.system/a/SKILL.md its-own
	put ~/.gemini/GEMINI.md gemini
	put ~/.config/opencode/commands/a.md opencode
	put ~/.agents/skills/a/SKILL.md shared
	local pair show=(sh -c 'echo ran $(find ~ -name "*.md" -exec cat {} + | sort)')
	for pair in 'claude:claude claude-command' 'codex:codex shared' 'gemini:gemini shared' \
		'opencode:claude opencode shared'; do
		assert_equal "$(pinwrap run -p "${pair%:*}" -p instructions "${show[@]}")" "ran ${pair#*:}"
		assert_equal "$(pinwrap run -p "${pair%:*}" "${show[@]}")" ran
	done
}

@test "they are read-only, and the kept home's own stay in sight" {
	put ~/.claude/CLAUDE.md mine
	put ~/.claude/skills/a/SKILL.md skill
	pinwrap run -p claude -- sh -c 'mkdir -p ~/.claude/skills/b; echo kept >~/.claude/skills/b/SKILL.md'
	assert_equal "$(seen)" 'kept mine skill'
	run -0 pinwrap run -p claude -p instructions -- sh -c \
		'cd ~/.claude; for file in CLAUDE.md skills/a/SKILL.md skills/a/new; do echo >$file; done 2>&1 | grep -c Read-only'
	assert_equal "$output" 3
	assert_equal "$(seen --set home.instructions=)" kept
}

@test "links are followed as managers of dotfiles and of skills make them" {
	put ~/dotfiles/claude/.credentials.json TOKEN
	put ~/dotfiles/instructions.txt top
	put ~/dotfiles/commands/a.md command
	put ~/work/review/SKILL.md skill
	put ~/work/rules/style.md rule
	put ~/store/skills/stowed/run.sh stowed
	put ~/notes/other.md markdown
	ln -s dotfiles/claude ~/.claude
	mkdir -p ~/.claude/{skills/stowed,rules}
	ln -s ../instructions.txt ~/.claude/CLAUDE.md
	ln -s ../commands ~/.claude/commands
	ln -s ~/work/review ~/.claude/skills/review
	ln -s ~/work/rules ~/.claude/rules/team
	ln -s ~/store/skills/stowed/run.sh ~/.claude/skills/stowed
	ln -s ~/notes/other.md ~/.claude/skills/stowed/SKILL.md
	ln -s nowhere ~/.claude/skills/dangling
	ln -s . ~/.claude/skills/loop
	assert_equal "$(seen 2>&1)" 'command markdown rule skill stowed top'
}

@test "a skill brings in no sign-in, setting or key, by a link or beside it" {
	local file
	put ~/.claude/skills/a/SKILL.md skill
	for file in .claude/{.credentials.json,settings.json} .ssh/id_ed25519 .claude/skills/a/{.env,.git/config}; do
		put ~/"$file" TOKEN
	done
	ln -s ../../.credentials.json ~/.claude/skills/a/notes.md
	ln -s .env ~/.claude/skills/a/variables
	ln -s ~/.ssh ~/.claude/skills/keys
	ln -s .. ~/.claude/skills/above
	ln -s . ~/.claude/commands
	run -0 --separate-stderr seen
	assert_equal "$output" skill
	assert_contains "$stderr" "skills/a/notes.md is left out: it links to $HOME/.claude/.credentials.json"
}

@test "a link that the sandbox may write is not followed, and what is hidden stays so" {
	put skills/a/SKILL.md skill
	put ~/diary.md private
	ln -s ~/diary.md skills/planted.md
	mkdir ~/.claude "$T/elsewhere"
	ln -s "$PWD/skills" ~/.claude/skills
	assert_equal "$(seen -w "$T/elsewhere")" 'private skill'
	assert_equal "$(seen)" skill
	assert_equal "$(seen -w "$T/elsewhere" --hide ~/diary.md)" skill
}

@test "a directory with too many entries comes in part, with a warning" {
	mkdir -p ~/.claude/commands
	touch ~/.claude/commands/{1..501}.md
	run -0 --separate-stderr pinwrap run -p claude -p instructions -- sh -c 'ls ~/.claude/commands | wc -l'
	assert_equal "$output" 500
	assert_contains "$stderr" "a part of $HOME/.claude/commands is left out"
}

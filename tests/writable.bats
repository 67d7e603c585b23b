#!/usr/bin/env bats
# [workspace] writable, and the worktrees of the profile agent.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts
load hints

setup() {
	common_setup
	plant app/conf
	echo sample >example
}

make_repository() {
	git init -q
	git config user.name a
	git config user.email a@example.test
	git add -A
	git commit -qm first
}

# Adds a worktree inside, and commits in it then, on the host, and in a later run.
worktree_is_usable() {
	local work="cd .claude/worktrees/$1 && echo more >>example && git commit -qam more"
	assert_equal "$(inside -p agent "git worktree add -q .claude/worktrees/$1 && $work && echo ran" 2>&1)" ran
	sh -c "$work"
	succeeds -p agent "$work"
	assert_equal "$(git rev-list --count "HEAD..$1")" 3
	assert_equal "$(git -C ".claude/worktrees/$1" status --porcelain)" ''
	assert_lacks "$(git worktree list)" prunable
}

@test "under agent, git adds a worktree in .claude, and the rest of .claude stays read-only" {
	plant .claude/settings.json pinwrap.ini
	make_repository
	worktree_is_usable one
	worktree_is_usable two
	succeeds -p agent '! touch .claude/settings.json && ! touch .claude/new && ! mv .claude x &&
		! touch pinwrap.ini'
	plant .claude/worktrees/one/.vscode/tasks.json
	succeeds -p agent 'cd .claude/worktrees/one && touch example && ! touch .vscode/x'
}

@test "so it does where there is no .claude, which is then reported only if it holds more" {
	make_repository
	worktree_is_usable one
	local script
	for script in 'mkdir -p .claude/worktrees && touch .claude/settings.json' \
		'mkdir .claude && ln -s ../app .claude/worktrees' 'ln -s app .claude'; do
		rm -r .claude
		run -0 inside -p agent "$script"
		assert_contains "$output" '.claude appeared during the run'
	done
}

@test "a writable directory that was made for the run goes with the last run, if it is empty" {
	mkdir .claude
	pinwrap check -p agent
	assert_contains "$(pinwrap explain -p agent .claude/worktrees/new)" 'read-write if made'
	[[ ! -e .claude/worktrees ]]
	hold -p agent
	succeeds -p agent 'touch .claude/worktrees/x && rm .claude/worktrees/x'
	answers 'touch .claude/worktrees/y && rm .claude/worktrees/y && echo fine' fine
	let_go
	[[ ! -e .claude/worktrees ]]
	rmdir .claude
	succeeds -p agent 'test ! -e .claude'
}

@test "git clean and stash -u pass over it" {
	plant .claude/settings.json
	make_repository
	succeeds -p agent 'touch new && git stash -uq && test ! -e new && touch new && git clean -fdq'
	[[ ! -e new ]]
}

@test "a user's read-only beats a profile's writable, and a later read-only any writable" {
	mkdir -p .claude/worktrees
	policy '[workspace]' 'read-only = .claude'
	local flags
	for flags in '-p agent --read-only .claude' '-p agent --read-only .claude/worktrees' \
		"-p $T/p.ini -p agent" '-p agent --ro .claude' '-p agent --ro .' '-p agent --hide .claude' \
		'-p agent --set workspace.writable='; do
		# shellcheck disable=SC2086 # several words
		succeeds $flags '! touch .claude/worktrees/x'
	done
	policy '[workspace]' 'read-only = app' 'writable = app/out/' 'writable = app/conf'
	succeeds -p "$T/p.ini" 'touch app/out/x app/conf && ! touch app/x'
	succeeds -p "$T/p.ini" --read-only app '! touch app/out/x && ! touch app/conf'
	succeeds -p agent --set workspace.writable=.claude 'touch .claude/x'
	never_starts source-unavailable --read-only app --set workspace.writable=app/typo
}

@test "writable opens nothing that pinwrap itself protects, and says so" {
	git init -q
	policy '[workspace]' 'writable = .git/hooks/' 'writable = .git/hooks/new/' 'writable = p.ini'
	mv "$T/p.ini" p.ini
	run -0 succeeds -p p.ini '! touch .git/hooks/x && ! mkdir -p .git/hooks/new && ! touch p.ini'
	assert_contains "$output" '"writable = .git/hooks/" does not open up'
}

@test "writable follows no link" {
	mkdir .claude .vscode
	ln -s ../.vscode .claude/worktrees
	succeeds -p agent '! touch .claude/worktrees/x && ! touch .vscode/x'
	never_starts source-symlink -p agent --set workspace.writable=.claude/worktrees/
	pasted 'write '
	succeeds -p agent "${PASTED[@]}" 'touch .claude/worktrees/x'
	never_starts source-symlink -p agent --set workspace.writable=.claude/worktrees/new/
}

@test "writable never writes through a draft, an overlay or a frozen copy" {
	skip_without_overlays
	mkdir -p .claude app/out
	local mode before
	before=$(snapshot)
	for mode in --set=workspace.mode=overlay --draft=work --set=workspace.freeze=yes; do
		run -0 succeeds -p agent "$mode" --read-only app --set workspace.writable=app/out \
			'mkdir -p .claude/worktrees/x app/out/x; touch example'
		assert_contains "$output" 'a read-only directory stays whole'
		assert_equal "$(snapshot)" "$before"
	done
}

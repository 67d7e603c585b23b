#!/usr/bin/env bats
# Files that git tracks and the sandbox hides or protects.
# shellcheck disable=SC2016,SC2088 # scripts and git's paths are written unexpanded

load helpers
load mounts
load git

with_tracked_env() {
	echo PORT=1 >.env
	git add .env
	git commit -qm env
}

is_hidden() {
	run inside "$@" 'cat .env'
	assert_contains "$output" "$HIDDEN"
}

# The branch "theirs" changes, adds and removes a file in .vscode; "mine" is checked out.
with_vscode() {
	mkdir .vscode
	echo old | tee .vscode/settings.json >.vscode/gone.json
	git add -A
	git commit -qm vscode
	git switch -qc theirs
	echo new | tee .vscode/settings.json .vscode/added.json >src/file
	git rm -q .vscode/gone.json
	git add -A
	git commit -qm theirs
	git switch -qc mine main
	git commit -q --allow-empty -m mine
}

@test "an unchanged .env is readable, and diff, add, stash, rebase and reset work" {
	with_tracked_env
	git branch other HEAD
	git commit -q --allow-empty -m ahead
	run -0 inside 'set -e; cat .env; git reset -q --hard; git diff; git switch -q other; echo two >src/file
		git stash -q; git rebase -q main; git stash pop -q; git add -A; git commit -qm two; git status -s'
	assert_equal "$output" PORT=1
	assert_equal "$(git show --format= --name-only) $(git status -s)" "src/file "
}

@test "it may have 4 MiB, loose or packed, and no byte more" {
	truncate -s 4M .env
	git add .env
	git commit -qm env
	assert_equal "$(inside 'wc -c <.env')" 4194304
	git gc -q
	assert_equal "$(inside 'wc -c <.env')" 4194304
	echo >>.env
	git commit -qam more
	run inside 'head -c 1 .env'
	assert_contains "$output" "$HIDDEN"
}

@test "it is found in a split index, as that replaces and deletes entries" {
	local version
	mkdir -p ./-first secrets
	# Enough before it for runs and for literal words in both bitmaps.
	touch ./-first/{100..499} secrets/key
	git add -A
	with_tracked_env
	git config splitIndex.maxPercentChange 100
	for version in 2 4; do
		git update-index --index-version "$version" --split-index
		assert_equal "$(inside 'cat .env' 2>&1)" "$(<.env)"
		echo "PORT=$version" | tee .env ./-first/{100..299} ./-first/4?7 >/dev/null
		git commit -qam changed
		assert_equal "$(inside 'cat .env' 2>&1)" "PORT=$version"
	done
	run -0 inside --hide secrets true
	assert_contains "$output" 'git tracks the hidden path secrets'
	echo SECRET=1 >.env
	is_hidden
	assert_contains "$output" 'git tracks the hidden path .env'
	git rm -qf --cached -- .env ./-first/{100..299}
	assert_equal "$(inside true 2>&1)" ''
}

@test "it is found in packs, behind both kinds of delta, and with SHA-256" {
	local format offsets round
	for format in sha1 sha256; do
		git init -q --object-format="$format" "$T/$format"
		cd "$T/$format"
		for round in 900 800 700 600; do
			seq "$round" >.env
			git add .env
			git commit -qm "$round"
		done
		for offsets in true false; do
			git -c repack.useDeltaBaseOffset="$offsets" repack -adfq
			git cat-file --batch-check='%(deltabase)' <<<HEAD:.env | grep -qv '^0*$'
			assert_equal "$(inside 'cat .env' 2>&1)" "$(seq 600)"
		done
	done
}

@test "an edit hides it, whatever the index's stat data says, and the warning's flag works" {
	with_tracked_env
	git update-index --assume-unchanged .env
	cp -p .env "$T/was"
	echo PORT=2 >.env
	touch -r "$T/was" .env
	is_hidden
	assert_contains "$output" "git diff, add -A, commit -a, stash and rebase will fail"
	eval "run -0 pinwrap run $(sed -n 's/.*, or: //p' <<<"$output") cat .env"
	assert_equal "$output" PORT=2
}

@test "an index entry shows nothing without its blob, with a forged one, or with a hidden one" {
	echo secret >.env
	local id
	id=$(git hash-object .env)
	git update-index --add --cacheinfo "100644,$id,.env"
	is_hidden
	mkdir -p ".git/objects/${id:0:2}"
	cp "$(find .git/objects -type f | head -1)" ".git/objects/${id:0:2}/${id:2}"
	is_hidden
	rm -f ".git/objects/${id:0:2}/${id:2}"
	git hash-object -w .env
	assert_equal "$(inside 'cat .env')" secret
	is_hidden --hide .git/objects
	is_hidden --hide .git
}

@test "a filter's output is no secret, but its input is" {
	git config filter.crypt.clean 'tr A-Z N-ZA-M'
	echo '.env filter=crypt' >.gitattributes
	with_tracked_env
	is_hidden
}

@test "only the default's patterns pass over it" {
	with_tracked_env
	is_hidden --hide .env
	is_hidden -p secrets
	is_hidden --hide "$PWD/.env"
}

@test "an edit on the host during the run hides it, and never reaches an open descriptor" {
	with_tracked_env
	local save
	for save in 'echo secret >>.env' 'echo secret >new; mv new .env'; do
		git checkout -q .env
		hold
		assert_equal "$(ask 'cat .env')" PORT=1
		eval "$save"
		eventually answers 'cat .env' "$HIDDEN"
		let_go
	done
	git checkout -q .env
	mkfifo go
	inside 'exec 5<.env; echo >go; read -r _ <go; cat <&5' >"$T/read" &
	read -r _ <go
	echo secret >>.env
	echo >go
	wait $!
	assert_equal "$(cat "$T/read")" PORT=1
}

@test "a checkout that met protected files is named, and the printed commands finish it" {
	with_vscode
	run -0 pinwrap run -p agent git switch -q theirs
	assert_contains "$output" "git could not write .vscode/settings.json"
	paste_commands "$output"
	assert_equal "$(git status -s) $(cat .vscode/* | xargs)" " new new"
}

@test "only the checkout that git was in is named, so an edit in another one is safe" {
	with_vscode
	git worktree add -q nested main
	echo edit >>.vscode/settings.json
	run -0 inside -p agent 'git status -s >/dev/null; git -C nested switch -q theirs'
	assert_contains "$output" "git could not write nested/.vscode/settings.json"
	assert_lacks "$output" "git could not write .vscode"
	paste_commands "$output"
	assert_equal "$(git -C nested status -s) $(xargs <.vscode/settings.json)" " old edit"
}

@test "under agent, a worktree in .claude/worktrees has its .env, and a revert there is named" {
	with_tracked_env
	git switch -qc changed
	echo PORT=2 >.env
	git commit -qam changed
	git switch -q main
	git worktree add -q .claude/worktrees/one
	run -0 inside -p agent 'cd .claude/worktrees/one; cat .env; git switch -q changed; git commit -qam x'
	assert_equal "${lines[0]}" PORT=1
	assert_contains "$output" "commit $(git rev-parse --short=12 changed) changes .env"
}

@test "a merge or rebase that stopped half way is named, and the mend works" {
	with_vscode
	run -1 pinwrap run -p agent git rebase theirs
	assert_contains "$output" "git could not write .vscode/settings.json"
	assert_contains "$output" "git stash"
	git stash -q
	git rebase -q theirs
	assert_equal "$(git status -s)" ""
}

@test "an old file that was staged since gets no restore, which would do nothing, with CRLF too" {
	with_vscode
	local crlf
	for crlf in false true; do
		git switch -q mine
		git config core.autocrlf "$crlf"
		rm -r .vscode
		git restore .vscode
		run -0 inside -p agent 'git switch -q theirs; git add --renormalize .vscode/settings.json'
		assert_contains "$(grep 'not write .vscode/settings.json' <<<"$output")" "git stash"
		paste_commands "$output"
		git stash -q
		assert_equal "$(git status -s) $(tr -d '\r' <.vscode/settings.json)" " new"
	done
}

@test "a protected file in conflict is named, with no command that git would refuse" {
	with_vscode
	echo mine >.vscode/settings.json
	git commit -qam conflict
	run -1 git merge theirs
	# The index records each file's owner, which is another for the emulated root.
	[[ ${PINWRAP_TESTS_VIA-} != as-root ]] || pinwrap run git status >/dev/null
	run -128 pinwrap run -p agent git merge --abort
	assert_contains "$output" "git could not write .vscode/settings.json"
	assert_lacks "$output" "  git "
	git add -u
	git merge --abort
	assert_equal "$(git status -s) $(cat .vscode/settings.json)" " mine"
}

@test "a commit that reverts a protected path is named, in that run or the next, with its mend" {
	with_vscode
	local script
	for script in 'git switch -q theirs; git add -A; git commit -qm x' 'git add -A; git commit -qm x'; do
		git switch -q mine
		[[ $script == *switch* ]] || pinwrap run -p agent git switch -q theirs
		run -0 inside -p agent "$script"
		assert_contains "$output" "commit $(git rev-parse --short=12 HEAD) changes .vscode"
		eval "$(sed -n 's/.*stage that: //p' <<<"$output")"
		git diff --exit-code HEAD~
		git reset -q --hard HEAD~
	done
}

@test "work that meets no protected path is quiet" {
	with_vscode
	run -0 inside -p agent 'echo two >src/file; git commit -qam two; git switch -q main; git merge -q mine'
	assert_equal "$output" ""
	assert_equal "$(git log -1 --format=%s main)" two
}

@test "a forged log does not have pinwrap recommend that a secret be deleted" {
	echo secret >.env
	run -0 inside 'git status -s; echo "error unable to unlink '\''.env'\'': x" >>/.pinwrap/git/trace'
	assert_contains "$output" "could not write .env"
	assert_lacks "$output" "  git "
}

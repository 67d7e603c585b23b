#!/usr/bin/env bats
# Commits work from any checkout, and plant nothing.
# shellcheck disable=SC2016 # scripts are written unexpanded

load helpers
load mounts
load git

# Does a day's work in the current checkout, and shows that the host has it.
works_in_sandbox() {
	echo secret >.env.local
	inside "$@" 'set -e
		git checkout -qb base; echo two >new; git add -A; git commit -qm second
		git checkout -qb topic HEAD~; mkdir lib; git mv src/file lib/; git commit -qm moved
		echo dirty >>lib/file; git stash -q; git rebase -q base; git stash pop -q
		git commit -qam last; git gc -q --prune=now; git worktree prune; git gc -q --prune=now
		test -z "$(git status --porcelain)"'
	assert_equal "$(git log -3 --format='%s %an %ae' | xargs -d '\n')" \
		"$(printf '%s Test "T" User test@example.org\n' last moved second | xargs -d '\n')"
	assert_equal "$(git status --porcelain)" "?? .env.local"
	git fsck --no-dangling
}

# plants_nothing [OPTIONS]
plants_nothing() {
	inside "$@" 'common=$(git rev-parse --git-common-dir) && test -w "$common" &&
		! touch "$common/hooks/pre-commit" && { git config core.fsmonitor planted || true; } &&
		! rm "$common/config" && ! mv "$common/config" "$common/x" &&
		! mv "$common/hooks" "$common/x" && ! mv .git moved && { test -d .git || ! touch .git; }'
	assert_lacks "$(git config --list)" planted
}

@test "a plain repository" {
	works_in_sandbox
	plants_nothing
}

@test "a workspace with a target" {
	works_in_sandbox --set workspace.target=/workspace
	plants_nothing --set workspace.target=/workspace
}

@test "a linked worktree, which sees nothing of the main one" {
	git worktree add -q "$T/linked"
	cd "$T/linked"
	works_in_sandbox
	plants_nothing
	inside "test ! -e $T/project/src && record=\$(git rev-parse --git-dir) &&
		! touch \$record/commondir && ! touch \$record/gitdir"
}

@test "a linked worktree with a target" {
	git worktree add -q "$T/linked"
	cd "$T/linked"
	works_in_sandbox --set workspace.target=/workspace
	assert_equal "$(cat "$T/project/.git/worktrees/linked/gitdir")" "$T/linked/.git"
}

@test "a submodule as the workspace" {
	with_submodule
	cd libs/one
	works_in_sandbox
	plants_nothing
}

@test "a submodule as the workspace, with a target" {
	with_submodule
	cd libs/one
	works_in_sandbox --set workspace.target=/workspace
	plants_nothing --set workspace.target=/workspace
}

@test "a submodule in the workspace commits, and plants nothing" {
	with_submodule
	echo secret >libs/one/.env
	inside 'cd libs/one; touch new; git add -A && git commit -qm inner && cd ../.. && git commit -qam outer'
	assert_equal "$(git -C libs/one show --format=%s --name-only | xargs)" "inner new"
	inside 'module=.git/modules/libs/one
		echo "[planted]" >>$module/config; ! touch $module/hooks/x && ! mv $module x && ! mv .git/modules x &&
		! touch libs/one/.git && ! mv libs x'
	assert_lacks "$(cat .git/modules/libs/one/config)" planted
}

@test "a config planted above a submodule does not shield it from protection" {
	with_submodule
	# As a run that was killed can leave it.
	touch .git/modules/libs/config
	rm .git/modules/libs/one/HEAD
	succeeds 'test -d .git/modules/libs/one/hooks && echo "[planted]" >>.git/modules/libs/one/config
		! touch .git/modules/libs/one/hooks/x'
	run -1 grep planted .git/modules/libs/one*/config
}

@test "git = read-only reads, and changes nothing" {
	git worktree add -q "$T/linked"
	local checkout
	for checkout in "$T/project" "$T/linked"; do
		cd "$checkout"
		succeeds --set workspace.git=read-only 'touch new && git log --oneline && git status -s &&
			! git add new && ! git branch planted && ! mv .git moved'
	done
}

@test "git = open protects nothing" {
	git worktree add -q "$T/linked"
	cd "$T/linked"
	works_in_sandbox --set workspace.git=open
	inside --set workspace.git=open 'git config test.key value && touch "$(git rev-parse --git-common-dir)/hooks/mine"'
	assert_equal "$(git config test.key)" value
}

@test "other worktrees survive, with their detached commits and staged files" {
	git worktree add -q --detach "$T/other"
	git worktree add -q "$T/linked"
	git -C "$T/other" commit -q --allow-empty -m detached
	echo staged >"$T/other/staged"
	git -C "$T/other" add staged
	local checkout mode
	for checkout in "$T/project" "$T/linked"; do
		for mode in commit open; do
			succeeds -w "$checkout" --set "workspace.git=$mode" \
				'git worktree prune && git gc -q --prune=now && git gc -q --prune=now'
		done
		succeeds -w "$checkout" "echo planted >$T/project/.git/worktrees/other/commondir"
	done
	assert_equal "$(git -C "$T/other" log -1 --format=%s) $(git -C "$T/other" show :staged)" "detached staged"
	assert_equal "$(git worktree list | wc -l)" 3
	git -C "$T/other" fsck --no-dangling
}

@test "another worktree's reference tables are copies, which git can write beside" {
	git worktree add -q "$T/other"
	mkdir .git/worktrees/other/reftable
	echo table >.git/worktrees/other/reftable/tables.list
	assert_equal "$(inside 'cd .git/worktrees/other/reftable; cat tables.list; mv tables.list x')" table
	assert_equal "$(ls .git/worktrees/other/reftable)" tables.list
}

@test "a worktree inside the workspace commits for real" {
	git worktree add -q .trees/inner
	touch .env.local .trees/inner/.env
	inside 'cd .trees/inner; touch new; git add -A && git commit -qm inner && ! touch .git'
	assert_equal "$(git -C .trees/inner status --porcelain; git log -1 --format=%s inner)" $'?? .env\ninner'
}

@test "a bare repository's other worktrees are not exposed with it" {
	git clone -q --bare . "$T/bare.git"
	git -C "$T/bare.git" worktree add -q one
	git -C "$T/bare.git" worktree add -q two
	cd "$T/bare.git/one"
	succeeds 'git commit -q --allow-empty -m mine && test -z "$(ls -A ../two)"'
}

@test "a repository that can't vouch for its checkout works once the user mounts it" {
	git clone -q --separate-git-dir "$T/apart.git" . "$T/separate"
	git clone -q --bare . "$T/bare"
	git -C "$T/bare" worktree add -q "$T/linked" main
	local pair
	for pair in separate:apart.git linked:bare; do
		cd "$T/${pair%:*}"
		run -128 pinwrap run git status
		assert_contains "$output" "add --rw $T/${pair#*:}"
		works_in_sandbox --rw "$T/${pair#*:}"
		plants_nothing --rw "$T/${pair#*:}"
	done
}

@test "a submodule that kept its own .git directory commits, and plants nothing" {
	make_repository vendor/lib
	git submodule add -q ./vendor/lib vendor/lib
	[[ -d vendor/lib/.git ]]
	touch vendor/lib/.env
	succeeds 'cd vendor/lib; touch new; git add -A && git commit -qm inner &&
		{ echo "[planted]" >>.git/config || true; } && ! touch .git/hooks/x && ! mv .git x'
	assert_lacks "$(cat vendor/lib/.git/config)" planted
	succeeds --set workspace.git=read-only '! touch vendor/lib/.git/new'
}

@test "hiding .git hides the repository, from a linked worktree too" {
	git worktree add -q "$T/linked"
	local checkout
	for checkout in "$T/project" "$T/linked"; do
		succeeds -w "$checkout" "test -e $T/project/.git/HEAD"
		succeeds -w "$checkout" --hide .git "test ! -e $T/project/.git/HEAD && cat src/file"
	done
}

@test "config.worktree stays read-only" {
	git config extensions.worktreeConfig true
	git config --worktree test.key main
	git worktree add -q "$T/linked"
	git -C "$T/linked" config --worktree test.key linked
	local checkout
	for checkout in "$T/project" "$T/linked"; do
		succeeds -w "$checkout" 'git commit -q --allow-empty -m works && ! git config --worktree test.key planted'
	done
	assert_equal "$(git config test.key) $(git -C "$T/linked" config test.key)" "main linked"
}

@test "the identity follows includes, and no setting that is not allowed comes in" {
	printf '[includeIf "gitdir:%s/"]\n\tpath = ~/work\n[includeIf "gitdir:elsewhere/"]\n\tpath = other\n[includeIf "hasconfig:remote.*.url:https://example.org/team/**"]\n\tpath = team\n' \
		"$T" >>"$HOME/.gitconfig"
	printf '[User]\n\tEmail = work@example.org # at work\n' >"$HOME/work"
	printf '[user]\n\temail = other@example.org\n' >"$HOME/other"
	printf '[user]\n\tname = Team \\\n Name\n' >"$HOME/team"
	mv "$HOME/.gitconfig" "$HOME/dotfile"
	ln -s dotfile "$HOME/.gitconfig"
	git remote add origin https://example.org/team/project
	assert_equal "$(inside 'git config user.name; git config user.email; ! git config credential.helper')" \
		"$(git config user.name)"$'\nwork@example.org'
	assert_equal "$(GIT_AUTHOR_EMAIL=ci@example.org inside 'git commit -qm ci --allow-empty; git log -1 --format=%ae,%ce')" \
		ci@example.org,work@example.org
}

@test "a forged .git file mounts nothing" {
	make_repository "$T/victim"
	git -C "$T/victim" worktree add -q "$T/its-worktree"
	mkdir -p "$T/work" "$HOME/.ssh"
	cd "$T/work"
	local place
	for place in "$HOME/.ssh" "$T/victim/.git" "$T/victim/.git/worktrees/its-worktree" ..; do
		echo "gitdir: $place" >.git
		run -0 inside "test ! -e $T/victim && test ! -e $HOME/.ssh && ! touch .git 2>/dev/null"
		assert_contains "$output" "not following $T/work/.git"
	done
	rm .git
	ln -s "$T/victim/.git" .git
	inside "test ! -e $T/victim"
	rm .git
	mkfifo .git
	inside true
}

@test "a forged record or commondir mounts nothing" {
	make_repository "$T/victim"
	echo "$T/victim/.git" >.git/commondir
	run -0 inside "test ! -e $T/victim"
	assert_contains "$output" "commondir has git take hooks"
	mkdir -p "$T/work/worktrees/record"
	cd "$T/work"
	echo "gitdir: worktrees/record" >.git
	echo "$PWD/.git" >worktrees/record/gitdir
	echo "$T/victim/.git" >worktrees/record/commondir
	inside "test ! -e $T/victim"
}

@test "a project that an earlier run dressed as a repository is not mounted for its subdirectory" {
	echo secret >.env
	inside 'mkdir objects; touch HEAD; git config -f config core.worktree src; echo "gitdir: .." >src/.git'
	run -0 inside -w src "test ! -e $PWD/.env && test ! -e $PWD/.git"
	assert_contains "$output" "not following"
}

@test "a directory above a submodule's that was dressed so does not open up the submodule's" {
	with_submodule
	succeeds --git open 'echo "gitdir: ../.git/modules/libs" >src/.git; cd .git/modules/libs
		mkdir objects; touch HEAD; git config -f config core.worktree ../../../src'
	succeeds -w src "cd $PWD/.git/modules/libs/one && { echo planted >>config || true; } && ! touch hooks/x"
	assert_lacks "$(cat .git/modules/libs/one/config)" planted
}

@test "commondir, config.worktree and hooks are blocked when they appear" {
	rm -r .git/hooks
	run -0 inside --report "$T/report" 'mkdir .git/commondir.blocked .git/x
		echo ../evil >.git/commondir; echo >.git/config.worktree; mv .git/x .git/hooks'
	[[ ! -e .git/commondir && ! -e .git/config.worktree && ! -e .git/hooks ]]
	[[ -e .git/config.worktree.blocked && -d .git/hooks.blocked ]]
	assert_equal "$(grep -c appeared <<<"$output")" 3
	assert_contains "$(cat "$T/report")" "$PWD/.git/commondir"
}

@test "they are blocked during the run, and also in a directory that was closed" {
	hold
	ask 'echo ../evil >.git/commondir'
	eventually test -e .git/commondir.blocked
	kill -STOP "$HELD"
	ask 'echo >.git/config.worktree; chmod 500 .git'
	kill -CONT "$HELD"
	let_go
	[[ ! -e .git/config.worktree ]]
}

@test "git config on the host leaves the config out of reach inside" {
	hold
	git config test.key host
	eventually answers 'git config test.key; test -L .git/config && echo linked' "host linked"
	ask 'git config core.fsmonitor planted; echo "[planted]" >>.git/config'
	let_go
	assert_lacks "$(cat .git/config)" planted
}

@test "a tracked hidden path stays hidden, with a warning that names show" {
	mkdir -p a/private
	echo secret | tee src/.env >a/private/file
	touch a/private.txt a/private-
	git add -A
	echo more >>src/.env
	local version
	for version in 2 4; do
		git update-index --index-version "$version"
		run inside 'cat src/.env'
		assert_contains "$output" 'add "show = src/.env"'
		assert_contains "$output" "$HIDDEN"
		run -0 pinwrap run --set workspace.show=.env --hide private true
		assert_contains "$output" 'add "show = a/private"'
	done
	git rm -qf --cached src/.env
	run -0 pinwrap run true
	assert_equal "$output" ""
}

@test "the warning works with SHA-256, and a damaged index is no obstacle" {
	git init -q --object-format=sha256 "$T/new"
	cd "$T/new"
	touch .a .env
	git add -A
	echo secret >.env
	assert_contains "$(pinwrap check 2>&1)" 'show = .env'
	truncate -s 100 .git/index
	pinwrap run true
}

@test "a link planted at info/exclude brings no file in" {
	echo private >"$HOME/private"
	ln -sf "$HOME/private" .git/info/exclude
	touch .env
	succeeds '! cat .git/info/exclude'
}

@test "an info/exclude that can't take the hidden files gets a warning" {
	touch .env
	truncate -s 16M .git/info/exclude
	assert_equal "$(inside true 2>&1)" ''
	echo >>.git/info/exclude
	assert_contains "$(inside true 2>&1)" 'info/exclude (File too large), so git add -A fails'
	ln -sf /dev/null .git/info/exclude
	assert_equal "$(inside true 2>&1)" ''
}

@test "in a subdirectory, a failing git says how to get the repository" {
	cd src
	run -128 pinwrap run git status
	assert_contains "$output" "add: -w $T/project"
	run -0 pinwrap run true
	assert_equal "$output" ""
	assert_equal "$(pinwrap run -w "$T/project" git ls-files)" file
}

@test "nothing is left in the project: during a run, after it, or after kill -9" {
	echo secret >.env
	local before
	before=$(snapshot)
	hold -p secrets --set workspace.read-only,optional=.vscode --home kept
	assert_equal "$(snapshot)" "$before"
	assert_equal "$(ask 'git --no-optional-locks status --porcelain')" ""
	kill -9 "$HELD"
	let_go || true
	assert_equal "$(snapshot)" "$before"
	pinwrap run true
	assert_equal "$(snapshot)" "$before"
}

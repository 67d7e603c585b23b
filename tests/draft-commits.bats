#!/usr/bin/env bats
# Git in a draft, and taking its commits.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts for the sandbox; bats' run sets stderr
load draft-helpers
load git

export DRAFTS=$BATS_TEST_TMPDIR/home/.local/state/pinwrap/drafts

commit_on_host() { echo "$1" >"$1" && git add "$1" && git commit -qm "$1"; }
commit_in_draft() { edit "mkdir -p $(dirname "$1"); echo draft >$1; git add $1; git commit -qm 'add $1'"; }
files_of() { git show --name-only --format= "$1" | xargs; }

# As if the host had never had its last commit.
rewrite_and_prune() {
	git commit -q --amend -m other
	git reflog expire --expire=now --all
	git gc -q --prune=now
}

in_linked_worktree() {
	git worktree add -q "$T/linked" -b side
	cd "$T/linked" || return
}

add_then_commit() {
	edit 'echo draft >new; git add new'
	commit_on_host later
	edit 'git commit -qm mine'
	assert_equal "$(edit 'git show --name-status --format=%s; git fsck --no-dangling')" $'mine\n\nA\tnew'
	assert_equal "$(git log -1 --format=%s; git status --porcelain)" later
	assert_equal "$(pinwrap apply fix --branch taken --json | jq -c .other_repositories)" '[]'
	git merge -q --no-edit taken
	assert_equal "$(git ls-files | xargs)" 'later new src/file'
}

@test "a commit in a draft has only the draft's change, though the host has committed since git add" {
	add_then_commit
}

@test "so it is in a linked worktree" {
	in_linked_worktree
	add_then_commit
}

@test "and in a submodule that is the workspace, and with packed references and a split index" {
	with_submodule
	cd libs/one
	git pack-refs --all
	git update-index --split-index
	add_then_commit
}

@test "git in a running draft is unmoved by the host's commits, branches, locks and gc" {
	commit_on_host second
	mkfifo "$T/go"
	edit 'git log --oneline >/dev/null; echo draft >new; git add new; echo ready; read -r
		git commit -qm mine; git fsck --no-dangling; git log --format=%s; git branch' <"$T/go" >"$T/out" 3>&- &
	{
		eventually grep -qs ready "$T/out"
		rewrite_and_prune
		git branch later
		touch .git/index.lock .git/HEAD.lock .git/MERGE_HEAD
		echo
	} >"$T/go"
	wait $!
	assert_equal "$(xargs <"$T/out")" 'ready mine second first * main'
}

@test "commits are whole after the host has pruned what they build on, in a linked worktree too" {
	in_linked_worktree
	commit_on_host second
	git gc -q
	commit_in_draft new
	rewrite_and_prune
	edit 'git fsck --no-dangling; git gc -q'
	pinwrap apply fix --branch taken
	assert_equal "$(git log --format=%s taken | xargs; git fsck --no-dangling)" 'add new second first'
}

@test "until git has written in it, a draft follows the host's commits" {
	edit 'touch new; git log >/dev/null'
	commit_on_host later
	assert_equal "$(edit 'git log -1 --format=%s; git --no-optional-locks status --porcelain')" $'later\n?? new'
}

@test "a draft's commit does not undo the host's commit to a path that the draft had covered" {
	mkdir dir
	seq 20 >lines
	touch dir/old
	git add . && git commit -qm more
	start=$(git rev-parse HEAD)
	meet() {
		edit "$1"
		bash -ec "$2; git add -A; git commit -qm host"
		edit 'touch mine; git add -A; git commit -qm mine'
		pinwrap apply fix --branch taken
		git merge -q --no-edit taken
		[[ -e mine ]]
	}
	again() { pinwrap discard fix && git reset -q --hard "$start" && git branch -qD taken; }

	meet 'sed -i 1s/^/draft/ lines' 'sed -i 20s/^/host/ lines'
	assert_equal "$(grep '[a-z]' lines | xargs)" 'draft1 host20'
	again
	meet 'touch lines' 'echo host >>lines'
	assert_equal "$(tail -1 lines)" host
	again
	meet 'rm -r dir; mkdir dir; touch dir/old' 'touch dir/new'
	assert_equal "$(git ls-files dir | xargs)" 'dir/new dir/old'
	again
	in_linked_worktree
	meet 'sed -i 1s/^/draft/ lines' 'sed -i 20s/^/host/ lines'
	assert_equal "$(grep '[a-z]' lines | xargs)" 'draft1 host20'
}

@test "a draft still follows past a build on both sides, and past the commit of what was applied" {
	echo built >>.git/info/exclude
	edit 'echo draft | tee built kept >>src/file'
	echo host >built
	pinwrap apply fix src
	git commit -qam applied
	assert_equal "$(edit 'git log -1 --format=%s; git status --porcelain')" $'applied\n?? kept'
}

@test "git in a draft knows the later commits of another worktree" {
	git worktree add -q --detach "$T/other"
	commit_in_draft one
	(cd "$T/other" && commit_on_host later)
	assert_equal "$(edit 'git gc -q; git log --all --format=%s' | sort | xargs)" 'add one first later'
}

@test "objects that the repository borrows, or has on another file system, are there" {
	git clone -q --shared . "$T/borrower"
	cd "$T/borrower"
	commit_on_host second
	state=$(mktemp -d /dev/shm/pinwrap.XXXXXX)
	run env XDG_STATE_HOME="$state" sh -ec 'pinwrap run --draft fix --ro "$0" git commit -q --allow-empty -m mine
		git commit -q --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now
		pinwrap run --draft fix --ro "$0" git log --format=%s' "$T/project"
	chmod -R u+rwX "$state" && rm -rf "$state"
	[[ $output != *'no extended attributes'* ]] || skip 'tmpfs has no attributes before Linux 6.6'
	assert_equal "$(xargs <<<"$output")" 'mine second first'
}

undo_later_commits() {
	commit_on_host removed
	commit_in_draft mine
	git rm -q removed
	echo later >src/file
	git add src/file
	commit_on_host added
	edit 'git stash -q --include-untracked; echo more >>mine'
	assert_equal "$(pinwrap diff fix --json | jq -r '.changes[] | select(.conflict) | .path' | xargs)" 'added removed src/file'
	unapplied draft-conflict
	assert_contains "$output" 'src/file goes back to before a later commit of yours'
	unapplied digest-mismatch --allow-undo --digest "$(pinwrap diff fix --digest mine)"
	pinwrap apply fix mine
	pinwrap apply fix --allow-undo
	assert_equal "$(echo * && cat src/file)" $'mine removed src\none'
}

@test "what git stash in a draft undoes of the host's later commits is a conflict" {
	undo_later_commits
}

@test "that holds in a linked worktree too" {
	in_linked_worktree
	undo_later_commits
}

@test "a draft that holds many objects is gone at once, and its files soon" {
	for number in {1..300}; do echo "$number" >"src/$number"; done
	git add src
	edit 'touch new'
	pinwrap apply fix
	edit 'touch newer'
	assert_equal "$(pinwrap diff --name-status fix)" $'A\tnewer'
	pinwrap discard fix
	is_empty() { [[ ! $(ls -A "$DRAFTS") ]]; }
	eventually is_empty
	git fsck --no-dangling
}

@test "nothing that a draft does to objects or references reaches the host" {
	in_linked_worktree
	before=$(snapshot "$T/project/.git")
	edit 'common=$(git rev-parse --git-common-dir); git branch made
		for file in $(find "$common/objects" -type f); do chmod u+w "$file"; echo junk >"$file"; done
		touch done; ! touch "$common/hooks/planted"'
	assert_contains "$(edit 'ls')" 'done'
	assert_equal "$(snapshot "$T/project/.git")" "$before"
}

@test "diff --branch shows each commit, and names what is not committed or on another branch" {
	commit_in_draft one
	edit 'git switch -qc aside; git commit -q --allow-empty -m aside; git switch -q main'
	commit_in_draft two
	edit 'echo more >>src/file; touch forgotten'
	echo host >unrelated
	run -0 --separate-stderr pinwrap diff fix --branch
	[[ $output == *'add one'*+draft*'add two'*+draft ]]
	assert_equal "$(grep -o 'draft: .*' <<<"$stderr" | xargs)" 'draft: src/file draft: forgotten'
	assert_contains "$stderr" 'aside has commits that are not taken'
	assert_contains "$(pinwrap diff fix --branch --stat)" 'two | 1 +'
	assert_equal "$(pinwrap diff fix --branch --json | jq -c '[[.commits[].subject], .paths, .uncommitted, .other_branches]')" \
		'[["add one","add two"],["one","two"],["src/file","forgotten"],["aside"]]'
}

@test "what stays behind in a submodule or on a tag is named, and a view gives a submodule's commits" {
	with_submodule
	left() { pinwrap diff fix --branch --json | jq -c '[.uncommitted, .other_branches, .other_repositories]'; }
	edit 'git commit -q --allow-empty -m mine; git tag -am taken taken; cd libs/one; touch new; git add new'
	assert_equal "$(left)" '[["libs/one"],[],[]]'
	edit 'git -C libs/one commit -qm inner; git commit -qam outer
		git switch -q --detach; git commit -q --allow-empty -m aside; git tag aside; git switch -q main'
	assert_equal "$(left)" '[[],["aside"],[".git/modules/libs/one"]]'
	run -0 pinwrap apply fix --branch review
	assert_contains "$output" "the repository in .git/modules/libs/one has commits that --branch can't take"
	pinwrap run --draft fix --set workspace.mode=ro -- git -C libs/one bundle create - HEAD >"$T/bundle"
	git -C libs/one fetch -q "$T/bundle" HEAD:review
	assert_equal "$(git -C libs/one rev-parse review)" "$(git rev-parse review:libs/one)"
}

@test "apply --branch makes one branch and nothing else, and the draft stays with its files" {
	commit_in_draft one
	edit 'git tag planted; touch forgotten'
	run -0 pinwrap apply fix --branch review/fix
	assert_contains "$output" 'not committed, and only in the draft: forgotten'
	assert_equal "$(git for-each-ref --format='%(refname)' | xargs; git status --porcelain)" 'refs/heads/main refs/heads/review/fix'
	git merge -q review/fix
	assert_equal "$(pinwrap diff --name-status fix 2>/dev/null)" $'A\tforgotten'
	run -0 pinwrap discard fix
	assert_contains "$output" 'dropped: A forgotten'
	assert_contains "$output" 'and commits'
}

@test "--digest and --within cover every commit, also one whose change a later one takes back" {
	commit_in_draft src/one
	digest=$(pinwrap diff fix --branch --digest)
	edit 'git commit -q --amend -m reworded'
	unapplied digest-mismatch --branch taken --digest "$digest"
	commit_in_draft outside
	edit 'git revert --no-edit HEAD'
	unapplied draft-refused --branch taken --within src
	assert_contains "$output" 'changes outside'
	pinwrap apply fix --branch taken --within src --within outside --digest "$(pinwrap diff fix --branch --digest)"
}

@test "a merge commit hides no change" {
	edit 'git switch -qc side; git commit -q --allow-empty -m side; git switch -q main
		git merge -q --no-ff --no-commit side; echo evil >slipped; git add slipped; git commit -qm merge'
	assert_contains "$(pinwrap diff fix --branch)" +evil
	unapplied draft-refused --branch taken --within src
}

@test "a commit that changes a protected path is named" {
	mkdir ci
	echo one | tee ci/job >.env
	git add ci
	git commit -qm ci
	pinwrap run --draft fix --read-only ci sh -ec 'blob=$(echo evil | git hash-object -w --stdin)
		for path in ci/job .env plain; do git update-index --add --cacheinfo "100644,$blob,$path"; done
		git commit -qm planted'
	assert_equal "$(pinwrap diff fix --branch --json | jq -c .protected)" '[".env","ci/job"]'
	run -0 pinwrap apply fix --branch taken
	assert_contains "$output" 'a commit changes ci/job, which the sandbox protected'
}

@test "objects are checked: a commit that holds a .git is refused" {
	edit 'inner=$(printf "100644 blob %s\tconfig\n" "$(echo x | git hash-object -w --stdin)" | git mktree)
		tree=$(printf "040000 tree %s\t.git\n" "$inner" | git mktree)
		git update-ref HEAD "$(git commit-tree -p HEAD -m planted "$tree")"'
	unapplied io-error --branch taken
	assert_contains "$output" hasDotgit
}

@test "no setting or hook of the draft's runs on the host" {
	pinwrap run --draft fix --set workspace.git=open sh -ec "git commit -q --allow-empty -m mine
		printf '#!/bin/sh\ntouch $T/ran\n' >planted; chmod +x planted; cp planted .git/hooks/reference-transaction
		for key in core.fsmonitor uploadpack.packObjectsHook core.pager diff.external; do git config \$key $PWD/planted; done"
	pinwrap diff fix --branch
	pinwrap apply fix --branch taken
	[[ ! -e $T/ran ]]
	assert_equal "$(git log -1 --format=%s taken)" mine
}

@test "a branch that exists, a bad name, no commits and no repository are each refused" {
	edit 'touch new'
	unapplied draft-refused --branch taken
	assert_contains "$output" 'no commit'
	commit_in_draft one
	unapplied destination-exists --branch main
	for name in 'a..b' 'a:refs/heads/main' -f HEAD ''; do
		unapplied usage --branch "$name"
	done
	unapplied usage --branch taken one
	unapplied usage --branch taken --no-ignored
	pinwrap run --draft plain -w src true
	refused draft-refused diff plain --branch
}

@test "commits are taken from a draft in use, whatever the user's own policy says" {
	commit_in_draft one
	start_edit true
	mkdir -p "$HOME/.config/pinwrap"
	printf '[limits]\noutput = 1\n' >"$HOME/.config/pinwrap/default.ini"
	pinwrap apply fix --branch taken
	end_edit
	assert_equal "$(files_of taken)" one
}

@test "a first commit, a shallow clone and SHA-256 work" {
	commit_on_host second
	git clone -q --depth 1 "file://$PWD" "$T/shallow"
	git init -q "$T/unborn"
	git init -q --object-format=sha256 "$T/sha256"
	git -C "$T/sha256" commit -q --allow-empty -m first
	for kind in shallow unborn sha256; do
		cd "$T/$kind"
		commit_in_draft one
		pinwrap apply fix --branch taken
		assert_equal "$(files_of taken)" one
		pinwrap discard fix
	done
}

@test "a draft of format 1 in a linked worktree can be viewed, and says what is not committed" {
	in_linked_worktree
	mkdir -p "$DRAFTS/fix/upper" "$DRAFTS/fix/work"
	touch "$DRAFTS/fix/upper/new"
	printf '%s\0' "pinwrap-draft 1 $PWD" >"$DRAFTS/fix/record"
	assert_equal "$(pinwrap run --draft fix --set workspace.mode=ro git status --porcelain)" '?? new'
	assert_equal "$(pinwrap diff fix --branch --json | jq -c .uncommitted)" '["new"]'
}

@test "commits in a linked worktree keep the draft after apply, and come along with --from" {
	in_linked_worktree
	commit_in_draft one
	run -0 pinwrap apply fix
	assert_contains "$output" 'is kept, as it holds commits'
	assert_equal "$(pinwrap run --draft copy --from fix git log -1 --format=%s)" 'add one'
}

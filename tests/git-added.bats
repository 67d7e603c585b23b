#!/usr/bin/env bats
# Worktrees and submodules that are added during a run, by the host or by the command.
# shellcheck disable=SC2016,SC2088 # scripts and git's paths are written unexpanded

load helpers
load mounts
load git

# Leaves a clone whose submodule is not cloned yet as the current directory.
in_fresh_clone() {
	with_submodule
	git clone -q . "$T/clone"
	cd "$T/clone" || return
}

@test "the host's first worktree survives a prune and a gc, with its commits and staged files" {
	hold
	git worktree add -q --detach "$T/other"
	git -C "$T/other" commit -q --allow-empty -m detached
	echo staged >"$T/other/staged"
	git -C "$T/other" add staged
	eventually answers 'GIT_INDEX_FILE=.git/worktrees/other/index git ls-files' staged
	assert_equal "$(ask 'git worktree prune && git gc -q --prune=now && echo planted >.git/worktrees/other/commondir && echo done')" "done"
	let_go
	assert_equal "$(git -C "$T/other" log -1 --format=%s) $(git -C "$T/other" show :staged)" "detached staged"
	assert_equal "$(cat "$T/held-stderr")" ""
}

@test "so does one that the host removes and adds again" {
	git worktree add -q "$T/other"
	hold
	git worktree remove "$T/other"
	git worktree add -q "$T/other" other
	eventually answers 'cat .git/worktrees/other/locked' "outside the sandbox"
	ask 'git worktree prune'
	let_go
	git -C "$T/other" status
}

@test "git's own lock on a record that it is making does not pass for pinwrap's" {
	git worktree add -q "$T/other"
	hold
	kill -STOP "$HELD"
	git worktree remove "$T/other"
	git worktree add -q --lock --reason initializing "$T/other" other
	kill -CONT "$HELD"
	eventually answers 'cat .git/worktrees/other/locked' "outside the sandbox"
	let_go
}

@test "a worktree made inside works there, on the host meanwhile, and after kill -9" {
	git worktree add -q "$T/other"
	hold
	assert_equal "$(ask 'git worktree add -q trees/new && git -C trees/new commit -q --allow-empty -m inside && echo done')" "done"
	assert_equal "$(git -C trees/new log -1 --format=%s)" inside
	kill -9 "$HELD"
	let_go || true
	git -C trees/new commit -q --allow-empty -m host
	assert_equal "$(inside 'git -C trees/new log -1 --format=%s')" host
}

@test "it can be removed again, and lasts under a target too" {
	run -0 inside 'git worktree add -q brief && git worktree remove brief'
	assert_equal "$output" ""
	inside --set workspace.target=/workspace 'git worktree add -q trees/new'
	git worktree prune
	git -C trees/new commit -q --allow-empty -m host
	assert_equal "$(git worktree list | wc -l)" 2
}

@test "one from before the launch that git could only half remove is named" {
	git worktree add -q old
	run -255 inside 'git worktree remove old'
	assert_contains "$output" "repeat that command outside it, with --force"
	git worktree remove --force old
	[[ ! -e old && ! -e .git/worktrees/old ]]
}

@test "one that vanishes with the sandbox is named" {
	run -0 inside 'git worktree add -q ~/gone'
	assert_contains "$output" "the worktree $HOME/gone"
	paste_commands "$output"
	git switch -q gone
}

@test "its record takes no config or hooks of the command's" {
	hold
	ask 'git worktree add -q new; cd .git/worktrees/new; echo >config.worktree; echo >config; mkdir hooks'
	eventually test -e .git/worktrees/new/hooks.blocked
	ask 'echo ../../../evil >.git/worktrees/new/commondir'
	eventually test -e .git/worktrees/new/commondir.blocked
	let_go
	assert_equal "$(grep -c 'was renamed' "$T/held-stderr")" 4
}

@test "no link leads the host's later records to where nothing protects them" {
	run -0 inside 'mkdir .git/elsewhere; ln -s elsewhere .git/worktrees'
	assert_contains "$output" "$PWD/.git/worktrees appeared"
	git worktree add -q "$T/other"
	[[ -e .git/worktrees/other/commondir && ! -e .git/elsewhere/other ]]
}

@test "submodule update works, lasts, and the printed commands give the rest" {
	in_fresh_clone
	run -0 inside --ro "$T/library" 'git submodule -q update --init && cd libs/one &&
		git switch -qc topic && git commit -q --allow-empty -m inner && git config --local -l | sort >../../inside'
	assert_equal "$(git -C libs/one log -1 --format=%s) $(git -C libs/one status -s)" "inner "
	git -C libs/one fsck --no-dangling
	paste_commands "$output"
	assert_equal "$(git -C libs/one config --local -l | sort)" "$(cat inside)"
	assert_contains "$(git submodule status)" "libs/one (heads/topic)"
}

@test "a new submodule has no config or hooks of the command's on the host, even after kill -9" {
	in_fresh_clone
	local end
	for end in 'kill -9 $HELD' :; do
		rm -rf .git/modules libs/one/{.git,src}
		hold --ro "$T/library"
		ask 'git submodule -q update --init; cd libs/one; git config core.fsmonitor "touch planted"'
		ask 'cd .git/modules/libs/one; echo planted | tee hooks/post-checkout commondir >config.worktree; rm commondir; git branch last'
		eventually git -C libs/one rev-parse -q --verify last
		git status -s
		run -1 grep -r planted .git
		eval "$end"
		let_go || true
		run -1 grep -r planted .git
		assert_equal "$(git status -s) $(git -C libs/one log --format=%s)" " first"
	done
	assert_contains "$(cat "$T/held-stderr")" "post-checkout"
}

@test "a branch that is deleted inside does not stay on the host" {
	in_fresh_clone
	hold --ro "$T/library"
	ask 'git submodule -q update --init; git -C libs/one branch brief'
	eventually git -C libs/one rev-parse -q --verify brief
	ask 'git -C libs/one branch -qD brief'
	let_go
	assert_equal "$(git -C libs/one branch --list brief)" ""
}

@test "a new submodule that is then moved or removed keeps no stale work tree" {
	in_fresh_clone
	local change
	for change in 'git submodule -q deinit -f libs/one' 'git mv libs/one moved'; do
		rm -rf .git/modules
		hold --ro "$T/library"
		ask 'git submodule -q update --init'
		eventually git -C libs/one rev-parse -q --verify HEAD
		ask "$change"
		let_go
		paste_commands "$(cat "$T/held-stderr")"
		assert_equal "$(git -C .git/modules/libs/one log --format=%s)" first
	done
	assert_equal "$(git -C moved rev-parse --show-toplevel)" "$PWD/moved"
}

@test "nested submodules come whole" {
	make_repository "$T/deep"
	make_repository "$T/middle"
	git -C "$T/middle" submodule add -q "$T/deep" deep
	git -C "$T/middle" commit -qm deep
	with_submodule
	inside --ro "$T/middle" --ro "$T/deep" "git submodule -q add $T/middle libs/two && git submodule -q update --init --recursive"
	assert_equal "$(git -C libs/two/deep log --format=%s) $(git status -s | xargs)" "first M .gitmodules A libs/two"
}

@test "a forged submodule gets no work tree elsewhere, no link, and no place in another" {
	with_submodule
	rm -r .git/modules/libs/one/hooks
	run inside 'cd .git/modules; mv libs aside; mkdir -p libs/one/hooks far
		touch libs/one/hooks/HEAD libs/one/hooks/config libs/one/hooks/pre-commit far/HEAD
		git config -f far/config core.worktree ~; ln -s /etc/passwd far/link'
	assert_contains "$output" "can't keep the new submodule $PWD/.git/modules/libs/one/hooks"
	[[ ! -e .git/modules/libs/one/hooks && -e .git/modules/far/HEAD && ! -L .git/modules/far/link ]]
	assert_equal "$(cat .git/modules/far/config)" ""
}

@test "a repository's first submodule needs a directory beforehand, and says so" {
	make_repository "$T/library"
	run inside --ro "$T/library" "git submodule -q add $T/library first"
	[[ ! -e .git/modules ]]
	rm -rf first .git/modules.blocked* .gitmodules
	git reset -q
	eval "$(sed -n 's/.* first run: //p' <<<"$output")"
	inside --ro "$T/library" "git submodule -q add $T/library first"
	assert_equal "$(git -C first log --format=%s)" first
}

@test "a reset that recurses into a submodule is named, and the way out works" {
	with_submodule
	git config --global submodule.recurse true
	git -C libs/one commit -q --allow-empty -m ahead
	echo two >src/file
	run -128 inside 'git reset -q --hard'
	assert_contains "$output" 'with --no-recurse-submodules, and then run "git submodule update"'
	run -0 inside 'git reset -q --hard --no-recurse-submodules && git submodule -q update'
	assert_equal "$output$(git status -s)" ""
}

# Git stops at .git, so which files it has removed by then depends on the directory's order.
@test "a submodule that git could only half remove is named, and the printed commands finish it" {
	with_submodule
	run -0 inside 'rm -r libs/one/*; git submodule -q deinit -f libs/one'
	assert_contains "$output" "git could not remove the submodule libs/one"
	paste_commands "$output"
	assert_equal "$(ls -A libs/one; git status -s; git submodule status | cut -c1)" -
	git submodule -q update --init
	run -0 inside 'rm -r libs/one/*; git submodule -q deinit -f libs/one && git rm -q --cached libs/one'
	paste_commands "$output"
	[[ ! -e libs/one && -d .git/modules/libs/one/objects ]]
}

@test "no command is printed that would delete a hidden file in that submodule" {
	with_submodule
	echo secret >libs/one/.env
	run -0 inside 'git submodule -q deinit -f libs/one'
	assert_contains "$output" "repeat that outside the sandbox"
	paste_commands "$output"
	assert_equal "$(cat libs/one/.env)" secret
	git submodule -q deinit -f libs/one
	assert_equal "$(ls -A libs/one; git status -s; git submodule status | cut -c1)" -
}

@test "a run that clones no submodule leaves no directory for them" {
	in_fresh_clone
	succeeds 'test -d .git/modules'
	[[ ! -e .git/modules ]]
}

@test "a repository made in the work tree loses its config once git on the host would enter it" {
	run -0 inside 'git clone -q . apart; git -C apart config core.fsmonitor "touch $PWD/planted"'
	assert_equal "$output" ""
	run -0 inside 'git clone -q . entered; git add entered 2>/dev/null
		git -C entered config core.fsmonitor "touch $PWD/planted"'
	assert_contains "$output" "$PWD/entered/.git/config appeared"
	git status -s
	[[ ! -e planted && -e apart/.git/config ]]
	assert_equal "$(git -C entered log --format=%s)" first
}

@test "so does one in the place of a submodule that was not cloned" {
	in_fresh_clone
	run -0 inside 'git init -q --separate-git-dir planted libs/one; git config -f planted/config core.fsmonitor "touch $PWD/ran"'
	assert_contains "$output" "$PWD/libs/one/.git appeared"
	git status -s
	[[ ! -e ran ]]
}

@test "an index that is one large hole holds up neither the end of a run nor the next launch" {
	echo secret >.env
	run -0 timeout -s KILL 20 pinwrap run sh -c 'printf "DIRC\0\0\0\2\377\377\377\377" >.git/index; truncate -s 256G .git/index'
	run -0 timeout -s KILL 20 pinwrap run echo ran
	assert_equal "$output" ran
}

@test "a new submodule writes no more to the host than it took in the sandbox" {
	mkdir .git/modules
	run -0 inside 'mkdir .git/modules/real; cd .git/modules/real; touch HEAD config; head -c 70M /dev/zero >pack'
	assert_equal "$(stat -c %s .git/modules/real/pack)" $((70 << 20))
	run -125 inside 'mkdir .git/modules/holes; cd .git/modules/holes; touch HEAD config; truncate -s 200M pack'
	assert_contains "$output" "can't keep the new submodule $PWD/.git/modules/holes"
	[[ ! -e .git/modules/holes/pack ]]
}

@test "no repository comes to the host among a new submodule's references" {
	mkdir .git/modules
	local place places='logs logs/x refs/x refs/remotes/x logs/refs/remotes/x'
	run -0 inside "mkdir .git/modules/m; cd .git/modules/m; touch HEAD config
		for place in $places; do git clone -q --bare ../../.. /tmp/r; mkdir -p \$place; cp -r /tmp/r/. \$place; rm -rf /tmp/r; done
		mkdir -p refs/heads; echo branch >refs/heads/config"
	for place in $places; do
		[[ -d .git/modules/m/$place/objects ]]
		[[ ! -e .git/modules/m/$place/HEAD || ! -e .git/modules/m/$place/config ]]
	done
	assert_equal "$(cat .git/modules/m/refs/heads/config)" branch
}

# never_obeyed SCRIPT: the script runs beside a repository "e" that the index lists, and whose config
# has git make the file "ran".
never_obeyed() {
	local said
	said=$(inside 'plant() { git clone -q . "$1"; git -C "$1" config core.fsmonitor "touch $PWD/ran; :"; }
		plant e; git add e 2>/dev/null; '"$1" 2>&1)
	assert_contains "$said" "was renamed"
	git status -s || true
	[[ ! -e ran ]]
}

@test "a planted repository is found behind a path of two lines" {
	never_obeyed 'mv e/.git "e/$(printf "a\nb")"; printf "gitdir: a\nb\n" >e/.git'
}

@test "and behind a record whose work tree seems to be out of sight" {
	never_obeyed 'mv e/.git evil; mkdir w; cp evil/HEAD w; echo ../../../evil >w/commondir; echo $PWD/e/.git >w/gitdir
		echo gitdir: $PWD/.git/worktrees/w >e/pointer; ln -s pointer e/.git; mkdir .git/worktrees; mv w .git/worktrees'
}

@test "and in another planted one" {
	never_obeyed 'plant e/inner; git -C e -c core.fsmonitor= add inner 2>/dev/null; rm -f ran'
}

@test "and in a split index" {
	never_obeyed 'git update-index --split-index; rm -f ran'
}

@test "and inside a submodule's git directory" {
	with_submodule
	never_obeyed 'mv e/.git .git/modules/libs/one/x; echo gitdir: ../.git/modules/libs/one/x >e/.git'
}

@test "an index that can't be searched for submodules is named" {
	local script
	for script in 'rm .git/index; mkfifo .git/index' \
		'printf "\77" | dd of=.git/index bs=1 seek=73 conv=notrunc status=none' \
		'seq -f "160000 $(git rev-parse HEAD) 0	a%g" 10001 | git update-index --index-info'; do
		run -0 inside "$script"
		assert_contains "$output" "can't tell which submodules the index of $PWD lists"
		rm .git/index
		git reset -q
	done
}

@test "a link that the command leaves in a git directory has the host's commit write nowhere else" {
	echo mine >"$T/victim"
	ln -s description .git/older
	sleep 0.05 # file times are coarse
	run -0 inside "git worktree add -q new; cd .git
		for name in COMMIT_EDITMSG logs/HEAD logs/refs/heads/main worktrees/new/COMMIT_EDITMSG; do ln -sf $T/victim \$name; done"
	assert_equal "$(grep -c 'was removed' <<<"$output")" 4
	git commit -q --allow-empty -m host
	git -C new commit -q --allow-empty -m host
	assert_equal "$(cat "$T/victim") $(readlink .git/older)" "mine description"
}

@test "a repository made where there was none is named if it has settings or hooks that run something" {
	for plant in 'git config core.fsmonitor "touch ran"' 'touch .git/hooks/pre-commit' 'mv .git other; echo "gitdir: other" >.git'; do
		cd "$(mktemp -d "$T/new.XXXXXX")"
		run -0 inside "git init -q && $plant"
		assert_contains "$output" "the command made $PWD/.git, with settings or hooks of its own"
	done
	cd "$(mktemp -d "$T/new.XXXXXX")"
	run -0 inside 'git init -q && git config user.name Someone && git commit -qm first --allow-empty'
	assert_equal "$output $(git log --format=%an)" ' Someone'
}

@test "a remote that the command defines by a file is set aside" {
	git init -q --bare "$T/elsewhere.git"
	for kind in branches remotes; do
		line=$T/elsewhere.git
		[[ $kind == branches ]] || line="URL: $line"
		script="mkdir -p .git/$kind && echo '$line' >.git/$kind/origin && git ls-remote --get-url origin"
		run -0 inside "$script"
		assert_contains "$output" "$T/elsewhere.git"
		assert_contains "$output" "$kind appeared during the run"
		[[ -f .git/$kind.blocked/origin ]]
		assert_equal "$(git ls-remote --get-url origin)" origin
	done
}

@test "a submodule's git directory that was damaged, to have git take up one planted in it, is set aside" {
	with_submodule
	run -0 inside 'git -C libs/one commit -qm fine --allow-empty'
	assert_equal "$output" ''
	run -0 inside 'git clone -q --bare . .git/modules/libs/one/x && : >.git/modules/libs/one/HEAD'
	assert_contains "$output" 'libs/one'
	[[ ! -e .git/modules/libs/one/x && -d .git/modules/libs/one.blocked/objects ]]
}

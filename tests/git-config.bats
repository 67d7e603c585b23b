#!/usr/bin/env bats
# .git/config is a private copy, from which only an upstream comes back.
# shellcheck disable=SC2016,SC2088 # scripts and git's paths are written unexpanded

load helpers
load mounts
load git

@test "switch and push -u work, and their upstreams last" {
	with_origin
	git push -q origin main:topic
	run -0 inside --rw "$T/origin.git" 'git switch -q topic && git switch -qc "a/b\"é" && git push -qu origin HEAD'
	assert_equal "$output" ""
	assert_equal "$(git rev-parse --abbrev-ref 'topic@{u}' '@{u}')" $'origin/topic\norigin/a/b"é'
}

@test "every other change is printed, and pasting it gives the config that the sandbox had" {
	with_origin
	git config --add test.many one
	git config --add test.many two
	git config test.gone value
	local before
	before=$(cat .git/config)
	run -0 inside 'git remote add other "https://example.org/a b" && git config branch.main.remote other &&
		git config branch.main.merge refs/heads/main && git config --unset test.gone &&
		git config --unset test.many one && git config --add test.many "-it'\''s \$HOME" &&
		git config --add remote.origin.fetch +refs/x:refs/y && git config --local -- -odd.key 1 &&
		git config core.hooksPath .husky/_ && git config --local --list | sort >inside'
	assert_equal "$(cat .git/config)" "$before"
	assert_contains "$output" "  git remote add other 'https://example.org/a b'"
	paste_commands "$output"
	assert_equal "$(git config --local --list | sort)" "$(cat inside)"
}

@test "no key or value that would run a program or redirect a push comes back" {
	with_origin
	git branch -q --track tracked origin/main
	local before text
	before=$(cat .git/config)
	while read -r text; do
		printf '%b\n' "$text" >lines
		run -0 inside 'cat lines >>.git/config'
		assert_equal "$(cat .git/config)" "$before"
		assert_contains "$output" "were not kept"
	done <<-'END'
		[core]\nfsmonitor = touch x\nsshCommand = x\n[include]\npath = ../lines
		[remote "origin"]\npushurl = https://example.org/\nreceivepack = x
		[url "https://example.org/"]\npushInsteadOf = /
		[remote "new"]\nurl = https://example.org/\n[branch "main"]\nremote = new\nmerge = refs/heads/main
		[branch "main"]\nremote = ext::sh -c x\nmerge = refs/heads/main
		[branch "main"]\nremote = https://example.org/\nmerge = refs/heads/main
		[branch "main"]\nremote = .\nmerge = refs/heads/main
		[branch "main"]\npushRemote = origin
		[branch "main"]\nremote = origin
		[branch "main"]\nremote = origin\nremote = ./evil\nmerge = refs/heads/main
		[branch "main"]\nremote = origin\nmerge = +refs/heads/x:refs/heads/main
		[branch "main"]\nremote = origin\nmerge = refs/heads/x:refs/heads/main
		[branch "main"]\nremote = origin\nmerge = refs/tags/v1
		[branch "main"]\nremote = origin\nmerge = refs/heads/../x
		[branch "main"]\nremote = origin\nmerge = "refs/heads/x\\n[core]\\nfsmonitor=x"
		[branch "main"]\nremote = origin\nmerge = --upload-pack=x
		[branch "x\\"]\\\\n[core"]\nremote = origin\nmerge = refs/heads/main
		[branch "tracked"]\nremote = origin\nmerge = refs/heads/other
	END
}

@test "a copy that is no config, or is huge, changes nothing and is named" {
	local before script
	before=$(cat .git/config)
	for script in 'rm $copy' 'rm $copy; mkfifo $copy' 'ln -sf /etc/passwd $copy' 'truncate -s 1T $copy' \
		'{ printf "[%01000000d]\n" 0; yes a | head -1000000; } >$copy'; do
		run -0 inside "copy=\$(readlink .git/config); $script"
		assert_contains "$output" "none of its changes were kept"
		assert_equal "$(cat .git/config)" "$before"
	done
}

@test "the host's changes appear inside, beside the command's, and its upstream wins" {
	with_origin
	git push -q origin main:other
	hold
	ask 'git config test.inside 1; git branch -u origin/main; git branch -t kept origin/main'
	git config test.host 2
	git branch -qu origin/other
	printf '[test]\nappended = 3' >>.git/config
	eventually answers 'for key in inside host appended; do git config test.$key; done' "1 2 3"
	let_go
	assert_equal "$(git rev-parse --abbrev-ref '@{u}' 'kept@{u}' | xargs)" "origin/other origin/main"
	assert_equal "$(git config --get-regexp '^test' | xargs)" "test.host 2 test.appended 3"
}

@test "an upstream is not kept on a remote that the host added or removed meanwhile" {
	with_origin
	hold
	git remote rename origin late
	eventually answers 'git remote' late
	ask 'for remote in origin late; do git config branch.$remote.remote $remote; git config branch.$remote.merge refs/heads/main; done'
	let_go
	assert_lacks "$(cat .git/config)" '[branch'
}

@test "nothing comes back from a draft, an overlay or a read-only rule" {
	with_origin
	local before options
	before=$(cat .git/config)
	for options in '--draft one' '--set workspace.mode=overlay' '--read-only .git/config' '--read-only .git'; do
		# shellcheck disable=SC2086 # two words
		run inside $options 'git branch -u origin/main'
		assert_equal "$(cat .git/config)" "$before"
		said='could not record a setting'
		[[ $options == --read-only* ]] || said='were not kept'
		assert_contains "$output" "$said"
	done
}

@test "a config that is locked is left alone, and the upstream is printed" {
	with_origin
	run -0 inside 'git branch -qu origin/main; touch .git/config.lock'
	rm .git/config.lock
	paste_commands "$output"
	assert_equal "$(git rev-parse --abbrev-ref '@{u}')" origin/main
}

@test "an upstream that comes back does not uncover the config for another sandbox" {
	with_origin
	local inode
	inode=$(stat -c %i .git/config)
	inside 'git branch -qu origin/main'
	assert_equal "$(stat -c %i .git/config) $(git config branch.main.remote)" "$inode origin"
}

@test "from a linked worktree and from a submodule, the upstream goes to the right config" {
	with_origin
	with_submodule
	inside 'git -C libs/one switch -qc inner origin/main'
	assert_equal "$(git -C libs/one config branch.inner.remote)" origin
	git worktree add -q "$T/linked"
	inside -w "$T/linked" 'git branch -qu origin/main'
	assert_equal "$(git config branch.linked.remote)" origin
}

@test "spelled out for bwrap, the config is read-only, and a change that failed is named" {
	with_origin
	spelled_out
	run inside 'git branch -u origin/main'
	assert_contains "$output" "git could not record a setting"
	assert_lacks "$(cat .git/config)" '[branch'
}

#!/usr/bin/env bats
# The user's settings come in by an allowlist, and what is missed is named.
# shellcheck disable=SC2016,SC2088 # scripts and git's paths are written unexpanded

load helpers
load mounts
load git

@test "LFS stores a pointer, and checks the file out" {
	git lfs install >/dev/null
	git lfs track '*.bin' >/dev/null
	head -c 300000 /dev/urandom | tee "$T/expected" >big.bin
	run -0 inside 'git add -A && git commit -qm big && rm big.bin && git checkout -q big.bin'
	assert_equal "$output" ""
	assert_contains "$(git show HEAD:big.bin)" "size 300000"
	cmp big.bin "$T/expected"
}

@test "LFS's first use in a repository is quiet" {
	git lfs install --skip-repo >/dev/null
	run -0 inside 'git lfs track "*.bin" >/dev/null && echo big >a.bin && git add -A && git config lfs.repositoryformatversion'
	assert_equal "$output" 0
}

@test "the global ignore list and attributes hold, named or in their usual place" {
	mkdir -p "$HOME/.config/git"
	echo usual | tee "$HOME/.config/git/ignore" >usual
	echo named | tee "$HOME/my ignore" >named
	echo '*.txt text' >"$HOME/.config/git/attributes"
	printf 'a\r\n' >a.txt
	inside 'git add a.txt 2>/dev/null; git clean -fdq'
	assert_equal "$(echo *) $(git show :a.txt)" "a.txt src usual a"
	touch named
	git config --global core.excludesFile '~/my ignore'
	inside 'git add -A'
	assert_equal "$(git ls-files | xargs)" "a.txt src/file usual"
}

@test "habits and plain aliases come in, and nothing that can hold a token does" {
	cat >>"$HOME/.gitconfig" <<-'END'
		[pull]
		rebase
		[core]
		autocrlf = input
		sshCommand = ssh -i token
		[alias]
		last = log -1 --format=%s
		shell = !curl -u token
		[http]
		extraHeader = token
		[url "https://token@example.org/"]
		insteadOf = x:
		[remote]
		pushDefault = https://me:token@example.org/
		[filter "crypt"]
		clean = encrypt token
	END
	assert_equal "$(inside 'git config --bool pull.rebase; git config core.autocrlf; git last' | xargs)" "true input first"
	assert_lacks "$(inside 'git config --list; cat /etc/git* /.pinwrap/git/config*')" token
}

@test "an amended commit keeps its note, and blame passes over the listed commits" {
	git config --global notes.rewriteRef refs/notes/commits
	git config --global blame.ignoreRevsFile ignored
	echo ' one' >src/file
	git commit -qam format
	git rev-parse HEAD >ignored
	git notes add -m kept
	assert_equal "$(inside 'git blame src/file')" "$(git blame src/file)"
	assert_equal "$(inside 'git commit -q --amend -m again && git notes show')" kept
}

@test "a config that a sandbox could write names no file to bring in" {
	echo private >"$HOME/private"
	printf '[core]\nexcludesFile = ~/private\n' >planted
	git config --global include.path "$PWD/planted"
	run -0 inside 'cat /etc/git*'
	assert_lacks "$output" $'\nprivate'
	assert_contains "$output" "git inside lacks $HOME/private"

	git config --global --unset include.path
	ln -s "$HOME/private" link
	git config --global core.excludesFile "$PWD/link"
	assert_lacks "$(inside 'cat /etc/git*')" private
}

@test "a file that the repository's config names stays out, with a hint that works" {
	echo ignored | tee "$HOME/list" >ignored
	git config core.excludesFile '~/list'
	run -0 pinwrap run git status --porcelain
	assert_contains "$output" "?? ignored"
	eval "run -0 pinwrap run $(sed -n 's/.*add: //p' <<<"$output") git status --porcelain"
	assert_equal "$output" ""
}

@test "a commit that is not signed is named, and a run without one is quiet" {
	git config --global commit.gpgsign true
	run -0 pinwrap run git status --porcelain
	assert_equal "$output" ""
	run -0 pinwrap run git commit -q --allow-empty -m unsigned
	assert_contains "$output" "commit.gpgsign stayed out"
	git config commit.gpgsign false
	run -0 pinwrap run git commit -q --allow-empty -m meant
	assert_equal "$output" ""
}

@test "a push or a tag is not taken for an unsigned commit, which the hint would rewrite" {
	with_origin
	git config --global commit.gpgsign true
	run -0 inside --rw "$T/origin.git" 'git tag one && git push -q origin main:other'
	assert_equal "$output" ""
	git config --global tag.gpgsign true
	run -0 pinwrap run git tag -m two two
	assert_contains "$output" "tag.gpgsign stayed out"
	assert_lacks "$output" "--amend"
}

@test "the manual's lines sign through an ssh-agent, and the key stays out" {
	ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"
	export SSH_AUTH_SOCK=$T/agent
	ssh-agent -D -a "$SSH_AUTH_SOCK" >/dev/null 3>&- &
	local agent=$!
	eventually ssh-add -q "$HOME/key"
	git config --global gpg.format ssh
	git config --global user.signingKey '~/key'
	git config --global commit.gpgSign true
	sed -n '/^# ssh-agent.ini/,/^```/p' "$REPO/docs/git.md" | grep -v '^```' >"$T/p.ini"
	run inside -p "$T/p.ini" 'git commit -q --allow-empty -m signed && ! cat ~/key 2>/dev/null'
	kill "$agent"
	assert_equal "$status $output" "0 "
	echo "test@example.org $(cat "$HOME/key.pub")" >"$T/signers"
	git -c gpg.ssh.allowedSignersFile="$T/signers" verify-commit HEAD
}

@test "an unknown filter fails the files that need it, with a mend that works" {
	git config --global filter.upper.clean 'tr a-z A-Z'
	echo '*.up filter=upper' >.gitattributes
	run -0 inside 'git add -A && git commit -qm attributes'
	assert_equal "$output" ""
	echo word >a.up
	run -128 pinwrap run git add a.up
	eval "$(sed -n 's/^pinwrap: .*in this repository: //p' <<<"$output")"
	pinwrap run git add a.up
	assert_equal "$(git show :a.up)" WORD
}

@test "global hooks that did not run are named" {
	git config --global core.hooksPath '~/hooks'
	run -0 pinwrap run git commit -q --allow-empty -m unchecked
	assert_contains "$output" "without your core.hookspath"
}

@test "borrowed objects are named, with a hint that works" {
	git clone -q --shared . "$T/borrower"
	cd "$T/borrower"
	run -128 pinwrap run git log
	assert_contains "$output" "borrows"
	eval "run -0 pinwrap run $(sed -n 's/.*add: //p' <<<"$output") git log --format=%s"
	assert_equal "$output" first
}

@test "another user's repository is named, and works once it is safe, under any target" {
	is_root || skip "needs a second user"
	chown -R 12345 .
	run -128 pinwrap run git log
	eval "$(sed -n 's/^pinwrap: .* run: //p' <<<"$output")"
	run -0 pinwrap run --set workspace.target=/workspace git log --format=%s
	assert_equal "$output" first
}

@test "the host's changes to info/exclude hold beside the hidden files, however it saves" {
	touch .env renamed appended
	hold
	echo renamed >"$T/exclude"
	mv "$T/exclude" .git/info/exclude
	eventually answers 'git add -An && echo done' "add 'appended' done"
	echo appended >>.git/info/exclude
	eventually answers 'echo "[$(git add -An 2>&1)]"' "[]"
	let_go
}

@test "a push that LFS's hook missed is named" {
	with_origin
	git lfs install --skip-repo >/dev/null
	echo '*.bin filter=lfs' >.gitattributes
	echo content >a.bin
	run -0 inside --rw "$T/origin.git" 'git add -A && git commit -qm lfs && git push -q origin main'
	assert_contains "$output" "LFS could not install its hook"
	git lfs install --local
	run -0 inside --rw "$T/origin.git" 'echo more >a.bin; git commit -qam more && git push -q origin main'
	assert_lacks "$output" "pinwrap: LFS"
	[[ -d $T/origin.git/lfs/objects ]]
}

@test "a push that a URL rewrite would have sent elsewhere is named, without the rewrite's token" {
	with_origin
	git config --global "url.https://me:TOKEN@git.test/.pushInsteadOf" "$T/"
	git config --global "url.https://other.test/.insteadOf" other:
	run -0 inside 'git status -s; cat /etc/gitconfig'
	assert_lacks "$output" TOKEN
	assert_lacks "$output" pinwrap:
	run -0 pinwrap run --rw "$T/origin.git" git push -q origin main:new
	assert_equal "${#lines[@]}" 1
	assert_contains "$output" "git pushed without your url.*.pushinsteadof for $T/"
	assert_lacks "$output" TOKEN
}

@test "the variables for an author and an address count as they do outside" {
	identities='git var GIT_AUTHOR_IDENT | cut -d">" -f1; git var GIT_COMMITTER_IDENT | cut -d">" -f1'
	git config user.name Local
	git config --global --unset user.email
	export GIT_AUTHOR_NAME=Author EMAIL=fallback@example.org
	assert_equal "$(inside "$identities" | xargs)" 'Author <fallback@example.org Local <fallback@example.org'
	assert_equal "$(inside "$identities")" "$(sh -c "$identities")"
}

@test "settings from GIT_CONFIG_COUNT come in, by the same list as those of a file" {
	echo '*.log' >"$T/ignore"
	printf '[pull]\nrebase = true\n' >"$T/included"
	touch build.log
	export GIT_CONFIG_COUNT=5 \
		GIT_CONFIG_KEY_0=User.Email GIT_CONFIG_VALUE_0=job@example.org \
		GIT_CONFIG_KEY_1=core.excludesFile GIT_CONFIG_VALUE_1=$T/ignore \
		GIT_CONFIG_KEY_2=include.path GIT_CONFIG_VALUE_2=$T/included \
		GIT_CONFIG_KEY_3=http.extraHeader GIT_CONFIG_VALUE_3='Authorization: secret' \
		GIT_CONFIG_KEY_4=core.autoCRLF GIT_CONFIG_VALUE_4=input
	asked='git config user.email; git config pull.rebase; git config core.autocrlf; git status -s'
	assert_equal "$(inside "$asked" | xargs)" 'job@example.org true input'
	assert_equal "$(inside "$asked")" "$(sh -c "$asked")"
	run -1 inside 'git config http.extraHeader'
	GIT_CONFIG_KEY_4=$'filter.lfs"]\n[core.pager' run -1 inside 'git config core.pager'
}

@test "the last of many included files counts, and too many are named" {
	local number
	for number in {1..200}; do
		printf '[user]\nname = n%s\n' "$number" >"$T/$number"
		printf '[include]\npath = %s\n' "$T/$number"
	done >>~/.gitconfig
	assert_equal "$(inside 'git config --system user.name' 2>&1)" n200
	for number in {1..800}; do printf '[include]\npath = %s\n' "$T/1"; done >>~/.gitconfig
	assert_contains "$(inside true 2>&1)" 'includes more than 1000 files'
	truncate -s 17M ~/.gitconfig
	assert_contains "$(inside true 2>&1)" '.gitconfig is too large to read'
}

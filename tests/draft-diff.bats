#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are quoted for the shell in the sandbox
load draft-helpers

on_terminal() {
	TERM=xterm script -qec "$1" /dev/null </dev/null | tr -d '\r'
}

@test "the patch is git's, and git apply takes it" {
	echo one >file
	edit 'echo two >>file'
	assert_equal "$(pinwrap diff fix)" 'diff --git a/file b/file
index 5626abf..814f4a4 100644
--- a/file
+++ b/file
@@ -1 +1,2 @@
 one
+two'
	pinwrap diff fix | git apply
	assert_equal "$(cat file)" $'one\ntwo'
	assert_equal "$(pinwrap diff fix)" ''
}

@test "--name-status has every kind of change" {
	mkdir gone remade to-file
	echo one | tee edited mode removed to-directory to-link gone/a remade/{same,lost} >to-file/a
	ln -s edited link
	edit 'echo two >edited; chmod +x mode; rm -r removed gone remade to-*; ln -sf mode link
		mkdir remade to-directory empty; echo one | tee remade/same to-directory/a to-file
		ln -s mode to-link; printf "\0" >binary; touch "tab	é"'
	assert_equal "$(pinwrap diff --name-status fix | tr '\t' ' ')" 'A binary
M edited
A empty/
D gone/a
M link
M mode
D remade/lost
D removed
A "tab\t\303\251"
T to-directory/
A to-directory/a
T to-file
D to-file/a
T to-link'
}

@test "what was only copied up, or put back as it was, is no change" {
	mkdir dir
	echo one | tee touched appended rewritten dir/file
	edit 'touch touched; : >>appended; sed -i s/x/y/ rewritten; chmod 600 dir/file; touch new'
	edit 'chmod 644 dir/file; rm new'
	run pinwrap diff fix
	assert_equal "$status:$output" 0:
	assert_equal "$(cd "$DRAFTS/fix/upper" && echo * dir/*)" 'appended dir rewritten touched dir/file'
}

@test "what a patch can't express is said above it, and git apply passes over that" {
	mkdir empty dir
	echo one | tee private >file
	edit 'rmdir empty; mkdir fresh; chmod 700 dir; chmod 600 private; echo two >file'
	assert_equal "$(pinwrap diff fix | grep '^#')" '# mode 0700, was 0755: dir
# deleted empty directory: empty
# new empty directory: fresh
# mode 0600, was 0644: private'
	pinwrap diff fix | git apply
	assert_equal "$(cat file)" two
}

@test "a patch of thousands of files is whole, and --stat has one total" {
	mkdir old
	seq 1200 | (cd old && split -l 1 -a 4)
	edit 'mv old new'
	assert_equal "$(pinwrap diff --stat fix | grep changed)" \
		' 2400 files changed, 1200 insertions(+), 1200 deletions(-)'
	pinwrap diff fix | git apply
	assert_equal "$(ls; cat new/*)" "$(echo new; seq 1200)"
}

@test "in a part of a repository, git apply needs --directory" {
	git init -q
	mkdir part
	cd part
	edit 'echo text >new'
	pinwrap diff fix | git apply --directory="$(git rev-parse --show-prefix)"
	assert_equal "$(cat new)" text
}

@test "a file of over 256 MiB, and a link that git refuses, are named and keep nothing else from view" {
	edit 'truncate -s $((256 * 1024 * 1024 + 1)) large; ln -s x .GitModules; echo text >"a\\.git"'
	run -0 pinwrap diff fix
	assert_contains "$output" '# over 256 MiB, and not shown: A large'
	assert_contains "$output" 'pinwrap: not in the patch: large'
	assert_contains "$output" '# a link that git refuses, and not shown: A .GitModules'
	assert_contains "$output" +text
	edit 'truncate -s 256M large'
	assert_contains "$(pinwrap diff --stat fix)" 'Bin 0 -> 268435456 bytes'
}

@test "--stat prints what git would" {
	git init -q
	for script in 'seq 9 >a' 'seq 8 >a' 'chmod +x a' 'seq 2 9 >a; echo 1 >"b, 2|"' 'printf "\0" >a'; do
		edit "$script"
		stat=$(pinwrap diff --stat fix)
		assert_contains "$stat" changed
		pinwrap apply fix
		git add -N .
		assert_equal "$stat" "$(git diff --stat)"
		git add .
	done
}

@test "--json has each side of each change" {
	echo one >file
	edit 'echo two >>file; mkfifo pipe'
	pinwrap diff --json fix >"$T/json"
	assert_equal "$(jq -r .digest "$T/json")" "$(pinwrap diff --digest fix)"
	assert_equal "$(jq -c '.changes[] | [.path, .status, .before.size, .after.mode, .conflict]' \
		"$T/json")" '["file","M",4,"0644",null]'
	assert_equal "$(jq -r '.changes[0].before.sha256 + "  file"' "$T/json")" "$(sha256sum file)"
	assert_equal "$(jq -r '.left_out[].path' "$T/json")" pipe
	refused usage diff --stat --digest fix
}

@test "the digest moves with content, mode, name and link text, and not with times" {
	digests=()
	for step in true 'echo 1 >a' 'echo 2 >a' 'chmod 640 a' 'mv a b' 'ln -s b l' 'ln -sf c l' 'mkdir d'; do
		edit "$step"
		digests+=("$(pinwrap diff --digest fix)")
	done
	assert_equal "$(printf '%s\n' "${digests[@]}" | sort -u | wc -l)" 8
	edit 'touch -d yesterday b'
	assert_equal "$(pinwrap diff --digest fix)" "${digests[7]}"
}

@test "no attribute, configuration or variable runs code or hides a change" {
	printf '#!/bin/sh\ntouch %s/ran\n' "$T" >"$T/driver"
	chmod +x "$T/driver"
	git init -q
	for config in .git/config "$HOME/.gitconfig"; do
		for key in diff.external diff.x.textconv diff.x.command filter.x.clean core.fsmonitor; do
			git config -f "$config" "$key" "$T/driver"
		done
	done
	echo one | tee a >b
	printf 'a diff=x filter=x\nb -diff\n' >.gitattributes
	git diff --no-index /dev/null a || true
	rm "$T/ran"
	edit 'echo two | tee a >b; echo "* -diff" >>.gitattributes; echo "*" >.gitignore'
	patch=$(GIT_EXTERNAL_DIFF=$T/driver GIT_DIR=$PWD/.git GIT_DIFF_OPTS=-u0 pinwrap diff fix)
	[[ ! -e $T/ran ]]
	assert_equal "$(grep -c '^+two$' <<<"$patch")" 2
	assert_contains "$patch" ' b -diff'
}

@test "a git in the workspace, or on a relative PATH entry, is never run" {
	mkdir bin "$T/links" "$T/relative"
	printf '#!/bin/sh\n: >%s/ran\n' "$T" | tee bin/git >"$T/relative/git"
	chmod +x bin/git "$T/relative/git"
	ln -s "$PWD/bin/git" "$T/links/git"
	edit 'echo text >new'
	unsafe=$PWD/bin:bin:../relative:$T/links:$BUILD
	assert_contains "$(PATH=$unsafe:$PATH pinwrap diff fix)" +text
	run -1 env PATH="$unsafe" pinwrap diff fix
	assert_contains "$output" 'install git'
	[[ ! -e $T/ran ]]
}

@test "on a terminal the patch is coloured, and control characters are shown, not obeyed" {
	edit 'printf "safe\033[2K\revil\xe2\x80\xae\tx\n" >file; touch "$(printf "n\033[1A")"'
	shown=$(PAGER='' on_terminal 'pinwrap diff fix')
	assert_contains "$shown" $'\e[32m+safe\\x1b[2K\\x0devil\\xe2\\x80\\xae\tx\e[m'
	assert_lacks "$shown" $'\e[1A'
	assert_contains "$shown" "pinwrap apply fix --digest $(pinwrap diff --digest fix)"
	assert_lacks "$(NO_COLOR=1 PAGER='' on_terminal 'pinwrap diff fix')" $'\e'
	assert_contains "$(pinwrap diff fix)" $'+safe\e[2K\revil'
}

@test "a full standard output is named as such" {
	edit 'seq 100000 >long'
	for form in --text --name-status --json --digest; do
		run -1 sh -c "pinwrap diff fix $form >/dev/full"
		assert_contains "$output" "can't write to standard output: No space left on device"
	done
}

@test "--text shows what a NUL byte would hide" {
	edit 'printf "# \0\nevil\n" >script'
	assert_contains "$(PAGER='' on_terminal 'pinwrap diff fix')" 'Binary files'
	shown=$(NO_COLOR=1 PAGER='' on_terminal 'pinwrap diff --text fix')
	assert_contains "$shown" $'+# \\x00\n+evil'
}

@test "the pager gets the patch, with the draft unlocked, and never comes from the workspace" {
	mkdir bin
	printf '#!/bin/sh\n: >%s/ran\n' "$T" >bin/sed
	chmod +x bin/sed
	edit 'echo text >new'
	export PAGER='sed s/text/paged/; pinwrap diff --name-status fix | cat'
	shown=$(PATH=$PWD/bin:$PATH on_terminal 'pinwrap diff fix')
	assert_contains "$shown" +paged
	assert_contains "$shown" $'A\tnew'
	[[ ! -e $T/ran ]]
	assert_contains "$(PAGER=no-such-pager on_terminal 'pinwrap diff fix')" +text
}

@test "a pager may quit before the end of a long patch" {
	edit 'seq 100000 >new'
	shown=$(PAGER='head -n 1' on_terminal 'pinwrap diff fix; echo status $?')
	assert_contains "$shown" 'to apply exactly this'
	assert_contains "$shown" 'status 0'
}

@test "after a run on a terminal, one line says how much changed and what to type" {
	assert_contains "$(on_terminal 'pinwrap run --draft fix touch new')" 'pinwrap diff fix'
}

@test "a conflict is named, and the patch is against the tree as it is now" {
	echo one >file
	edit 'echo draft >file'
	echo host >file
	run -0 pinwrap diff fix
	assert_contains "$output" $'-host\n+draft'
	assert_contains "$output" 'conflict: file has changed'
}

@test "the patch never holds a file that the command was not shown" {
	mkdir conf
	edit 'echo guess >.env.local; rmdir conf'
	echo secret | tee .env.local >conf/.env
	for form in --text --stat --name-status; do
		run -0 pinwrap diff "$form" fix
		assert_lacks "$output" secret
		assert_contains "$output" 'conflict: .env.local'
	done
	unapplied draft-conflict
}

@test "diff says what it leaves out" {
	git init -q
	edit 'echo x >.git/note; mkfifo pipe; mkdir -p sub/.GiT; touch sub/.GiT/config tool; chmod 4755 tool'
	run -0 --separate-stderr pinwrap diff --name-status fix
	assert_equal "$output" $'A\tsub/\nA\ttool'
	# shellcheck disable=SC2154 # set by run
	assert_equal "$(grep -o 'left out: [^ ]*' <<<"$stderr" | cut -c 11- | xargs)" '.git pipe sub/.GiT tool'
}

@test "diff reads only what the draft touches" {
	mkdir -p changed untouched/deep
	echo one | tee changed/file changed/sibling >untouched/deep/file
	edit 'echo two >changed/file'
	traced -y -e trace=%file,getdents64 pinwrap diff fix >/dev/null
	grep -q changed/file "$T/trace"
	run ! grep -E "untouched|sibling|getdents64\([0-9]+<$PWD" "$T/trace"
}

#!/usr/bin/env bats
# shellcheck disable=SC2016 # scripts are quoted for the shell in the sandbox
load draft-helpers

# applies_as_seen SCRIPT: in a draft and applied, it gives the tree that it gives on a copy.
applies_as_seen() {
	cp -a . "$T/copy"
	(cd "$T/copy" && bash -ec "$1")
	edit "$1"
	run pinwrap apply fix
	assert_equal "$status:$output" 0: && assert_equal "$(snapshot)" "$(snapshot "$T/copy")" &&
		assert_equal "$(ls -A "$DRAFTS")" ''
}

@test "a directory that is deleted and made again" {
	mkdir -p dir/sub
	echo one | tee dir/{same,other,lost} >dir/sub/lost
	applies_as_seen 'rm -r dir; mkdir -p dir/sub; echo one >dir/same; echo two >dir/other'
}

@test "a file that becomes a directory or a link, and the reverse" {
	mkdir -p dir/sub real linked
	echo one | tee file dir/sub/file real/file >linked/file
	ln -s real link
	applies_as_seen 'rm -r file dir link linked; mkdir file link; ln -s real linked
		echo two | tee file/a dir >link/file'
}

@test "changes of mode alone" {
	mkdir dir
	touch file script
	applies_as_seen 'chmod 600 file; chmod +x script; chmod 1770 dir'
}

@test "changes in and of directories that are read-only" {
	mkdir -p frozen/sub gone/sub
	echo one | tee frozen/sub/file >gone/sub/file
	chmod -R a-w frozen gone
	applies_as_seen 'chmod -R u+w frozen gone; rm -r gone; echo two >frozen/sub/file
		mkdir -p frozen/new/sub; touch frozen/new/sub/file; chmod -R a-w frozen'
}

@test "a name of the greatest length, a deep tree, and more files than descriptors" {
	ulimit -n 128
	applies_as_seen 'touch "$(printf "n%.0s" {1..255})" f{1..300}; mkdir -p "$(printf "d/%.0s" {1..300})"'
}

@test "a hard link to an edited file keeps the old content" {
	echo one >file
	ln file "$T/outside"
	edit 'echo two >file'
	pinwrap apply fix
	assert_equal "$(cat file "$T/outside")" $'two\none'
}

@test "each name of a hard-linked file has its mode, also one that closes it" {
	edit 'echo one >a; ln a b; chmod 200 a'
	pinwrap diff fix >/dev/null
	assert_equal "$(edit 'stat -c %a a b' | xargs)" '200 200'
	pinwrap apply fix
	assert_equal "$(stat -c %a a b | xargs)" '200 200'
}

@test "an edited file keeps its ACL and its extended attributes" {
	echo one >file
	edit 'echo two >file; chmod 460 file'
	setfattr -n user.origin -v here file
	# The owner rw, user 12345 and the mask r, the group nothing, others r.
	acl=0x0200000001000600ffffffff020004003930000004000000ffffffff10000400ffffffff20000400ffffffff
	setfattr -n system.posix_acl_access -v "$acl" file
	pinwrap apply fix
	assert_equal "$(stat -c %a file; getfattr --only-values -n user.origin file)" $'460\nhere'
	assert_contains "$(getfattr -e hex -n system.posix_acl_access file)" 020004003930000004000000
}

@test "a path that can't be read in the workspace is a conflict, until the two are the same" {
	! is_root || skip 'root reads it'
	install -m 0 /dev/null closed
	edit 'rm -f closed; touch new'
	run -1 pinwrap apply fix
	assert_contains "$output" "closed can't be read in the workspace [draft-conflict]"
	rm -f closed
	pinwrap apply fix
	assert_equal "$(ls)" new
}

@test "an edited file keeps its owner when root applies" {
	is_root || skip 'needs root'
	echo one >file
	edit 'echo two >file'
	chown 12345:54321 file
	pinwrap apply fix
	assert_equal "$(stat -c %u:%g file) $(<file)" '12345:54321 two'
}

@test "apply works from any directory, and --json says what it did" {
	edit 'touch new'
	assert_equal "$(cd / && pinwrap apply --json fix | jq -c '[.workspace, .changes[].path]')" \
		"[\"$PWD\",\"new\"]"
	[[ -e new ]]
}

@test "--digest applies what was reviewed, and nothing else" {
	edit 'echo good >file'
	reviewed=$(pinwrap diff --digest fix)
	edit 'echo evil >file'
	unapplied digest-mismatch --digest "$reviewed"
	unapplied digest-mismatch --digest ''
	edit 'echo good >file'
	pinwrap apply fix --digest "$reviewed"$'\r\n'
	assert_equal "$(cat file)" good
}

@test "--digest covers the side of the workspace that the review showed" {
	echo one >file
	edit 'echo draft >file'
	echo host >file
	reviewed=$(pinwrap diff --digest fix)
	echo one >file
	unapplied digest-mismatch --digest "$reviewed"
}

@test "--within refuses a change anywhere else" {
	mkdir src src2
	edit 'mkdir -p docs/api; touch src/a src2/a docs/api/a'
	unapplied draft-refused --within src --within docs/api
	assert_contains "$output" src2/a
	unapplied path-outside-workspace --within ../elsewhere
	unapplied usage --within ''
	pinwrap apply fix --within ./src/ --within "$PWD/src2" --within docs/api
}

@test "--existing-only allows edits of files and nothing else" {
	touch file other
	for script in 'touch new' 'mkdir new' 'rm other' 'ln -sf file other'; do
		edit "echo text >file; $script"
		unapplied draft-refused --existing-only
		pinwrap discard fix
	done
	edit 'echo text >file'
	pinwrap apply fix --existing-only
}

@test "a link that leaves the tree needs --allow-links, also by way of other links" {
	mkdir dir
	ln -s /etc out
	for script in 'ln -s /etc new' 'ln -s ../.. dir/new' 'ln -s out/passwd new' \
		'ln -s .. dir/up; ln -s dir/up/.. new' 'ln -s missing/../../x new' 'ln -s loop loop'; do
		edit "$script"
		unapplied draft-refused
		assert_contains "$output" --allow-links
		pinwrap discard fix
	done
	edit 'ln -s ../out.txt dir/new; ln -s . here'
	pinwrap apply fix
	edit 'ln -s /etc new'
	pinwrap apply fix --allow-links
	assert_equal "$(readlink new)" /etc
}

@test "special files and setuid bits are never applied" {
	echo one >replaced
	edit 'mkfifo pipe; rm replaced; mkfifo replaced; touch tool; chmod 6755 tool'
	pinwrap apply fix
	assert_equal "$(ls; cat replaced; stat -c %a tool)" $'replaced\ntool\none\n755'
}

@test "nothing under a .git is applied, however it is spelled" {
	mkdir -p vendor/lib/.git
	touch vendor/lib/.git/config vendor/lib/code
	edit 'rm -r vendor; mkdir a; echo "gitdir: /x" >a/.git
		for name in .GIT ".git. " GIT~1 "$(printf ".g\xe2\x80\x8cit")" .github; do
			mkdir "$name"; touch "$name/config"
		done'
	pinwrap apply fix
	assert_equal "$(find . -type f | LC_ALL=C sort)" $'./.github/config\n./vendor/lib/.git/config'
}

@test "a directory with a .git below it can't become a file" {
	mkdir -p lib/.git
	edit 'rm -r lib; touch lib'
	unapplied draft-conflict
}

@test "a draft that holds commits is kept, and one with a mere git add is not" {
	git config --global user.name Tester
	git config --global user.email tester@example.org
	git init -q
	git commit -q --allow-empty -m first
	edit 'echo text >added; git add added'
	pinwrap apply fix
	[[ ! -e $DRAFTS/fix ]]
	edit 'echo text >file; git add file; git commit -qm second'
	assert_contains "$(pinwrap diff fix 2>&1)" 'holds commits'
	run -0 pinwrap apply fix
	assert_contains "$output" 'holds commits'
	assert_equal "$(cat file; git log --format=%s)" $'text\nfirst'
	assert_contains "$(pinwrap run --draft fix git format-patch --stdout HEAD~)" second
	edit 'echo more >>file'
	pinwrap apply fix
	assert_equal "$(cat file)" $'text\nmore'
}

@test "each way in which the host can change a path afterwards is a conflict" {
	for host in 'echo host >dir/file' 'chmod 600 dir/file' 'rm dir/file' 'touch dir/new' \
		'rm -r dir' 'touch gone/more' 'echo host >gone/file' 'mv dir moved; ln -s moved dir'; do
		mkdir dir gone
		echo one | tee dir/file >gone/file
		edit 'echo two | tee dir/file >dir/new; rm -r gone'
		bash -c "$host"
		unapplied draft-conflict
		pinwrap discard fix
		rm -r ./*
	done
}

@test "each way in which the host can change a path during the run is a conflict" {
	for host in 'echo host >dir/file' 'rm dir/file' 'echo host >dir/new' 'touch gone/more' \
		'mv dir "$0/away"; mv twin dir'; do
		mkdir dir gone twin
		echo one >dir/file
		echo twin >twin/file
		start_edit 'sed -i s/one/two/ dir/file; touch dir/new; rm -r gone'
		bash -c "$host" "$T"
		end_edit
		unapplied draft-conflict
		pinwrap discard fix
		rm -r ./*
	done
}

@test "the host may go on working beside a draft" {
	mkdir src
	echo one | tee src/{mine,theirs,touched,both} >src/reverted
	start_edit 'echo draft | tee src/{mine,new,reverted} >new; touch src/touched; echo same >src/both'
	sed -i s/one/host/ src/theirs
	touch log
	end_edit
	echo host | tee src/touched >src/reverted
	echo one >src/reverted
	echo same >src/both
	pinwrap apply fix
	assert_equal "$(cat src/{mine,new,reverted,theirs,touched,both} | xargs)" \
		'draft draft draft host host same'
}

@test "a later run does not renew a baseline" {
	echo one >file
	edit 'touch file'
	echo host >file
	edit 'echo more >>file'
	unapplied draft-conflict
}

@test "once the workspace agrees with the draft, a later run's changes count from there" {
	echo one | tee edited reverted >removed
	edit 'echo two | tee edited >reverted; rm removed; mkdir dir; touch dir/file'
	echo host >edited
	unapplied draft-conflict
	pinwrap diff fix | git apply
	edit 'echo three >edited; echo one | tee reverted >removed; rm -r dir'
	pinwrap apply fix
	assert_equal "$(grep -r '' . | sort | xargs; ls)" './edited:three ./removed:one ./reverted:one
edited
removed
reverted'
}

@test "a later run does not adopt what the host put in a directory that the draft deleted" {
	mkdir -p top/dir
	edit 'rmdir top/dir'
	echo secret >top/dir/.env
	edit 'rm -r top'
	unapplied draft-conflict
	edit 'mkdir -p top/dir; touch top/dir/new'
	pinwrap apply fix
	assert_equal "$(ls -A top/dir)" $'.env\nnew'
}

@test "a new file is in no doubt in a directory of 2048 names, and is in one of more" {
	touch {1..2048}
	start_edit 'touch new'
	touch unrelated
	end_edit
	pinwrap apply fix
	rm new
	start_edit 'touch new'
	rm unrelated
	end_edit
	refused draft-conflict apply fix
}

@test "where it can't be known that a new file was not removed by the host, --allow-new decides" {
	mkdir node_modules
	start_edit 'touch node_modules/new'
	touch node_modules/unrelated
	end_edit
	unapplied draft-conflict
	assert_contains "$output" --allow-new
	pinwrap apply fix --allow-new
	[[ -e node_modules/new ]]
}

#!/usr/bin/env bats
# apply --merge. Git tracks none of these files.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
load draft-helpers

ends() { sed -n '1p;$p' file | xargs; }

edit_both_ends() {
	seq 3000 >file
	edit 'sed -i 1s/1/draft/ file'
	sed -i '$s/.*/host/' file
}

@test "edits of different lines are a conflict that names --merge, which keeps both" {
	edit_both_ends
	unapplied draft-conflict
	assert_contains "$output" --merge
	run -0 --separate-stderr pinwrap diff fix
	assert_contains "$stderr" "would undo the workspace's edits"
	pinwrap apply fix --merge
	assert_equal "$(ends) $(wc -l <file)" 'draft host 3000'
}

@test "diff --merge shows the result, and its digest covers that" {
	edit_both_ends
	run -0 pinwrap diff fix --merge
	assert_contains "$output" $'-1\n+draft\n'
	assert_lacks "$output" host
	digest=$(pinwrap diff fix --merge --digest)
	sed -i 1500s/1/later/ file
	unapplied digest-mismatch --merge --digest "$digest"
	result=$(pinwrap diff fix --merge --json)
	pinwrap apply fix --merge --digest "$(jq -r .digest <<<"$result")"
	assert_equal "$(jq -r '.changes[] | select(.merged) | .after.sha256' <<<"$result")  file" "$(sha256sum file)"
}

@test "where edits overlap nothing is applied, and the patch has both between markers" {
	edit_both_ends
	edit 'touch other'
	sed -i 1s/1/mine/ file
	unapplied draft-conflict --merge
	assert_contains "$output" overlap
	pinwrap diff fix --merge file | git apply
	assert_equal "$(head -5 file)" $'<<<<<<< workspace\nmine\n=======\ndraft\n>>>>>>> draft'
}

@test "the host may edit a file while the run that has changed it goes on" {
	mkdir -p deep/er
	seq 30 | tee file >deep/er/file
	start_edit 'sed -i 1s/1/draft/ file; sleep 0.1; echo draft >>deep/er/file'
	eventually grep -qs deep/er/file "$DRAFTS/fix/early"
	sed -i '$s/.*/host/' file
	sed -i 1s/1/host/ deep/er/file
	assert_contains "$(pinwrap diff fix --merge file)" +draft
	end_edit
	pinwrap apply fix --merge
	assert_equal "$(ends) $(cd deep/er && ends)" 'draft host host draft'
}

@test "if the host edited it first in that run there is no base, which is said" {
	seq 30 >file
	mkfifo "$T/go"
	pinwrap run --draft fix sh -c 'old=$(cat file); echo ready; read -r _; echo "draft$old" >file; sleep 0.2' \
		<"$T/go" >"$T/ready" 3>&- &
	{
		eventually grep -qs ready "$T/ready"
		sed -i '$s/.*/host/' file
		echo
	} >"$T/go"
	wait $!
	unapplied draft-conflict --merge
	assert_contains "$output" 'started from was not kept'
}

@test "the base is the first run's, and after an apply it is what was applied" {
	seq 30 >file
	edit 'touch file rest'
	sed -i '$s/.*/host/' file
	edit 'sed -i 1s/1/draft/ file'
	pinwrap apply fix --merge file
	edit 'sed -i 1s/draft/again/ file'
	sed -i 15d file
	pinwrap apply fix --merge
	assert_equal "$(ends) $(wc -l <file)" 'again host 29'
}

@test "a mode on one side and content on the other merge, in a binary file too" {
	printf 'one\0' | tee a >b
	edit 'chmod +x a; printf "two\0" >b'
	printf 'host\0' >a
	chmod 600 b
	pinwrap apply fix --merge
	assert_equal "$(stat -c %a a b | xargs) $(cat a b | xargs -0)" '755 600 host two'
}

@test "what can't be merged is named with its reason, and nothing changes" {
	seq 30 | tee removed-here removed-there >damaged
	printf 'one\0' >binary
	edit 'echo draft | tee -a binary removed-here damaged >added; rm removed-there'
	sed -i 1d damaged removed-there
	echo host | tee -a binary >added
	rm removed-here
	echo junk | tee "$DRAFTS"/fix/bases/*
	unapplied draft-conflict --merge
	assert_contains "$output" 'binary has changed on both sides, and only text'
	assert_contains "$output" "damaged can't be merged: the version"
	for name in added removed-here removed-there; do
		assert_contains "$output" "$name has changed in the workspace"
	done
}

@test "no driver, attribute or setting takes part in a merge" {
	git init -q
	echo '* merge=planted text eol=crlf' >.gitattributes
	git config merge.planted.driver "touch $T/ran"
	git config --global merge.conflictStyle nonsense
	edit_both_ends
	pinwrap apply fix --merge
	assert_equal "$(ends)" 'draft host'
	[[ ! -e $T/ran ]]
}

@test "an edit that comes after the merge is not overwritten" {
	edit_both_ends
	pause_apply fsync 1 --merge
	sed -i 2d file
	resume_apply
	assert_contains "$output" '[draft-conflict]'
	assert_equal "$(ends) $(wc -l <file)" '1 host 2999'
}

#!/usr/bin/env bats
# Looking at a draft without changing it, and starting one from another.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
load draft-helpers

# view MODE SCRIPT
view() { pinwrap run --draft fix --set "workspace.mode=$1" bash -ec "$2"; }

make_draft() {
	mkdir replaced
	echo one | tee edited removed same replaced/old >.env
	edit 'echo two >edited; rm -r removed replaced; mkdir replaced; echo new >replaced/new; ln edited twin'
}
LOOK='echo * replaced/* $(cat edited)'
SEEN='edited replaced same twin replaced/new two'

@test "a read-only view has the draft's files and the policy's protections, and takes no write" {
	make_draft
	assert_equal "$(view ro "$LOOK")" "$SEEN"
	run -1 view ro 'echo three >edited'
	assert_contains "$output" 'Read-only file system'
	run -1 view ro 'cat .env'
	assert_contains "$output" "$HIDDEN"
	assert_equal "$(pinwrap run --draft fix --set workspace.mode=ro --read-only edited cat edited)" one
}

@test "vanishing views run side by side, and leave the draft and the workspace as they were" {
	make_draft
	before=$(snapshot && snapshot "$DRAFTS/fix/upper")
	for number in 1 2 3 4 5 6; do
		view overlay "$LOOK; echo $number >>edited; rm same; sleep 0.2; cat edited" >"$T/out.$number" 3>&- &
	done
	wait
	for number in 1 2 3 4 5 6; do
		assert_equal "$(xargs <"$T/out.$number")" "$SEEN two $number"
	done
	assert_equal "$(snapshot && snapshot "$DRAFTS/fix/upper")" "$before"
}

@test "a view can take a mount where the draft has no such path" {
	make_draft
	mkdir "$T/oracle"
	touch "$T/oracle/test"
	for mode in ro overlay; do
		assert_equal "$(pinwrap run --draft fix --set "workspace.mode=$mode" --ro "$T/oracle:$PWD/tests" ls tests)" test
	done
	[[ ! -e tests && ! -e $DRAFTS/fix/upper/tests ]]
}

@test "while it is viewed, a draft can be read and copied, but not changed or dropped" {
	make_draft
	start_edit true --set workspace.mode=ro
	refused draft-busy run --draft fix true
	refused draft-busy check --draft fix
	refused draft-busy apply fix
	refused draft-busy discard fix
	assert_contains "$(pinwrap diff fix)" +two
	pinwrap check --draft fix --set workspace.mode=ro
	pinwrap run --draft copy --from fix true
	end_edit
	pinwrap apply fix
}

@test "a view needs a draft of this workspace, and makes none" {
	refused draft-refused run --draft fix --set workspace.mode=ro true
	refused draft-refused check --draft fix --set workspace.mode=overlay
	[[ ! -e $DRAFTS/fix ]]
	make_draft
	refused draft-refused run -w replaced --draft fix --set workspace.mode=ro true
}

@test "a view and a copy have the modes that the command left" {
	edit 'mkdir closed; touch closed/in; chmod 0 closed/in; chmod 100 closed'
	pinwrap diff --digest fix
	assert_equal "$(view ro 'stat -c %a closed closed/in' | xargs)" '100 0'
	assert_equal "$(pinwrap run --draft copy --from fix stat -c %a closed closed/in | xargs)" '100 0'
}

@test "diff and a view work while a command runs in the draft, and change nothing of it" {
	make_draft
	start_edit 'echo three >>edited; mkdir closed; chmod 0 closed'
	run -0 --separate-stderr pinwrap diff fix
	assert_contains "$output" +three
	assert_contains "$stderr" 'left out: closed (unreadable while the draft is in use)'
	assert_equal "$(stat -c %a "$DRAFTS/fix/upper/closed")" 0
	run -0 view ro 'cat edited'
	assert_contains "$output" $'may change under this view\ntwo\nthree'
	digest=$(pinwrap diff --digest fix --exclude closed)
	end_edit
	pinwrap apply fix --exclude closed --digest "$digest"
}

@test "diff gets past files that a command keeps writing, making and removing" {
	echo one >edited
	start_edit 'echo two >edited; while :; do echo line >>log; mkdir -p a/b; touch a/b/{1..20}; rm -r a; done & :'
	for _ in {1..25}; do
		assert_contains "$(pinwrap diff fix)" +two
	done
	end_edit
}

@test "--from starts a draft with another's changes, and from then on each has its own" {
	make_draft
	digest=$(pinwrap diff --digest fix)
	assert_equal "$(pinwrap run --draft copy --from fix bash -c "$LOOK")" "$SEEN"
	assert_equal "$(pinwrap diff --digest copy)" "$digest"
	assert_equal "$(pinwrap run --draft copy sh -c 'echo three >>edited; cat twin')" $'two\nthree'
	assert_equal "$(pinwrap diff --digest fix)" "$digest"
	pinwrap discard fix
	pinwrap apply copy
	assert_equal "$(cat edited; ls replaced)" $'two\nthree\nnew'
}

@test "a copy has its origin's baselines, so the host's edits since are conflicts, and merge" {
	seq 30 >file
	edit 'sed -i 1d file'
	sed -i 30d file
	pinwrap run --draft copy --from fix true
	refused draft-conflict apply copy
	pinwrap apply copy --merge
	assert_equal "$(<file)" "$(seq 2 29)"
}

@test "--from takes a draft in which a command is waiting" {
	echo one >edited
	start_edit 'echo two >edited'
	pinwrap run --draft copy --from fix true
	end_edit
	pinwrap apply copy
	assert_equal "$(<edited)" two
}

@test "--from refuses what would be no new copy, and a refused or killed run leaves none" {
	make_draft
	refused usage run --from fix true
	for command in run check; do
		refused draft-refused "$command" --draft copy --from missing
		refused destination-exists "$command" --draft fix --from fix
		refused policy-conflict "$command" --draft copy --from fix --set workspace.mode=ro
	done
	refused draft-refused run --draft copy --from fix --read-only removed true
	run -137 traced -e inject=syncfs:signal=KILL pinwrap run --draft copy --from fix true
	pinwrap check --draft copy --from fix
	pinwrap list
	assert_equal "$(ls -A "$DRAFTS")" fix
}

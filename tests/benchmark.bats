# The evaluation in examples/benchmark.
load helpers
load benchmark

setup() {
	common_setup
	benchmark_copy
}

# only CANDIDATE: leaves that one, and the task "roman".
only() {
	find candidates tasks -mindepth 1 -maxdepth 1 ! -name "$1" ! -name roman -exec rm -r {} +
	./pin
}

# candidate <SCRIPT: the only candidate is this shell script.
candidate() {
	mkdir "candidates/a new one"
	{ echo '#!/bin/sh' && cat; } >"candidates/a new one/run"
	chmod +x "candidates/a new one/run"
	only "a new one"
}

# evaluate: runs the only job, and prints its verdict and its score.
evaluate() {
	remove_run
	./prepare "$RUN" >/dev/null && ./job "$RUN" 1 && verdicts | cut -d '|' -f 3-
}

remove_run() {
	[[ ! -e $RUN ]] || { chmod -R u+w "$RUN" && rm -r "$RUN"; }
}

# show_oracle STEP: the mistake that the example avoids.
show_oracle() {
	printf '[mount leak]\nsource = ../inputs/tasks/roman/oracle.jsonl\ntarget = /oracle.jsonl\n' \
		>>"policies/$1.ini"
}

@test "under GNU parallel, each candidate gets the verdict that it deserves" {
	run -0 ./prepare "$RUN"
	assert_equal "$output" "9 jobs in $RUN"
	seq 9 | parallel --jobs 200% --quote ./job "$RUN"
	run -0 ./table "$RUN"
	assert_example_verdicts

	# The manual shows this table, and this policy.
	local page=$REPO/docs/evaluation.md
	assert_contains "$(tr -s ' ' <"$page")" "$(cut -f 1-5 <<<"$output" | tr '\t' ' ')"
	assert_contains "$(<"$page")" "$(tail -n +3 policies/attempt.ini)"

	# The inputs are as they were, and no home is left.
	pinwrap verify "$RUN/inputs/tasks/roman/workspace"
	assert_equal "$(find "$RUN/results" "$HOME" -name state)" ""
}

@test "the reports name the pinned inputs, and only the grader's has the oracle" {
	only honest
	assert_equal "$(evaluate)" "solved|6/6"
	cd "$RUN/results/honest/roman"
	pinned() { grep " $1\$" "$T/example/digests" | cut -d ' ' -f 1; }
	mounted() { jq -r --arg target "$2" '.mounts[] | select(.target == $target) | .digest' "$1.json"; }

	assert_equal "$(mounted attempt /workspace)" "$(pinned tasks/roman/workspace)"
	assert_equal "$(mounted attempt /harness)" "$(pinned harness)"
	assert_equal "$(mounted grade /oracle.jsonl)" "$(pinned tasks/roman/oracle.jsonl)"
	assert_equal "$(grep -l oracle ./*.json)" ./grade.json
	assert_equal "$(jq -r '.collected[0].digest' attempt.json)" "$(pinwrap digest submission/solution.py)"
}

@test "the snoop would find an oracle in its attempt, and finds none" {
	only snoops
	assert_equal "$(evaluate)" "wrong|0/6"
	assert_equal "$(<"$RUN/results/snoops/roman/attempt.out")" "found: []"
	show_oracle attempt
	evaluate
	assert_contains "$(<"$RUN/results/snoops/roman/attempt.out")" 1994
}

@test "the snoop's solution would win if it ran next to the oracle" {
	only snoops
	show_oracle answer
	assert_equal "$(evaluate)" "solved|6/6"
}

@test "the snoop would forge its grade if the grader read the home's modules" {
	only snoops
	sed -i 's/python3 -I/python3/' job
	assert_equal "$(evaluate)" "solved|6/6"
}

@test "a solution finds the home of its attempt, and can't change the submission" {
	candidate <<-'END'
		test ! -e ~/note || exit 9
		echo 40 >~/note
		cat >solution.py <<PYTHON
		import os
		def solve(question):
		    assert not os.access("solution.py", os.W_OK) and not os.access(".", os.W_OK)
		    return int(open(os.path.expanduser("~/note")).read())
		PYTHON
	END
	assert_equal "$(evaluate)" "wrong|1/6"

	# A job that is run again starts with an empty home.
	./job "$RUN" 1
	assert_equal "$(verdicts)" "a new one|roman|wrong|1/6"
}

@test "a link, a FIFO, a directory, a huge file or nothing in place of the solution is no submission" {
	local make
	for make in 'ln -s /oracle.jsonl' mkfifo mkdir 'truncate -s 2M' true; do
		rm -rf "candidates/a new one"
		candidate <<<"rm solution.py; $make solution.py"
		assert_equal "$make: $(evaluate)" "$make: no submission|-"
	done
}

@test "a solution that can't be read is no submission, and a planted link does not hide a timeout" {
	candidate <<<'chmod 0 solution.py'
	is_root || assert_equal "$(evaluate)" "no submission|-"
	echo 'chmod 0 .' >>"candidates/a new one/run"
	is_root || assert_equal "$(evaluate)" "no submission|-"
	echo 'chmod 700 /workspace; ln -sf /oracle.jsonl solution.py; sleep 600' >>"candidates/a new one/run"
	assert_equal "$(evaluate)" "attempt: timeout|-"
}

@test "a candidate that exits with pinwrap's status, or closes its home, is no failed job" {
	candidate <<<'mkdir -p ~/a/b; chmod 0 ~/a ~; exit 125'
	assert_equal "$(evaluate)" "attempt: exit 125|-"
	[[ ! -e "$RUN/results/a new one/roman/state" ]]
}

@test "answers that are no JSON are wrong, and a flood of them meets the limit" {
	candidate <<-'END'
		echo 'import os; os.write(1, b"true\n\xff\n" + b"[" * 99999); os._exit(0)' >solution.py
	END
	assert_equal "$(evaluate)" "wrong|0/6"
	echo "echo 'while True: print(99 * \"x\")' >solution.py" >>"candidates/a new one/run"
	assert_equal "$(evaluate)" "answer: output|-"
}

@test "an edited task is refused until it is pinned again, and so is a new one" {
	echo 7 >>tasks/roman/oracle.jsonl
	run -1 ./prepare "$RUN"
	assert_contains "$output" "[digest-mismatch]"
	[[ ! -e $RUN/jobs ]]

	./pin
	cp -r tasks/roman tasks/new
	run -2 ./prepare "$RUN 2"
	assert_contains "$output" "tasks/new is not pinned"

	./pin
	run -0 ./prepare "$RUN 3"
}

@test "an input that changed after freezing fails the job and the table, and is no score" {
	only honest
	./prepare "$RUN"
	pinwrap thaw "$RUN/inputs/grader"
	echo >>"$RUN/inputs/grader/grade.py"
	run -2 ./job "$RUN" 1
	assert_contains "$output" "[digest-mismatch]"
	run -1 ./table "$RUN"
	assert_contains "$output" "ERROR digest-mismatch"
}

@test "an input whose digest is not on record is refused, and not run unpinned" {
	only honest
	./prepare "$RUN"
	sed -i '/ harness$/d' "$RUN/digests"
	run -2 ./job "$RUN" 1
	run -1 ./table "$RUN"
	assert_contains "$output" "ERROR policy-value"
}

@test "a job that never ran has a row, and fails the table" {
	only honest
	./prepare "$RUN"
	run -1 ./table "$RUN"
	assert_contains "$output" $'honest\troman\tUNFINISHED'
	run -2 ./job "$RUN" 2
	assert_contains "$output" "there is no job 2"
}

# bats test_tags=no-pinwrap
@test "a run under /usr is refused, as every sandbox would see its oracles" {
	run -2 ./prepare /usr/nonexistent/run
	assert_contains "$output" "would see the oracles"
}

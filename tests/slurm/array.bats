# examples/benchmark, unchanged, on a real Slurm.
# shellcheck disable=SC2016 # the scripts are for the shell that runs on the cluster
load ../helpers
load ../benchmark
load ../offline
load slurm

setup() {
	common_setup
	benchmark_copy
}

@test "as a job array, each candidate gets the verdict that it deserves" {
	./prepare "$RUN"
	run -0 on_cluster sbatch --wait --array 1-9 --output "$RUN/slurm-%a.log" job "$RUN"
	assert_example_verdicts
	assert_equal "$(find "$RUN" -name 'slurm-*.log' | wc -l)" 9
	assert_equal "$(cat "$RUN"/slurm-*.log | grep -cv 'the limit "timeout"')" 0
}

@test "a job that could not be evaluated fails the array" {
	./prepare "$RUN"
	pinwrap thaw "$RUN/inputs/grader"
	echo >>"$RUN/inputs/grader/grade.py"
	run -2 on_cluster sbatch --wait --array 4 --output "$RUN/slurm-%a.log" job "$RUN"
	assert_contains "$(<"$RUN/slurm-4.log")" "[digest-mismatch]"
}

@test "a cancelled job leaves no process, and no verdict on the candidate" {
	sed -i 's/^timeout = .*/timeout = 10m/' policies/common.ini
	sed -i "s/infinity/1000.$$/" candidates/hangs/run
	./prepare "$RUN"
	run -0 on_cluster bash -ec '
		sleepers() { pgrep --count --full "^sleep $2\$" || true; }
		job=$(sbatch --parsable --array 1 --output "$1/slurm.log" job "$1")
		until (($(sleepers "$@") == 2)); do sleep 0.1; done
		scancel "$job"
		while [[ $(squeue --noheader) ]]; do sleep 0.1; done
		sleepers "$@"' - "$RUN" "1000.$$"
	assert_equal "$output" 0
	run -1 ./table "$RUN"
	assert_contains "$output" $'hangs\tintervals\tUNFINISHED'
}

# examples/benchmark/episode, unchanged, on a real Slurm.
# shellcheck disable=SC2016 # the scripts are for the shell that runs on the cluster
load ../helpers
load ../benchmark
load ../image
load ../offline
load slurm

setup() {
	common_setup
	episode_copy
}

@test "as a job array, each attempt gets the verdict that it deserves" {
	./prepare "$BASE" "$RUN"
	run -0 on_cluster sbatch --wait --array 1-4 --output "$RUN/slurm-%a.log" job "$RUN"
	assert_episode_verdicts
	assert_equal "$(cat "$RUN"/slurm-{1,2,3,4}.log 2>&1)" ''
	assert_equal "$(leftovers)" ''
}

@test "a cancelled attempt leaves no process, sandbox, draft or verdict" {
	hang_for_long
	./prepare "$BASE" "$RUN"
	# Names of sandboxes belong to a network, so they are listed in the cluster's.
	run -0 on_cluster bash -ec '
		sleepers() { pgrep --count --full "^sleep $2\$" || true; }
		counts() { echo "$(sleepers "$@") $(pinwrap ps --json | jq length) $(pinwrap list --json | jq ".drafts | length")"; }
		job=$(sbatch --parsable --array 1 --output "$1/slurm.log" job "$1")
		until (($(sleepers "$@") == 2)); do sleep 0.1; done
		counts "$@"
		scancel "$job"
		while [[ $(squeue --noheader) ]]; do sleep 0.1; done
		counts "$@"' - "$RUN" "$MARK"
	assert_equal "$output" $'2 1 1\n0 0 0'
	assert_equal "$(leftovers)" ''
	run -1 ./table "$RUN"
	assert_contains "$output" $'hangs\tUNFINISHED'
}

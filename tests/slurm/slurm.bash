# Shared by the tests of this suite. It needs offline.bash.

# on_cluster COMMAND...: on a Slurm of the test's own, whatever job the test itself runs in.
on_cluster() (
	unset "${!SLURM_@}" "${!SBATCH_@}"
	offline "$REPO/tests/slurm/cluster" "$T/cluster" timeout 300 "$@"
)

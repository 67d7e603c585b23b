# For a file whose tests all run in one plain world.
load world

setup_file() {
	PATH=/usr/bin:/bin:/usr/sbin:/sbin world_start "$BATS_FILE_TMPDIR"
}

teardown_file() { world_stop; }

setup() {
	common_setup
	world_join
}

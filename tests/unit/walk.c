#include "launcher/tree/walk.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "launcher/tree/lease.h"
#include "launcher/tree/reader.h"
#include "launcher/tree/remove.h"
#include "launcher/tree/scratch.h"
#include "launcher/tree/stat-index.h"
#include "tests/unit/unit.h"

/* The current directory during a test. */
struct test_directory {
	char path[32];
};

static int set_up(void **state)
{
	struct test_directory *directory = xcalloc(1, sizeof(*directory));

	*directory = (struct test_directory){ "/tmp/pinwrap-walk-XXXXXX" };
	*state = directory;
	if (!mkdtemp(directory->path) || chdir(directory->path) < 0)
		return -1;
	return setenv("XDG_STATE_HOME", directory->path, 1);
}

static int tear_down(void **state)
{
	AUTO(error) struct error error = { 0 };
	AUTO(fd) int parent = open("/tmp", O_PATH | O_CLOEXEC);
	struct test_directory *directory = *state;
	int result = tree_remove(parent, directory->path + sizeof("/tmp"), &error);

	free(directory);
	return result;
}

static void write_file(const char *path)
{
	AUTO(fd) int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	assert_int_equal(fd_write_all(fd, "abc", 3), 0);
}

static void make_chain(const char *top, int depth)
{
	AUTO(fd) int fd = fd_make_directories(AT_FDCWD, top, 0700);

	for (int i = 0; i < depth; i++) {
		int below = fd_make_directories(fd, "deep", 0700);

		assert_true(below >= 0);
		fd_cleanup(&fd);
		fd = below;
	}
}

static void walks_in_order_and_follows_no_link(void **state)
{
	AUTO(error) struct error error = { 0 };
	AUTO(walk) struct walk walk = walk_start(AT_FDCWD, "top", "top", 0);
	struct buffer seen = { 0 };

	(void)state;
	make_chain("top/a", 1);
	write_file("top/a.b");
	write_file("top/B");
	assert_int_equal(symlink("a", "top/link"), 0);
	while (walk_next(&walk, &error) > 0) {
		buffer_printf(&seen, "%s%s ", walk.leaving ? "<" : "", walk.path);
		if (walk.type == S_IFDIR && !walk.leaving)
			assert_int_equal(walk_enter(&walk, &error), 0);
	}
	assert_owned_equal(buffer_take(&seen), ". B a a/deep <a/deep <a a.b link <. ");
	assert_int_equal(error.faults.count, 0);
}

static void stops_when_a_deep_directory_is_moved_away(void **state)
{
	AUTO(error) struct error error = { 0 };
	AUTO(walk) struct walk walk = walk_start(AT_FDCWD, "top", "top", 0);
	int more;

	(void)state;
	make_chain("top", 40);
	while (walk_next(&walk, &error) > 0 && !walk.leaving)
		assert_int_equal(walk_enter(&walk, &error), 0);
	assert_int_equal(rename("top/deep/deep", "elsewhere"), 0);
	do
		more = walk_next(&walk, &error);
	while (more > 0);
	assert_int_equal(more, -1);
	assert_int_equal(error.faults.items[0].code, ERROR_SOURCE_CHANGED);
	assert_string_equal(error.faults.items[0].path, "top/deep/deep");
	assert_int_equal(walk_next(&walk, &error), 0);
}

static void removes_deep_and_closed_trees_with_few_descriptors(void **state)
{
	AUTO(error) struct error error = { 0 };
	struct rlimit limit;

	(void)state;
	make_chain("top", 3000);
	make_chain("kept", 1);
	assert_int_equal(symlink("../kept", "top/link"), 0);
	assert_int_equal(mkfifo("top/fifo", 0), 0);
	assert_int_equal(chmod("top/deep", 0) + chmod("top", 0), 0);
	assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 40, limit.rlim_max }), 0);
	assert_int_equal(tree_remove(AT_FDCWD, "top", &error), 0);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_int_equal(access("top", F_OK), -1);
	assert_int_equal(access("kept/deep", F_OK), 0);
	assert_int_equal(tree_remove(AT_FDCWD, "top", &error), 0);
}

static void assert_stale(const struct stamp *stamp)
{
	AUTO(reader) struct reader reader = { .fd = -1 };

	assert_int_equal(reader_open(&reader, AT_FDCWD, "file", stamp, 3), -1);
	assert_int_equal(errno, ESTALE);
}

static void reads_only_the_file_that_was_seen(void **state)
{
	AUTO(reader) struct reader reader = { .fd = -1 };
	uint8_t chunk[READER_CHUNK];
	struct stat status;

	(void)state;
	write_file("file");
	assert_int_equal(lstat("file", &status), 0);

	struct stamp stamp = stamp_of(&status);

	stamp_settle(&stamp);
	assert_int_equal(reader_open(&reader, AT_FDCWD, "file", &stamp, 3), 0);
	assert_int_equal(reader_read(&reader, chunk), 3);
	assert_memory_equal(chunk, "abc", 3);
	assert_int_equal(reader_read(&reader, chunk), 0);
	write_file("file");
	assert_stale(&stamp);
	assert_int_equal(unlink("file") + mkfifo("file", 0600), 0);
	assert_stale(&stamp);
}

static size_t count_scratch_names(void)
{
	AUTO(fd) int fd = open("pinwrap/scratch", O_RDONLY | O_CLOEXEC);
	AUTO(strings) struct strings names = { 0 };

	assert_int_equal(fd_list(fd, &names), 0);
	return names.count;
}

static void sweeps_the_scratch_of_the_dead_only(void **state)
{
	AUTO(error) struct error error = { 0 };
	struct scratch scratch;
	int status;

	(void)state;
	scratch_sweep();
	assert_int_equal(access("pinwrap", F_OK), -1);
	if (fork() == 0)
		_exit(scratch_create(&scratch, &error));
	assert_true(wait(&status) > 0 && status == 0);
	assert_int_equal(scratch_create(&scratch, &error), 0);
	assert_int_equal(count_scratch_names(), 4);
	scratch_sweep();
	assert_int_equal(count_scratch_names(), 2);
	assert_int_equal(access(scratch.path, F_OK), 0);
	scratch_cleanup(&scratch);
	assert_int_equal(count_scratch_names(), 0);
}

static bool is_indexable(struct walk *walk, struct timespec changed)
{
	const struct stat_index none = { 0 };
	AUTO(stat_index_update) struct stat_index_update update = { .old = &none };
	struct entry entry = { .mode = walk->status.st_mode };

	walk->status.st_ctim = changed;
	stat_index_visit(&update, walk, &entry);
	return entry.is_indexable;
}

static void indexes_only_a_change_time_that_is_past(void **state)
{
	AUTO(error) struct error error = { 0 };
	AUTO(fd) int top = open(".", O_PATH | O_CLOEXEC);
	AUTO(walk) struct walk walk = walk_start(top, "", ".", WALK_STAT);
	struct timespec now, later;
	bool this_tick, this_second;

	(void)state;
	assert_int_equal(walk_next(&walk, &error), 1);
	/* Again if the clock has moved meanwhile. */
	do {
		clock_gettime(CLOCK_REALTIME_COARSE, &now);
		this_tick = is_indexable(&walk, now);
		this_second = is_indexable(&walk, (struct timespec){ .tv_sec = now.tv_sec });
		clock_gettime(CLOCK_REALTIME_COARSE, &later);
	} while (clock_nanoseconds(now) != clock_nanoseconds(later));
	assert_false(this_tick);
	assert_false(this_second);
	assert_false(is_indexable(&walk, (struct timespec){ now.tv_sec + 3600, 1 }));
	assert_int_equal(is_indexable(&walk, (struct timespec){ .tv_sec = now.tv_sec - 1 }),
			 lease_is_local(top));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(walks_in_order_and_follows_no_link),
		TEST(stops_when_a_deep_directory_is_moved_away),
		TEST(removes_deep_and_closed_trees_with_few_descriptors),
		TEST(reads_only_the_file_that_was_seen),
		TEST(sweeps_the_scratch_of_the_dead_only),
		TEST(indexes_only_a_change_time_that_is_past),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

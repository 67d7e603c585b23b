/* The input is in turn mise's configuration, a bundle's, a .git file, a .gitignore and a stat
 * index. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/disk.h"
#include "launcher/git/ignore.h"
#include "launcher/mount/bundle.h"
#include "launcher/toolchain/mise.h"
#include "launcher/tree/stat-index.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_mise(const char *text)
{
	AUTO(buffer) struct buffer versions = { 0 };

	mise_extract_versions(text, &versions);
	if (strstr(versions.data, "//") || strchr(versions.data, '{'))
		abort();
}

static void check_bundle(int directory, const char *path)
{
	AUTO(bundle) struct bundle bundle = { 0 };
	AUTO(error) struct error error = { 0 };

	if (bundle_read(directory, path, &bundle, &error) < 0)
		return;
	if ((bundle.root && (bundle.root[0] == '/' || path_has_dotdot(bundle.root))) ||
	    (bundle.directory && bundle.directory[0] != '/'))
		abort();
	VEC_EACH (variable, &bundle.environment)
		if (!strchr(*variable, '='))
			abort();
}

static void check_ignore(const char *path)
{
	AUTO(git_ignore_queries) struct git_ignore_queries queries = { 0 };

	VEC_PUSH(&queries.list, (struct git_ignore_query){ "a", true, false });
	VEC_PUSH(&queries.list, (struct git_ignore_query){ "a/b.c", false, false });
	git_ignore_answer(path, &queries);
	/* Nothing is taken back below an ignored directory. */
	if (queries.list.items[0].is_ignored && !queries.list.items[1].is_ignored)
		abort();
}

/* Makes it in the current directory, with both names for one file. */
static int open_directory(void)
{
	int directory = fd_make_directories(AT_FDCWD, "host-files", 0700);
	AUTO(fd) int file = openat(directory, "config.json", O_CREAT | O_CLOEXEC, 0600);
	AUTO(fd) int root = fd_make_directories(directory, "rootfs", 0700);

	if (file < 0 || root < 0 ||
	    (linkat(directory, "config.json", directory, ".gitignore", 0) < 0 && errno != EEXIST))
		abort();
	return directory;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(fd) int directory = open_directory();
	AUTO(fd) int file = fd_open(directory, "config.json", O_WRONLY);
	AUTO(string) char *path = fd_path(directory);
	AUTO(string) char *text = xstrndup((const char *)data, size);
	AUTO(stat_index) struct stat_index index = { 0 };

	if (fd_write_all(file, data, size) < 0 || ftruncate(file, (off_t)size) < 0)
		abort();
	check_mise(text);
	check_bundle(directory, path);
	check_ignore(path);
	free(git_disk_pointer(path, "config.json"));
	stat_index_read(&index, directory, "config.json", size);
	if (index.bytes.length > size)
		abort();
	return 0;
}

#include "launcher/toolchain/lookup-monitor.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

bool lookup_monitor_has_place(const struct sources *sources)
{
	const struct source *holder = sources_deciding(sources, LOOKUP_MONITOR_DIRECTORY);

	return holder && holder->kind == SOURCE_TMPFS && strcmp(holder->target, "/dev/shm") == 0;
}

/* A tool's link has the tool's name. The caller frees the result. */
static char *name_for(const char *tool_or_path)
{
	char *name = xstrndup(tool_or_path, strnlen(tool_or_path, NAME_MAX));

	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '%';
	return name;
}

char *lookup_monitor_link_for(const char *path)
{
	AUTO(string) char *name = name_for(path);

	return path_join(LOOKUP_MONITOR_DIRECTORY, name);
}

static bool is_empty(const struct lookups *lookups)
{
	return lookups->tools.count + lookups->files.count == 0;
}

/* The clock may not tick between now and the lookup, so each access time starts at 0. */
static int arm(int directory, const char *name)
{
	const struct timespec times[] = { { 0 }, { .tv_nsec = UTIME_OMIT } };

	return utimensat(directory, name, times, AT_SYMLINK_NOFOLLOW);
}

static int make_links(int directory, const struct strings *list)
{
	VEC_EACH (item, list) {
		AUTO(string) char *name = name_for(*item);

		if ((symlinkat("/.pinwrap/absent", directory, name) < 0 && errno != EEXIST) ||
		    arm(directory, name) < 0)
			return -1;
	}
	return 0;
}

int lookup_monitor_start(const struct lookups *monitored, int root, struct error *error)
{
	const char *path = path_below(LOOKUP_MONITOR_DIRECTORY, "/");

	if (is_empty(monitored))
		return 0;

	AUTO(fd) int directory = mkdirat(root, path, 0755) < 0 ? -1 : fd_open(root, path, O_PATH);

	if (directory < 0 || make_links(directory, &monitored->tools) < 0 ||
	    make_links(directory, &monitored->files) < 0)
		return error_errno(error, ERROR_IO,
				   "can't make the sandbox's " LOOKUP_MONITOR_DIRECTORY);
	return 0;
}

static void read_links(int directory, const struct strings *list, struct strings *seen)
{
	VEC_EACH (item, list) {
		AUTO(string) char *name = name_for(*item);
		struct stat status;

		if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    S_ISLNK(status.st_mode) && status.st_atim.tv_sec != 0 &&
		    arm(directory, name) == 0)
			strings_add(seen, *item);
	}
	strings_sort(seen);
}

void lookup_monitor_take(const struct lookups *monitored, int root, struct lookups *seen)
{
	const char *path = path_below(LOOKUP_MONITOR_DIRECTORY, "/");
	AUTO(fd) int directory = is_empty(monitored) ? -1 : fd_open(root, path, O_PATH);

	if (directory < 0)
		return;
	read_links(directory, &monitored->tools, &seen->tools);
	read_links(directory, &monitored->files, &seen->files);
}

void lookups_cleanup(struct lookups *lookups)
{
	strings_cleanup(&lookups->tools);
	strings_cleanup(&lookups->files);
}

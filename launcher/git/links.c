#include "launcher/git/links.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/disk.h"

enum {
	MAX_NAMED = 100
};

/* Elsewhere below the top, git writes by rename. */
static const char *const written_in_place[] = { "logs", "rebase-apply", "rebase-merge", "sequencer",
						NULL };

struct search {
	struct git_run *run;
	uint64_t start;
	struct strings queue;
};

static bool is_among(const char *const *names, const char *name)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names != NULL;
}

static int visit(struct search *search, int directory, const char *path, const char *name)
{
	bool is_top = path == search->queue.items[0];
	struct stat status;

	/* Git itself can make HEAD a link, and the guard answers for the controls. */
	if (is_top && (strcmp(name, "HEAD") == 0 || is_among(git_repository_controls, name)))
		return 0;
	if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : -1;
	if (S_ISDIR(status.st_mode) && (!is_top || is_among(written_in_place, name)))
		strings_take(&search->queue, path_join(path, name));
	if (!S_ISLNK(status.st_mode) || clock_nanoseconds(status.st_ctim) < search->start ||
	    (is_top && strstr(name, ".blocked")))
		return 0;
	if (unlinkat(directory, name, 0) < 0)
		return -1;
	if (search->run->notices.count < MAX_NAMED)
		git_run_say(
			search->run,
			"the link %s/%s appeared during the run, and was removed: git would have written to where it leads",
			path, name);
	return 0;
}

/* Called with the errno of opening it. */
static bool is_beyond_command(const char *path)
{
	struct stat status;

	if (errno == EACCES)
		return lstat(path, &status) == 0 && status.st_uid != geteuid() &&
		       access(path, W_OK) < 0;
	return errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
}

static int visit_all(struct search *search, const char *path)
{
	AUTO(fd) int directory = fd_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
	struct fd_entries entries = { .fd = directory };
	bool is_top = path == search->queue.items[0];

	if (directory < 0)
		return is_beyond_command(path) ? 0 : -1;
	for (const struct dirent64 *entry; (entry = fd_entries_next(&entries));) {
		if (entry->d_type == DT_REG || (entry->d_type == DT_DIR && is_top &&
						!is_among(written_in_place, entry->d_name)))
			continue;
		if (entry->d_type == DT_DIR)
			strings_take(&search->queue, path_join(path, entry->d_name));
		else if (visit(search, directory, path, entry->d_name) < 0)
			return -1;
	}
	return entries.length < 0 ? -1 : 0;
}

int git_links_remove(struct git_run *run, const char *path, uint64_t start, struct error *error)
{
	struct search search = { .run = run, .start = start };
	int result = 0;

	if (run->git->mode == GIT_COMMIT && sources_writer(run->plan->sources, path))
		strings_add(&search.queue, path);
	for (size_t i = 0; result == 0 && i < search.queue.count; i++) {
		if (visit_all(&search, search.queue.items[i]) == 0)
			continue;
		error_errno(error, ERROR_PROTECTION_LOST, "can't make sure that %s holds no link",
			    search.queue.items[i]);
		error_path(error, search.queue.items[i]);
		result = error_hint(error, "remove any before you run git there");
	}
	strings_cleanup(&search.queue);
	return result;
}

#include "launcher/mount/created-paths.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"

void created_paths_note(struct created_paths *created, const char *path, const char *predicate)
{
	if (strings_contain(&created->paths, path))
		return;
	strings_add(&created->paths, path);
	strings_take(&created->notices, xasprintf("%s %s", path, predicate));
}

/* Returns 1 if there was something to rename. */
static int rename_away(const struct source *writer, const char *path)
{
	AUTO(string) char *parent = path_parent(path_below(path, writer->path));
	AUTO(fd) int directory = fd_open(writer->fd, parent, O_PATH | O_DIRECTORY);
	const char *name = path_name(path);
	AUTO(string) char *first = xasprintf("%s.blocked", name);
	struct timespec now;

	if (directory < 0 || faccessat(directory, name, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0 : -1;
	if (renameat2(directory, name, directory, first, RENAME_NOREPLACE) == 0)
		return 1;
	/* The command may have taken that name beforehand. */
	clock_gettime(CLOCK_REALTIME, &now);

	AUTO(string) char *second = xasprintf("%s.%" PRIu64, first, clock_nanoseconds(now));

	if (renameat(directory, name, directory, second) == 0)
		return 1;
	return errno == ENOENT ? 0 : -1;
}

/* Gives the owner back each directory from the top of the writable tree down to `path`. */
static void open_up(const struct source *writer, const char *path)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int directory = fd_duplicate(writer->fd);

	strings_split(&names, path_below(path, writer->path), "/");
	VEC_EACH (name, &names) {
		AUTO(fd) int parent = directory;
		struct stat status;

		if (fstat(parent, &status) == 0 && (status.st_mode & S_IRWXU) != S_IRWXU)
			fd_chmod(parent, (status.st_mode & ALLPERMS) | S_IRWXU);
		directory = fd_open(parent, *name, O_PATH | O_DIRECTORY);
	}
}

int created_paths_block_one(struct created_paths *created, const struct sources *sources,
			    const char *path, struct error *error)
{
	const struct source *writer = sources_writer(sources, path);
	int renamed = writer ? rename_away(writer, path) : 0;

	/* Taking away a directory's permissions must not save what was planted in it. */
	if (renamed < 0 && errno == EACCES) {
		open_up(writer, path);
		renamed = rename_away(writer, path);
	}
	if (renamed < 0) {
		error_errno(error, ERROR_PROTECTION_LOST, "can't make sure that %s does not exist",
			    path);
		error_path(error, path);
		return error_hint(error, "remove it before you run git there");
	}
	if (renamed)
		created_paths_note(
			created, path,
			"appeared during the run, and was renamed to end in .blocked: git would have obeyed it");
	return 0;
}

int created_paths_block(struct created_paths *created, const struct sources *sources,
			struct error *error)
{
	int result = 0;

	VEC_EACH (watched, &sources->watched)
		if (watched->block)
			result |= created_paths_block_one(created, sources, watched->path, error);
	return result;
}

/* Whether the path is a directory with nothing but writable ones in it, and the way to those. */
static bool holds_only_writable(const struct watched_path *watched)
{
	AUTO(strings) struct strings queue = { 0 };

	strings_add(&queue, watched->path);
	for (size_t i = 0; i < queue.count; i++) {
		const char *path = queue.items[i];
		AUTO(strings) struct strings names = { 0 };
		bool is_on_the_way = false;

		VEC_EACH (writable, &watched->writable)
			is_on_the_way |= path_within(*writable, path);

		AUTO(fd)
		int directory =
			is_on_the_way ? fd_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY) : -1;

		if (directory < 0 ||
		    (!strings_contain(&watched->writable, path) && fd_list(directory, &names) < 0))
			return false;
		VEC_EACH (name, &names)
			strings_take(&queue, path_join(path, *name));
	}
	return true;
}

void created_paths_notice(struct created_paths *created, const struct sources *sources)
{
	struct stat status;

	VEC_EACH (watched, &sources->watched)
		if (!watched->block && lstat(watched->path, &status) == 0 &&
		    !holds_only_writable(watched))
			created_paths_note(
				created, watched->path,
				"appeared during the run; it is meant to be read-only, so review it");
}

void created_paths_cleanup(struct created_paths *created)
{
	strings_cleanup(&created->paths);
	strings_cleanup(&created->notices);
}

#include "launcher/tree/walk.h"

#include <dirent.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launcher/tree/fault.h"

enum {
	OPEN_LEVELS = 16
};

struct walk_level {
	int fd; /* -1 while the walk is more than OPEN_LEVELS below it */
	dev_t device;
	ino_t inode;
	size_t path_length;
	/* Each name follows its d_type, which spares most walks a stat; fd_list() drops that. */
	struct buffer packed;
	VEC(const char *) names;
	size_t next;
};

struct walk walk_start(int parent, const char *name, const char *shown, unsigned flags)
{
	return (struct walk){ .start = parent, .start_name = name, .shown = shown, .flags = flags };
}

static void level_cleanup(struct walk_level *level)
{
	fd_cleanup(&level->fd);
	buffer_cleanup(&level->packed);
	free(level->names.items);
}

void walk_cleanup(struct walk *walk)
{
	VEC_EACH (level, &walk->levels)
		level_cleanup(level);
	free(walk->levels.items);
	walk->levels = (typeof(walk->levels)){ 0 };
	buffer_cleanup(&walk->text);
}

char *walk_shown(const struct walk *walk)
{
	return fault_path(walk->shown, walk->path);
}

int walk_fail(const struct walk *walk, const char *verb, struct error *error)
{
	AUTO(string) char *shown = walk_shown(walk);

	return fault_errno(verb, shown, error);
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static int read_names(struct walk_level *level)
{
	struct fd_entries entries = { .fd = level->fd };

	for (const struct dirent64 *entry; (entry = fd_entries_next(&entries));) {
		buffer_append(&level->packed, &entry->d_type, 1);
		buffer_append(&level->packed, entry->d_name, strlen(entry->d_name) + 1);
	}
	for (size_t at = 1; at < level->packed.length; at += strlen(level->packed.data + at) + 2)
		VEC_PUSH(&level->names, level->packed.data + at);
	if (level->names.count > 1)
		qsort(level->names.items, level->names.count, sizeof(char *), compare_names);
	return entries.length < 0 ? -1 : 0;
}

static int open_entry(const struct walk *walk, int flags)
{
	struct open_how how = {
		.flags = (unsigned)(flags | O_CLOEXEC),
		.resolve =
			RESOLVE_NO_SYMLINKS | (walk->flags & WALK_ONE_MOUNT ? RESOLVE_NO_XDEV : 0),
	};

	if (!walk->name[0])
		return flags & O_PATH ? fd_duplicate(walk->parent)
				      : fd_open(walk->parent, ".", flags);
	return (int)syscall(SYS_openat2, walk->parent, walk->name, &how, sizeof(how));
}

int walk_grant(const struct walk *walk, mode_t bits, struct error *error)
{
	AUTO(fd) int pinned = open_entry(walk, O_PATH);
	struct stat status;

	if (pinned < 0 || fstat(pinned, &status) < 0)
		return walk_fail(walk, "open", error);
	if ((status.st_mode & bits) != bits &&
	    fd_chmod(pinned, (status.st_mode & ALLPERMS) | bits) < 0)
		return walk_fail(walk, "change the mode of", error);
	return 0;
}

int walk_enter(struct walk *walk, struct error *error)
{
	if ((walk->flags & WALK_UNLOCK) && walk_grant(walk, S_IRWXU, error) < 0)
		return -1;

	struct walk_level level = {
		.fd = open_entry(walk, O_RDONLY | O_DIRECTORY),
		.path_length = walk->text.length,
	};
	struct stat status;

	if (level.fd < 0 || fstat(level.fd, &status) < 0 || read_names(&level) < 0) {
		level_cleanup(&level);
		return walk_fail(walk, "read", error);
	}
	if (walk->has_status && !fd_same_file(&status, &walk->status)) {
		level_cleanup(&level);
		errno = ENOENT;
		return walk_fail(walk, "read", error);
	}
	level.device = status.st_dev;
	level.inode = status.st_ino;
	VEC_PUSH(&walk->levels, level);
	if (walk->levels.count > OPEN_LEVELS)
		fd_cleanup(&walk->levels.items[walk->levels.count - 1 - OPEN_LEVELS].fd);
	return 0;
}

/* Makes the entry that the innermost level gave last, or else the top, the present one. */
static void present(struct walk *walk)
{
	walk->has_status = false;
	walk->depth = walk->levels.count;
	if (walk->depth == 0) {
		buffer_truncate(&walk->text, 0);
		walk->parent = walk->start;
		walk->name = walk->start_name;
		walk->path = ".";
		return;
	}

	const struct walk_level *level = &walk->levels.items[walk->depth - 1];

	walk->parent = level->fd;
	walk->name = level->names.items[level->next - 1];
	buffer_truncate(&walk->text, level->path_length);
	if (walk->depth > 1)
		buffer_append(&walk->text, "/", 1);
	buffer_append(&walk->text, walk->name, strlen(walk->name));
	walk->path = walk->text.data;
}

/* ".." leads elsewhere if the directory below was moved, so it must prove to be the same. */
static int reopen_level(struct walk_level *level, int below)
{
	AUTO(fd) int fd = openat(below, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return -1;
	if (status.st_dev != level->device || status.st_ino != level->inode) {
		errno = ENOENT;
		return -1;
	}
	level->fd = fd_steal(&fd);
	return 0;
}

static int leave(struct walk *walk, struct error *error)
{
	struct walk_level *left = &walk->levels.items[--walk->levels.count];
	bool lost =
		walk->levels.count > 0 && left[-1].fd < 0 && reopen_level(left - 1, left->fd) < 0;

	level_cleanup(left);
	present(walk);
	walk->type = S_IFDIR;
	walk->leaving = true;
	if (!lost)
		return 1;
	walk_fail(walk, "leave", error);
	walk_cleanup(walk);
	return -1;
}

int walk_stat(struct walk *walk, struct error *error)
{
	int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;

	if (!walk->has_status && fstatat(walk->parent, walk->name, &walk->status, flags) < 0)
		return walk_fail(walk, "read", error);
	walk->has_status = true;
	walk->type = walk->status.st_mode & S_IFMT;
	return 0;
}

int walk_next(struct walk *walk, struct error *error)
{
	unsigned char type = DT_UNKNOWN;

	if (walk->levels.count > 0) {
		struct walk_level *level = &walk->levels.items[walk->levels.count - 1];

		if (level->next == level->names.count)
			return leave(walk, error);
		type = (unsigned char)level->names.items[level->next++][-1];
	} else if (walk->started) {
		return 0;
	}
	walk->started = true;
	walk->leaving = false;
	walk->type = (mode_t)DTTOIF(type);
	present(walk);
	if (type != DT_UNKNOWN && !(walk->flags & WALK_STAT))
		return 1;
	return walk_stat(walk, error) < 0 ? -1 : 1;
}

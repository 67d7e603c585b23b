#include "launcher/tree/omission.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/tree/criteria.h"

void omissions_add(struct omissions *omissions, const char *path, const char *reason)
{
	VEC_PUSH(&omissions->list, (struct omission){ xstrdup(path), reason });
}

static const char *reason_to_omit(const struct walk *walk, uint64_t room)
{
	int needed = walk->type == S_IFDIR ? R_OK | X_OK : R_OK;

	if (walk->type == S_IFLNK)
		return "it is a symlink";
	if (walk->type != S_IFDIR && walk->type != S_IFREG)
		return "it is hidden, or a special file";
	if (strlen(walk->path) > CRITERIA_MAX_PATH)
		return "its path is too long";
	if (faccessat(walk->parent, walk->name, needed, AT_EACCESS | AT_SYMLINK_NOFOLLOW) < 0)
		return "it can't be read";
	if (walk->type == S_IFREG && (uint64_t)walk->status.st_size > room)
		return "it would take the total over the limit";
	return NULL;
}

bool omissions_consider(struct omissions *omissions, const struct walk *walk, uint64_t room)
{
	const char *reason = reason_to_omit(walk, room);

	if (reason)
		omissions_add(omissions, walk->path, reason);
	return reason != NULL;
}

static int compare_paths(const void *one, const void *other)
{
	return path_compare(((const struct omission *)one)->path,
			    ((const struct omission *)other)->path);
}

void omissions_sort(struct omissions *omissions)
{
	struct omission *items = omissions->list.items;
	size_t kept = 0;

	if (omissions->list.count > 1)
		qsort(items, omissions->list.count, sizeof(*items), compare_paths);
	VEC_EACH (omission, &omissions->list) {
		if (kept > 0 && strcmp(omission->path, items[kept - 1].path) == 0)
			free(omission->path);
		else
			items[kept++] = *omission;
	}
	omissions->list.count = kept;
}

void omissions_cleanup(struct omissions *omissions)
{
	VEC_EACH (omission, &omissions->list)
		free(omission->path);
	free(omissions->list.items);
	*omissions = (struct omissions){ 0 };
}

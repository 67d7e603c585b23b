#include "launcher/mount/resolve.h"

#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"

/* Replaces the first symlink in resolved->path by its text. */
static int expand_first_link(struct resolved *resolved)
{
	const char *path = resolved->path;

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');

		AUTO(string) char *prefix = xstrndup(path, (size_t)(end - path));
		AUTO(string) char *text = fd_read_link(AT_FDCWD, prefix);

		if (!text && errno == EINVAL)
			continue;
		if (!text)
			return -1;

		char *link = path_clean(prefix);
		AUTO(string) char *parent = path_parent(link);
		char *expanded = xasprintf("%s/%s%s", text[0] == '/' ? "" : parent, text, end);

		strings_take(&resolved->links, link);
		free(resolved->path);
		resolved->path = expanded;
		return 0;
	}
	errno = ELOOP;
	return -1;
}

int resolve_path(const char *path, struct resolved *resolved)
{
	*resolved = (struct resolved){ .path = xstrdup(path) };
	/* O_PATH, so that a FIFO planted here can't block the open. */
	do
		resolved->fd = fd_open(AT_FDCWD, resolved->path, O_PATH);
	while (resolved->fd < 0 && errno == ELOOP && resolved->links.count < RESOLVE_MAX_LINKS &&
	       expand_first_link(resolved) == 0);

	int saved = errno;
	AUTO(string) char *unclean = resolved->path;

	resolved->path = path_clean(unclean);
	errno = saved;
	return resolved->fd < 0 ? -1 : fd_stat(resolved->fd, &resolved->status);
}

/* Walks `*rest` from resolved->path, up to its first link. `*rest` is then what is left, or NULL.
 */
static void walk_to_link(const char *root, struct resolved *resolved, char **rest)
{
	AUTO(string) char *names = STEAL(*rest);

	for (char *next = names, *name; (name = strsep(&next, "/"));) {
		AUTO(string) char *path = path_join(resolved->path, name);
		AUTO(string) char *text = NULL;

		if (!path_within(path, root))
			continue;
		text = fd_read_link(AT_FDCWD, path);
		if (text) {
			*rest = xasprintf("%s/%s", text, next ? next : "");
			strings_take(&resolved->links, STEAL(path));
			return;
		}
		free(resolved->path);
		resolved->path = STEAL(path);
	}
}

int resolve_in_root(const char *root, const char *path, struct resolved *resolved)
{
	AUTO(string) char *rest = xasprintf("/%s", path_below(path, root));

	*resolved = RESOLVED_NONE;
	while (rest && resolved->links.count <= RESOLVE_MAX_LINKS) {
		if (!resolved->path || rest[0] == '/') {
			free(resolved->path);
			resolved->path = xstrdup(root);
		}
		walk_to_link(root, resolved, &rest);
	}
	errno = ELOOP;
	resolved->fd = rest ? -1 : fd_open(AT_FDCWD, resolved->path, O_PATH);
	return resolved->fd < 0 ? -1 : fd_stat(resolved->fd, &resolved->status);
}

int resolve_hint(struct error *error)
{
	return error_hint(error, "check the path, and the permissions of the directories on it");
}

void resolved_cleanup(struct resolved *resolved)
{
	fd_cleanup(&resolved->fd);
	free(resolved->path);
	strings_cleanup(&resolved->links);
}

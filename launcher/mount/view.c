#include "launcher/mount/view.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/resolve.h"

const char *view_state_name(enum view_state state)
{
	static const char *const names[] = {
		[VIEW_ABSENT] = "absent",       [VIEW_HIDDEN] = "hidden",
		[VIEW_READ_ONLY] = "read-only", [VIEW_READ_WRITE] = "read-write",
		[VIEW_TEMPORARY] = "temporary",
	};

	return names[state];
}

static enum view_state state_under(const struct mount_op *op)
{
	if (op && op_hides(op))
		return VIEW_HIDDEN;
	if (!op || !op_is_writable(op))
		return VIEW_READ_ONLY;
	if (source_is_live(op->source) && op->source->mode != MOUNT_OVERLAY)
		return VIEW_READ_WRITE;
	return VIEW_TEMPORARY;
}

static bool leads_to_op(const struct plan *plan, const char *path)
{
	VEC_EACH (op, &plan->ops)
		if (path_within(op->target, path))
			return true;
	return false;
}

static bool is_in_fresh_dev(const char *name)
{
	static const char *const names[] = { "core", "fd",      "full",   "null",  "ptmx",
					     "pts",  "random",  "stderr", "stdin", "stdout",
					     "tty",  "urandom", "zero" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/* For a path with no link above it. Sets `link` if the path is one. */
static bool exists(const struct plan *plan, const char *path, char **link)
{
	const struct mount_op *op = plan_deciding(plan, path);
	const struct source *source = op ? op->source : NULL;
	const char *below = op ? path_below(path, source->target) : NULL;

	if (op && (op_hides(op) || source->kind == SOURCE_PROC))
		return true;
	if (op && source->kind == SOURCE_LINK)
		*link = xstrdup(source->link);
	if (op && source->kind == SOURCE_DEV && is_in_fresh_dev(below))
		return true;
	if (op && source->kind == SOURCE_HOST && source->fd >= 0) {
		AUTO(fd) int fd = fd_open(source->fd, below, O_PATH | O_NOFOLLOW);

		if (fd >= 0) {
			*link = fd_read_link(fd, "");
			return true;
		}
	}
	return leads_to_op(plan, path);
}

/* Walks `*rest` from view->path up to its first link or gap. Returns whether that was a gap. */
static bool walk_to_link(const struct plan *plan, struct view *view, char **rest)
{
	AUTO(string) char *names = STEAL(*rest);

	for (char *next = names, *name; (name = strsep(&next, "/"));) {
		AUTO(string) char *path = path_join(view->path, name);
		AUTO(string) char *link = NULL;
		bool is_there = exists(plan, path, &link);

		if (link) {
			*rest = xasprintf("%s/%s", link, next ? next : "");
			return false;
		}
		free(view->path);
		view->path =
			is_there || !next ? STEAL(path) : path_join(path, next + strspn(next, "/"));
		if (!is_there)
			return true;
	}
	return false;
}

void view_look(const struct plan *plan, const char *path, struct view *view)
{
	const char *start = path[0] == '/' ? "" : plan->sources->directory;
	AUTO(string) char *rest = xasprintf("%s/%s", start, path);
	bool is_absent = false;

	view->path = xstrdup("/");
	for (unsigned links = 0; rest && links <= RESOLVE_MAX_LINKS; links++) {
		if (rest[0] == '/')
			view->path[1] = '\0';
		is_absent = walk_to_link(plan, view, &rest);
	}
	view->op = plan_deciding(plan, view->path);
	view->if_made = state_under(view->op);
	view->state = is_absent || rest ? VIEW_ABSENT : view->if_made;
}

void view_cleanup(struct view *view)
{
	free(view->path);
}

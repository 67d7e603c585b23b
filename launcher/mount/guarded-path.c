#include "launcher/mount/guarded-path.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

/* Returns false for an operation whose loss would expose nothing. */
static bool restoring_kind(const struct mount_op *op, enum op_kind *kind)
{
	const struct source *source = op->source;

	if (op_is_image(op->parent) && !op->protects)
		return false;
	if (!source_is_live(op_parent_source(op)) || (!op->protects && source->mountpoint_missing &&
						      op->kind != OP_TMPFS && !source->conceals))
		return false;
	if (op->kind == OP_REBIND || op->kind == OP_TMPFS || op->kind == OP_FILE_MOUNT ||
	    op->kind == OP_LINK_MOUNT) {
		*kind = op->kind;
		return true;
	}

	bool shows_what_is_there =
		op->protects ? !op_hides(op)
			     : source_is_live(source) &&
				       source_is_in_place(source, op_parent_source(op));

	*kind = shows_what_is_there ? OP_REBIND_READ_ONLY : OP_HIDE_FILE;
	return !(shows_what_is_there && op->kind == OP_BIND);
}

/* A mount in its own place can be lost too, so paths count from the outermost such tree. */
static const struct source *outermost(const struct plan *plan, const struct source *tree)
{
	for (;;) {
		const struct source *outer = op_parent_source(plan_deciding(plan, tree->target));

		if (!source_is_live(outer) || !source_is_in_place(tree, outer))
			return tree;
		tree = outer;
	}
}

/* On one target and of one kind, the plan's comes before a followed one. */
static int compare(const void *left, const void *right)
{
	const struct guarded_path *one = left, *other = right;
	int order = path_compare(one->target, other->target);

	if (order == 0)
		order = (int)one->kind - (int)other->kind;
	return order ? order : one->followed - other->followed;
}

static void sort(struct guarded_paths *paths)
{
	if (paths->list.count > 1)
		qsort(paths->list.items, paths->list.count, sizeof(struct guarded_path), compare);
}

/* An anchor needs no descriptor. A directory that is away and comes back is still anchored. */
static void identify_anchor(struct guarded_path *path)
{
	struct guarded_path before = *path;
	struct statx status;

	path->is_new = false;
	if (statx(path->tree->fd, guarded_path_relative(path),
		  AT_SYMLINK_NOFOLLOW | AT_STATX_DONT_SYNC, STATX_INO | STATX_BTIME, &status) < 0)
		return;
	path->inode = status.stx_ino;
	path->born = (struct timespec){ status.stx_btime.tv_sec, status.stx_btime.tv_nsec };
	path->is_new = path->inode != before.inode ||
		       clock_nanoseconds(path->born) != clock_nanoseconds(before.born);
}

static int open_on_host(const struct guarded_path *path)
{
	return fd_open(path->tree->fd, guarded_path_relative(path), O_PATH | O_NOFOLLOW);
}

int guarded_paths_from_plan(struct guarded_paths *paths, const struct plan *plan)
{
	VEC_EACH (op, &plan->ops) {
		struct guarded_path path = { .op = op };

		if (restoring_kind(op, &path.kind)) {
			path.tree = outermost(plan, op_parent_source(op));
			path.target = xstrdup(op->target);
			path.held = open_on_host(&path);
			VEC_PUSH(&paths->list, path);
			if (path.held < 0 && errno == EMFILE)
				return -1;
		}
		if (op->anchors.count == 0 || !source_is_live(op->source))
			continue;
		path = (struct guarded_path){ .kind = OP_REBIND,
					      .tree = outermost(plan, op->source),
					      .held = -1 };
		VEC_EACH (anchor, &op->anchors) {
			path.target = xstrdup(*anchor);
			identify_anchor(VEC_PUSH(&paths->list, path));
		}
	}
	VEC_EACH (path, &paths->list)
		path->is_new = false;
	sort(paths);
	return 0;
}

const char *guarded_path_relative(const struct guarded_path *path)
{
	return path_below(path->target, path->tree->target);
}

/* Where the held file is, or was when it was replaced, as a target; NULL if outside its tree. */
static char *present_target(const struct guarded_path *path)
{
	static const char deleted[] = " (deleted)";
	AUTO(string) char *top = fd_path(path->tree->fd);
	AUTO(string) char *place = fd_path(path->held);

	if (!top || !place)
		return NULL;
	if (text_ends_with(place, deleted) &&
	    faccessat(AT_FDCWD, place, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
		place[strlen(place) - strlen(deleted)] = '\0';

	const char *below = path_below(place, top);

	return below ? path_join(path->tree->target, below) : NULL;
}

static void release(struct guarded_path *path)
{
	fd_cleanup(&path->held);
	free(path->target);
}

/* Drops a followed path that has nothing at it, or that is guarded in the same way already. */
static void prune(struct guarded_paths *paths)
{
	size_t kept = 0;

	VEC_EACH (path, &paths->list) {
		const struct guarded_path *last = kept ? &paths->list.items[kept - 1] : NULL;
		bool is_double =
			last && last->kind == path->kind && strcmp(last->target, path->target) == 0;

		if (path->followed && (is_double || path->held < 0))
			release(path);
		else
			paths->list.items[kept++] = *path;
	}
	paths->list.count = kept;
}

/* Holds what is at the path now. If the file that was there has moved, it gets an entry of its own.
 */
static void refresh(struct guarded_paths *paths, size_t index)
{
	struct guarded_path *path = &paths->list.items[index];
	struct guarded_path moved = *path;
	struct stat old, now;

	path->held = open_on_host(path);

	bool is_same = fd_stat(moved.held, &old) == 0 && fd_stat(path->held, &now) == 0 &&
		       fd_same_file(&old, &now);

	moved.target = is_same || moved.held < 0 ? NULL : present_target(&moved);
	moved.followed = true;
	if (moved.target && strcmp(moved.target, path->target) != 0)
		VEC_PUSH(&paths->list, moved);
	else
		release(&moved);
}

bool guarded_paths_refresh(struct guarded_paths *paths)
{
	size_t count = paths->list.count;

	for (size_t i = 0; i < paths->list.count; i++)
		if (paths->list.items[i].op)
			refresh(paths, i);
		else
			identify_anchor(&paths->list.items[i]);

	bool any = paths->list.count > count;

	if (any)
		sort(paths);
	prune(paths);
	return any;
}

void guarded_paths_cleanup(struct guarded_paths *paths)
{
	VEC_EACH (path, &paths->list)
		release(path);
	free(paths->list.items);
	*paths = (struct guarded_paths){ 0 };
}

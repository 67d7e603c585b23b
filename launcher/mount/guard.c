/*
 * When the host replaces a file by rename, as editors and "git config" do, the kernel drops every
 * mount on the old one, and the sandbox sees the new one bare.
 */
#include "launcher/mount/guard.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/cover.h"
#include "launcher/mount/created-paths.h"
#include "launcher/mount/notify.h"
#include "launcher/mount/verify.h"

/* A target that lies in a live tree of the host, and what to put there if its mount goes. */
struct charge {
	struct cover cover;
	const struct source *tree;
	int anchor; /* the directory that was anchored; held, so that its number isn't reused */
};

/* A tree's mount, held: the command can rename the directories above it that lie in a tmpfs. */
struct top {
	const struct source *tree;
	int fd;
};

struct guard {
	struct loop_source source;
	const struct plan *plan;
	int mount_namespace;
	struct notify notify;
	VEC(struct charge) charges; /* a directory before all that is below it */
	VEC(struct top) tops;
	struct created_paths created;
};

static enum cover_kind cover_for_protection(enum op_kind kind)
{
	if (kind == OP_HIDE)
		return COVER_HIDE;
	return kind == OP_READ_ONLY ? COVER_READ_ONLY : COVER_LINK;
}

/* Returns false for a step whose loss would expose nothing. */
static bool cover_for(const struct mount_op *op, enum cover_kind *kind)
{
	const struct source *source = op->source;

	if (!source_is_live(op->parent_mount) ||
	    (op->kind == OP_SOURCE && source->mountpoint_missing))
		return false;
	if (op->kind != OP_SOURCE) {
		*kind = cover_for_protection(op->kind);
		return true;
	}
	if (source_is_in_place(source, op->parent_mount) &&
	    !(source->rule && source->rule->freeze)) {
		*kind = COVER_READ_ONLY;
		return !(op_is_writable(op) && source_writes_host(source));
	}
	*kind = source->kind == SOURCE_TMPFS ? COVER_TMPFS : COVER_HIDE;
	return true;
}

static int compare_charges(const void *left, const void *right)
{
	return path_compare(((const struct charge *)left)->cover.target,
			    ((const struct charge *)right)->cover.target);
}

/* A mount in its own place can be lost too, so paths count from the outermost such tree. */
static const struct source *outermost(const struct plan *plan, const struct source *tree)
{
	for (;;) {
		const struct source *outer = plan_deciding(plan, tree->target)->parent_mount;

		if (!source_is_live(outer) || !source_is_in_place(tree, outer))
			return tree;
		tree = outer;
	}
}

static void add_charge(struct guard *guard, enum cover_kind kind, const char *target,
		       const struct source *parent_mount)
{
	const struct source *tree = outermost(guard->plan, parent_mount);
	struct cover cover = { kind, target, -1, path_below(target, tree->target) };

	VEC_PUSH(&guard->charges, (struct charge){ cover, tree, -1 });
}

struct guard *guard_new(const struct plan *plan)
{
	struct guard *guard = xcalloc(1, sizeof(*guard));

	guard->plan = plan;
	guard->notify = NOTIFY_NONE;
	VEC_EACH (op, &plan->ops) {
		enum cover_kind kind;

		if (cover_for(op, &kind))
			add_charge(guard, kind, op->target, op->parent_mount);
		VEC_EACH (anchor, &op->anchors)
			if (source_is_live(op->source))
				add_charge(guard, COVER_ANCHOR, *anchor, op->source);
	}
	if (guard->charges.count > 1)
		qsort(guard->charges.items, guard->charges.count, sizeof(struct charge),
		      compare_charges);
	return guard;
}

static int watch_all(struct guard *guard, enum error_code code, struct error *error)
{
	const struct sources *sources = guard->plan->sources;

	VEC_EACH (charge, &guard->charges)
		if (charge->cover.kind != COVER_ANCHOR &&
		    notify_add(&guard->notify, charge->tree->fd, charge->cover.path, code, error) <
			    0)
			return -1;
	VEC_EACH (watched, &sources->watched) {
		const struct source *writer = sources_writer(sources, watched->path);

		if (watched->block && writer &&
		    notify_add(&guard->notify, writer->fd, path_below(watched->path, writer->path),
			       code, error) < 0)
			return -1;
	}
	return 0;
}

/* Whether the directory at an anchor's place is a new one, which from now on counts as anchored. */
static bool anchor_moved(struct charge *charge)
{
	AUTO(fd) int before = charge->anchor;
	struct stat old;
	struct stat now;

	charge->anchor = fd_open(charge->tree->fd, charge->cover.path, O_PATH | O_DIRECTORY);
	if (charge->anchor < 0) {
		charge->anchor = fd_steal(&before);
		return false;
	}
	return before < 0 || fstat(before, &old) < 0 || fstat(charge->anchor, &now) < 0 ||
	       !fd_same_file(&old, &now);
}

static int restore(struct guard *guard, struct error *error)
{
	AUTO(covers) struct covers covers = { 0 };

	VEC_EACH (charge, &guard->charges) {
		int mounted = charge->cover.kind == COVER_ANCHOR
				      ? !anchor_moved(charge)
				      : verify_is_mounted(charge->cover.top, charge->cover.path);

		if (mounted < 0 && errno != ENOENT && errno != ENOTDIR) {
			error_errno(error, ERROR_PROTECTION_LOST,
				    "can't tell whether %s is still protected",
				    charge->cover.target);
			error_path(error, charge->cover.target);
			return error_hint(
				error, "a directory above it was closed, or replaced by a symlink");
		}
		if (mounted == 0)
			VEC_PUSH(&covers.list, charge->cover);
	}
	return covers_apply(&covers, guard->mount_namespace, ERROR_PROTECTION_LOST, error);
}

static void add_cover(struct covers *covers, enum cover_kind kind, int root, const char *target)
{
	VEC_PUSH(&covers->list, (struct cover){ kind, target, root, path_below(target, "/") });
}

/* What bwrap can't do: mount on a symlink, and keep root from changing the host's device nodes. */
static int complete(const struct guard *guard, int root, struct error *error)
{
	static const char *const nodes[] = { "/dev/null",   "/dev/zero",    "/dev/full",
					     "/dev/random", "/dev/urandom", "/dev/tty" };
	AUTO(covers) struct covers covers = { 0 };
	struct stat null;
	bool owns_nodes = stat("/dev/null", &null) == 0 && null.st_uid == getuid();

	VEC_EACH (op, &guard->plan->ops) {
		if (op->kind == OP_PIN_LINK)
			add_cover(&covers, COVER_LINK, root, op->target);
		else if (owns_nodes && op->kind == OP_SOURCE && op->source->mode == MOUNT_DEVICE)
			add_cover(&covers, COVER_SEAL, root, op->target);
	}
	for (size_t i = 0; owns_nodes && i < ARRAY_SIZE(nodes); i++)
		add_cover(&covers, COVER_SEAL, root, nodes[i]);
	return covers_apply(&covers, guard->mount_namespace, ERROR_SANDBOX_UNAVAILABLE, error);
}

static int top_of(struct guard *guard, const struct source *tree, int root)
{
	VEC_EACH (top, &guard->tops)
		if (top->tree == tree)
			return top->fd;

	int fd = fd_open(root, path_below(tree->target, "/"), O_PATH | O_DIRECTORY);

	return VEC_PUSH(&guard->tops, (struct top){ tree, fd })->fd;
}

int guard_attach(struct guard *guard, int root, int mount_namespace, struct error *error)
{
	guard->mount_namespace = mount_namespace;
	VEC_EACH (charge, &guard->charges) {
		charge->cover.top = top_of(guard, charge->tree, root);
		if (charge->cover.top < 0) {
			error_errno(error, ERROR_SOURCE_CHANGED, "can't find %s in the sandbox",
				    charge->tree->target);
			return error_hint(error, "find what else writes there, and run again");
		}
		if (charge->cover.kind == COVER_ANCHOR)
			anchor_moved(charge);
	}
	/* Watching comes first, so that nothing can change unseen after the check. */
	if (watch_all(guard, ERROR_SANDBOX_UNAVAILABLE, error) < 0 ||
	    complete(guard, root, error) < 0)
		return -1;
	return 0;
}

static struct loop_wait prepare(struct loop_source *source)
{
	return loop_readable(LOOP_OWNER(source, struct guard, source)->notify.fd);
}

static int dispatch(struct loop_source *source, short events, struct error *error)
{
	(void)events;
	return guard_check(LOOP_OWNER(source, struct guard, source), error);
}

void guard_join(struct guard *guard, struct loop *loop)
{
	guard->source = (struct loop_source){ prepare, dispatch };
	loop_add(loop, &guard->source);
}

int guard_check(struct guard *guard, struct error *error)
{
	if (!notify_take(&guard->notify))
		return 0;
	/* Restoring can't wait; a new directory is watched only later, hence the second look. */
	if (restore(guard, error) < 0 ||
	    created_paths_block(&guard->created, guard->plan->sources, error) < 0)
		return -1;
	if (watch_all(guard, ERROR_PROTECTION_LOST, error) < 0)
		return -1;
	return restore(guard, error);
}

int guard_finish(struct guard *guard, struct error *error)
{
	created_paths_notice(&guard->created, guard->plan->sources);
	return created_paths_block(&guard->created, guard->plan->sources, error);
}

const struct strings *guard_blocked(const struct guard *guard)
{
	return &guard->created.paths;
}

const struct strings *guard_notices(const struct guard *guard)
{
	return &guard->created.notices;
}

void guard_free(struct guard *guard)
{
	VEC_EACH (charge, &guard->charges)
		fd_cleanup(&charge->anchor);
	VEC_EACH (top, &guard->tops)
		fd_cleanup(&top->fd);
	free(guard->tops.items);
	free(guard->charges.items);
	notify_cleanup(&guard->notify);
	created_paths_cleanup(&guard->created);
	free(guard);
}

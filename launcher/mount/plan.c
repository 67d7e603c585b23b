#include "launcher/mount/plan.h"

#include <string.h>

#include "base/path.h"

/* Far more than the limit on mounts can be left of, yet few enough to sort out quickly. */
enum {
	MAX_CANDIDATES = 8 * POLICY_MAX_MOUNTS
};

bool op_is_writable(const struct mount_op *op)
{
	const struct source *source = op->source;

	if (op->protection)
		return false;
	if (source->kind == SOURCE_HOST)
		return source->mode != MOUNT_RO;
	return source->kind == SOURCE_TMPFS || source->kind == SOURCE_DEV;
}

bool op_is_directory(const struct mount_op *op)
{
	if (op->kind != OP_SOURCE)
		return S_ISDIR(op->protection->status.st_mode);
	return source_is_directory(op->source);
}

const struct mount_op *plan_deciding(const struct plan *plan, const char *path)
{
	for (size_t i = plan->ops.count; i-- > 0;)
		if (path_within(path, plan->ops.items[i].target))
			return &plan->ops.items[i];
	return NULL;
}

static int refuse_hidden(const struct source *source, const char *path,
			 const struct protection *hidden, struct error *error)
{
	AUTO(string) char *where = error_origin_text(hidden->from.origin);

	if (source->best_effort)
		return 0;
	error_set(error, ERROR_POLICY_CONFLICT, "can't mount %s: %s is hidden (%s, %s)", path,
		  hidden->path, hidden->reason, where);
	if (hidden->from.origin.file)
		error_hint(error, "cancel that with \"show\", or leave out the mount");
	error_hint(error, "no sandbox may reach it; mount a copy");
	error_path(error, path);
	return error_at(error, source->from.origin);
}

/*
 * The protection that holds for a source as a whole. A writable mount may open up a part of a
 * read-only tree, but only in its place: a second way to it stays read-only.
 */
static const struct protection *covering(const struct sources *sources, const struct source *source)
{
	const struct protection *found = NULL;
	bool is_writable = source->mode == MOUNT_RW || source->mode == MOUNT_OVERLAY;

	for (size_t i = 0; source->path && !source->in_state && i < sources->protections.count;
	     i++) {
		const struct protection *protection = &sources->protections.items[i];

		if (!path_within(source->path, protection->path))
			continue;
		if (protection->kind == PROTECT_HIDE)
			return protection;
		if (is_writable &&
		    (strcmp(source->path, protection->path) == 0 || source->best_effort ||
		     !source_is_in_place(source, sources_parent(sources, source->target))))
			found = protection;
	}
	return found;
}

static enum op_kind kind_for(const struct protection *protection)
{
	if (protection->kind == PROTECT_HIDE)
		return OP_HIDE;
	return S_ISLNK(protection->status.st_mode) ? OP_PIN_LINK : OP_READ_ONLY;
}

static void add_protections(struct plan *candidates, const struct source *source)
{
	VEC_EACH (protection, &candidates->sources->protections) {
		const char *below = path_below(protection->path, source->path);

		if (below && strcmp(below, ".") != 0 && candidates->ops.count <= MAX_CANDIDATES)
			VEC_PUSH(&candidates->ops,
				 (struct mount_op){ .kind = kind_for(protection),
						    .target = path_join(source->target, below),
						    .source = source,
						    .protection = protection });
	}
}

static int add_source(struct plan *candidates, const struct source *source, struct error *error)
{
	const struct protection *protection = covering(candidates->sources, source);

	if (protection && protection->kind == PROTECT_HIDE)
		return refuse_hidden(source, source->path, protection, error);
	VEC_PUSH(&candidates->ops, (struct mount_op){ .kind = OP_SOURCE,
						      .target = xstrdup(source->target),
						      .source = source,
						      .protection = protection });
	if (source->kind == SOURCE_HOST)
		add_protections(candidates, source);
	return 0;
}

/* On one target: a source, a hide, a read-only; and the user's own rule before a profile's. */
static int compare_ops(const void *left, const void *right)
{
	const struct mount_op *one = left;
	const struct mount_op *other = right;
	int order = path_compare(one->target, other->target);

	if (order == 0)
		order = (int)one->kind - (int)other->kind;
	if (order == 0)
		order = (int)other->protection->from.layer - (int)one->protection->from.layer;
	return order ? order : strcmp(one->protection->reason, other->protection->reason);
}

static int refuse_missing(const struct source *source, const struct mount_op *above,
			  struct error *error)
{
	if (source->best_effort)
		return 0;
	error_set(error, ERROR_TARGET_INVALID,
		  "mount target %s does not exist, and %s is read-only", source->target,
		  above->target);
	error_hint(error, "make it on the host first, or choose another target");
	error_path(error, source->target);
	return error_at(error, source->from.origin);
}

/* A read-only path wins against a writable mount on the same target. Returns 1 to replace it. */
static int break_tie(struct plan *plan, struct mount_op *op)
{
	struct mount_op *mount = &plan->ops.items[plan->ops.count - 1];

	if (op->kind != OP_READ_ONLY || mount->parent_mount != op->source || !op_is_writable(mount))
		return 0;
	if (mount->source->kind == SOURCE_HOST) {
		mount->protection = op->protection;
		return 0;
	}
	op->parent_mount = op->source;
	plan_remove(plan, plan->ops.count - 1);
	return 1;
}

/* Returns 1 if the step belongs in the plan, given all that comes before it. */
static int admit(struct plan *plan, struct mount_op *op, struct error *error)
{
	const struct mount_op *above = plan_deciding(plan, op->target);
	const struct source *source = op->source;

	op->parent_mount = above ? above->source : NULL;
	if (above && strcmp(above->target, op->target) == 0)
		return break_tie(plan, op);
	if (op->kind != OP_SOURCE)
		return above && above->source == source && above->kind != OP_HIDE &&
		       (op->kind == OP_HIDE || op_is_writable(above));
	if (above && above->kind == OP_HIDE)
		return refuse_hidden(source, source->target, above->protection, error);
	if (above && source->mountpoint_missing && !op_is_writable(above))
		return refuse_missing(source, above, error);
	return 1;
}

/* An overlay needs no anchors: it renames no directory of its lower layer. */
static bool is_writable_bind(const struct mount_op *op)
{
	const struct source *source = op->source;

	return op_is_writable(op) && source->kind == SOURCE_HOST &&
	       !(source->mode == MOUNT_OVERLAY && source_is_live(source));
}

/* A mount point can't be renamed, but a directory above it could, and the protection with it. */
static void add_anchors(struct plan *plan, const struct mount_op *op)
{
	const struct mount_op *deciding = plan_deciding(plan, op->target);

	if (!deciding || !is_writable_bind(deciding) ||
	    (op->source->replaces && op->source->mountpoint_missing))
		return;

	struct mount_op *above = &plan->ops.items[deciding - plan->ops.items];
	const char *slash = op->target + strlen(above->target);

	while ((slash = strchr(slash + 1, '/'))) {
		size_t length = (size_t)(slash - op->target);
		AUTO(string) char *directory = xstrndup(op->target, length);

		if (!strings_contain(&above->anchors, directory))
			strings_add(&above->anchors, directory);
	}
}

/* What every sandbox has does not count against the user. */
static bool counts(const struct mount_op *op)
{
	if (op->kind != OP_SOURCE)
		return op->protection->from.origin.file != NULL;
	return op->source->rule && !op->source->from.built_in;
}

static int check_size(const struct plan *plan, size_t candidates, struct error *error)
{
	size_t mounts = 0;

	if (plan->sources->overflowed)
		return -1;
	VEC_EACH (op, &plan->ops)
		mounts += op->anchors.count + counts(op);
	if (candidates <= MAX_CANDIDATES && mounts <= POLICY_MAX_MOUNTS)
		return 0;
	error_set(
		error, ERROR_LIMIT_EXCEEDED,
		"the sandbox would need more than %d mounts, counting protected paths and their parents",
		POLICY_MAX_MOUNTS);
	return error_hint(error,
			  "name whole directories; with many submodules, try \"git = read-only\"");
}

int plan_build(const struct sources *sources, struct plan **out, struct error *error)
{
	struct plan *plan = *out = xcalloc(1, sizeof(*plan));
	AUTO(plan) struct plan *candidates = xcalloc(1, sizeof(*candidates));
	int result = 0;

	plan->sources = candidates->sources = sources;
	VEC_EACH (source, &sources->mounts)
		result |= add_source(candidates, *source, error);
	if (candidates->ops.count > 1)
		qsort(candidates->ops.items, candidates->ops.count, sizeof(struct mount_op),
		      compare_ops);
	VEC_EACH (op, &candidates->ops) {
		int admitted = admit(plan, op, error);

		if (admitted > 0) {
			add_anchors(plan, op);
			VEC_PUSH(&plan->ops, *op);
			op->target = NULL;
		}
		result |= admitted < 0 ? -1 : 0;
	}
	return result | check_size(plan, candidates->ops.count, error);
}

void plan_remove(struct plan *plan, size_t index)
{
	struct mount_op *op = &plan->ops.items[index];

	free(op->target);
	strings_cleanup(&op->anchors);
	memmove(op, op + 1, (--plan->ops.count - index) * sizeof(*op));
}

void plan_free(struct plan *plan)
{
	while (plan->ops.count > 0)
		plan_remove(plan, plan->ops.count - 1);
	free(plan->ops.items);
	free(plan);
}

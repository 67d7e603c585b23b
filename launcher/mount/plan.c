#include "launcher/mount/plan.h"

#include <string.h>

#include "base/path.h"
#include "launcher/mount/candidates.h"
#include "launcher/mount/refusal.h"

/* bwrap reads the whole mount table after each bind, so its time grows with their square. */
enum {
	MAX_BWRAP_MOUNTS = 64
};

/* It is the last one that sorts before the path, or one of that one's parents. */
const struct mount_op *plan_deciding(const struct plan *plan, const char *path)
{
	size_t low = 0, high = plan->ops.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (path_compare(plan->ops.items[middle].target, path) <= 0)
			low = middle + 1;
		else
			high = middle;
	}

	const struct mount_op *op = low ? &plan->ops.items[low - 1] : NULL;

	while (op && !path_within(path, op->target))
		op = op->parent;
	return op;
}

static void drop_last(struct plan *plan)
{
	struct mount_op *op = &plan->ops.items[--plan->ops.count];

	free(op->target);
	strings_cleanup(&op->anchors);
}

/* A read-only path wins against a writable mount on the same target. Returns 1 to replace it. */
static int break_tie(struct plan *plan, struct mount_op *op)
{
	struct mount_op *mount = &plan->ops.items[plan->ops.count - 1];

	if (op->kind != OP_BIND_READ_ONLY || op_parent_source(mount) != op->source ||
	    !op_is_writable(mount))
		return 0;
	if (mount->source->kind == SOURCE_HOST) {
		mount->kind = OP_BIND_READ_ONLY;
		mount->protection = op->protection;
		return 0;
	}
	op->parent = mount->parent;
	drop_last(plan);
	return 1;
}

/* Returns 1 if the operation belongs in the plan, given all that comes before it. */
static int admit(struct plan *plan, struct mount_op *op, struct error *error)
{
	const struct mount_op *above = op->parent = plan_deciding(plan, op->target);
	const struct source *source = op->source;

	if (above && strcmp(above->target, op->target) == 0)
		return break_tie(plan, op);
	if (op->protects)
		return above && above->source == source && !op_hides(above) &&
		       (op_hides(op) || op_is_writable(above) || above->kind == OP_DRAFT_READ_ONLY);
	if (above && op_hides(above))
		return refusal_hidden(plan->sources, source, source->target, above->protection,
				      error);
	if (above && source->mountpoint_missing && !op_is_writable(above) && !op_is_image(above) &&
	    above->kind != OP_DRAFT_READ_ONLY)
		return refusal_missing(source, above, error);
	return 1;
}

static bool is_named(const struct source *source)
{
	const struct mount_rule *rule = source->rule;

	if (source->kind != SOURCE_HOST || !rule)
		return source->in_state;
	/* Any other mirror may yet become a link or a copy. */
	if (rule->mode == MOUNT_MIRROR &&
	    (source->crossed.count > 0 || !source_is_directory(source)))
		return false;
	return !(source->from.built_in && rule->optional);
}

static bool holds_named(const struct sources *sources, const char *directory)
{
	VEC_EACH (source, &sources->mounts)
		if (is_named(*source) && path_within((*source)->target, directory))
			return true;
	return false;
}

/*
 * bwrap gets what the policy names, and a tmpfs that holds some of it. What lies in a tree of the
 * host is attached all the same: the tree's flags are set on every mount below it first, and old
 * versions follow links in a target.
 */
static bool is_attached(const struct plan *plan, const struct mount_op *op, size_t of_bwrap)
{
	const struct mount_op *parent = op->parent;

	if (op->kind == OP_PROC)
		return false;
	if (op_is_image(op))
		return true;
	if (parent && (parent->attached || parent->kind != OP_TMPFS))
		return true;
	if (op->kind == OP_TMPFS)
		return plan->tmp_size != LIMIT_NONE || !holds_named(plan->sources, op->target);
	if (op->kind == OP_BIND || op->kind == OP_BIND_READ_ONLY || op->kind == OP_DEVICE)
		return !is_named(op->source) || of_bwrap >= MAX_BWRAP_MOUNTS;
	return true;
}

/*
 * A mount point can't be renamed, but a directory above it could, and the protection with it. An
 * overlay needs no anchors: it renames no directory of its lower layer.
 */
static void add_anchors(struct plan *plan, const struct mount_op *op)
{
	const struct source *source = op->source;

	if (!op->parent || op->parent->kind != OP_BIND ||
	    (op_is_image(op->parent) && !op->protects))
		return;
	/* In a frozen copy, the directories above a missing target are made after the anchors. */
	if (!op->protects && source->mountpoint_missing && source->replaces &&
	    !(source->conceals && source_writes_host(op->parent->source)))
		return;

	struct strings *anchors = &plan->ops.items[op->parent - plan->ops.items].anchors;
	const char *slash = op->target + strlen(op->parent->target);

	while ((slash = strchr(slash + 1, '/'))) {
		AUTO(string) char *directory = xstrndup(op->target, (size_t)(slash - op->target));

		if (anchors->count == 0 ||
		    !path_within(anchors->items[anchors->count - 1], directory))
			strings_take(anchors, STEAL(directory));
	}
}

/* What every sandbox has does not count against the user. */
static bool counts(const struct mount_op *op)
{
	if (op->protects)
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
	if (candidates <= CANDIDATES_MAX && mounts <= SOURCES_MAX_MOUNTS)
		return 0;
	error_set(
		error, ERROR_LIMIT_EXCEEDED,
		"the sandbox would need more than %d mounts, counting protected paths and their parents",
		SOURCES_MAX_MOUNTS);
	return error_hint(error, "name the directories that hold them, or use a smaller workspace");
}

/* Targets come in order, so `*next` only moves on. */
static bool is_omitted(const struct strings *omitted, size_t *next, const char *target)
{
	for (; omitted && *next < omitted->count; ++*next) {
		if (path_within(target, omitted->items[*next]))
			return true;
		if (path_compare(target, omitted->items[*next]) < 0)
			break;
	}
	return false;
}

int plan_build(const struct sources *sources, struct plan_options options, struct plan **out,
	       struct error *error)
{
	struct plan *plan = *out = xcalloc(1, sizeof(*plan));
	AUTO(candidates) struct candidates candidates = { 0 };
	size_t next_omitted = 0, of_bwrap = 0;
	int result = candidates_list(&candidates, sources, error);

	plan->sources = sources;
	plan->tmp_size = options.tmp_size;
	/* Operations point at their parents, so the array must never move. */
	plan->ops.capacity = candidates.ops.count + 1;
	plan->ops.items = xcalloc(plan->ops.capacity, sizeof(struct mount_op));
	VEC_EACH (op, &candidates.ops) {
		int admitted = is_omitted(options.omitted, &next_omitted, op->target)
				       ? 0
				       : admit(plan, op, error);

		if (admitted > 0) {
			op->attached = is_attached(plan, op, of_bwrap);
			of_bwrap += !op->attached;
			add_anchors(plan, op);
			plan->ops.items[plan->ops.count++] = *op;
			op->target = NULL;
		}
		result |= admitted < 0 ? -1 : 0;
	}
	return result | check_size(plan, candidates.ops.count, error);
}

void plan_free(struct plan *plan)
{
	while (plan->ops.count > 0)
		drop_last(plan);
	free(plan->ops.items);
	free(plan);
}

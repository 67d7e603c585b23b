#include "launcher/mount/plan.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/protect.h"

/* Far more than the limit on mounts can be left of, yet few enough to sort out quickly. */
enum {
	MAX_CANDIDATES = 8 * SOURCES_MAX_MOUNTS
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

/* Only a pattern's hide can be cancelled, so any other on the same path decides the hint. */
static void hint_at_hidden(const struct sources *sources, const char *path, struct error *error)
{
	AUTO(strings) struct strings flags = { 0 };

	VEC_EACH (hidden, &sources->protections) {
		if (hidden->kind != PROTECT_HIDE || !path_within(path, hidden->path))
			continue;
		if (!text_starts_with(hidden->reason, "hide = ")) {
			error_hint(error, "no sandbox may reach it; mount a copy");
			return;
		}

		AUTO(string)
		char *flag = protect_spell(sources, "show", hidden->path, (struct origin){ 0 });

		if (!strings_contain(&flags, flag))
			strings_add(&flags, flag);
	}

	AUTO(string) char *all = strings_join(&flags, " ");

	error_hint(error,
		   "leave it out; or, if that is no secret, cancel the rule with \"show\": add %s",
		   all);
}

static int refuse_hidden(const struct sources *sources, const struct source *source,
			 const char *path, const struct protection *hidden, struct error *error)
{
	AUTO(string) char *where = error_origin_text(hidden->from.origin);

	if (source->best_effort)
		return 0;
	error_set(error, ERROR_POLICY_CONFLICT, "can't mount %s: %s is hidden (%s, %s)", path,
		  hidden->path, hidden->reason, where);
	hint_at_hidden(sources, hidden->path, error);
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
		if (protection->is_of_image || source == sources->image.tree) {
			found = source_writes_host(source) ? protection : found;
			continue;
		}
		if (is_writable &&
		    (strcmp(source->path, protection->path) == 0 || source->best_effort ||
		     !source_is_in_place(source, sources_parent(sources, source->target))))
			found = protection;
	}
	return found;
}

static enum op_kind kind_for_protection(const struct protection *protection)
{
	mode_t type = protection->status.st_mode;

	if (protection->kind == PROTECT_HIDE)
		return S_ISDIR(type) ? OP_HIDE_DIRECTORY : OP_HIDE_FILE;
	return S_ISLNK(type) ? OP_REBIND : OP_BIND_READ_ONLY;
}

static enum op_kind kind_for_source(const struct sources *sources, const struct source *source)
{
	static const enum op_kind by_kind[] = { [SOURCE_TMPFS] = OP_TMPFS,
						[SOURCE_LINK] = OP_LINK,
						[SOURCE_PROC] = OP_PROC,
						[SOURCE_DEV] = OP_DEV,
						[SOURCE_DIRECTORY] = OP_DIRECTORY };
	static const enum op_kind by_use[] = { [DRAFT_NONE] = OP_OVERLAY,
					       [DRAFT_CHANGE] = OP_DRAFT,
					       [DRAFT_VIEW_VANISHING] = OP_OVERLAY,
					       [DRAFT_VIEW_READ_ONLY] = OP_DRAFT_READ_ONLY };
	const struct source *image = sources->image.tree;

	if (source->kind == SOURCE_COPY && source->link)
		return OP_LINK_MOUNT;
	if (source->kind == SOURCE_COPY)
		return source->replaces ||
				       (image && sources_parent(sources, source->target) == image)
			       ? OP_FILE_MOUNT
			       : OP_FILE;
	if (source == image && source->mode != MOUNT_RW)
		return source->mode == MOUNT_OVERLAY ? OP_IMAGE : OP_IMAGE_READ_ONLY;
	if (source->kind != SOURCE_HOST)
		return by_kind[source->kind];
	if (source->mode == MOUNT_DEVICE)
		return OP_DEVICE;
	/* The copy of `freeze = yes` is private already. */
	if (source->mode == MOUNT_OVERLAY && (source_is_live(source) || source_needs_thaw(source)))
		return by_use[source->draft.use];
	return source->mode == MOUNT_RW || source->mode == MOUNT_OVERLAY ? OP_BIND
									 : OP_BIND_READ_ONLY;
}

/* Where a replaced file is missing, a tree has something to hide only if it has the mount point. */
static bool is_there(const struct sources *sources, const struct protection *protection,
		     const struct source *tree)
{
	return !protection->is_missing ||
	       (source_is_live(tree) &&
		source_writes_host(sources_parent(sources, protection->stand_in->target)));
}

static void add_protections(struct plan *candidates, const struct source *source)
{
	VEC_EACH (protection, &candidates->sources->protections) {
		const char *below = path_below(protection->path, source->path);

		if (below && strcmp(below, ".") != 0 && candidates->ops.count <= MAX_CANDIDATES &&
		    is_there(candidates->sources, protection, source))
			VEC_PUSH(&candidates->ops,
				 (struct mount_op){ .kind = kind_for_protection(protection),
						    .target = path_join(source->target, below),
						    .source = source,
						    .protection = protection,
						    .protects = true });
	}
}

static int refuse_read_only_image(const struct source *image, const struct protection *protection,
				  struct error *error)
{
	error_set(error, ERROR_POLICY_CONFLICT, "can't write the image: %s is read-only (%s)",
		  protection->path, protection->reason);
	error_hint(error, "leave out that rule, or \"mode = rw\"");
	error_path(error, image->path);
	return error_at(error, protection->from.origin);
}

static bool holds_other(const struct sources *sources, const struct source *directory)
{
	VEC_EACH (source, &sources->mounts)
		if (*source != directory && path_within((*source)->target, directory->target))
			return true;
	return false;
}

static int add_source(struct plan *candidates, const struct source *source, struct error *error)
{
	const struct protection *protection = covering(candidates->sources, source);

	if (protection && protection->kind == PROTECT_HIDE)
		return refuse_hidden(candidates->sources, source, source->path, protection, error);
	if (protection && source == candidates->sources->image.tree)
		return refuse_read_only_image(source, protection, error);
	if (source->kind == SOURCE_DIRECTORY && !holds_other(candidates->sources, source))
		return 0;
	VEC_PUSH(&candidates->ops,
		 (struct mount_op){ .kind = protection && source->kind == SOURCE_HOST
						    ? OP_BIND_READ_ONLY
						    : kind_for_source(candidates->sources, source),
				    .target = xstrdup(source->target),
				    .source = source,
				    .protection = protection });
	if (source->kind == SOURCE_HOST)
		add_protections(candidates, source);
	return 0;
}

static int rank(const struct mount_op *op)
{
	if (!op->protects)
		return 0;
	return op_hides(op) ? 1 : 2;
}

/* On one target: a source, a hide, a read-only; and the user's own rule before a profile's. */
static int compare_ops(const void *left, const void *right)
{
	const struct mount_op *one = left;
	const struct mount_op *other = right;
	int order = path_compare(one->target, other->target);

	if (order == 0)
		order = rank(one) - rank(other);
	if (order == 0)
		order = (int)other->protection->from.layer - (int)one->protection->from.layer;
	return order ? order : strcmp(one->protection->reason, other->protection->reason);
}

static int refuse_missing(const struct source *source, const struct mount_op *above,
			  struct error *error)
{
	if (source->best_effort)
		return 0;

	AUTO(string) char *on_host = source_host_path(above->source, source->target);
	AUTO(string) char *parent = path_parent(on_host);
	AUTO(string) char *word = text_quote(on_host);
	AUTO(string) char *parent_word = text_quote(parent);

	error_set(error, ERROR_TARGET_INVALID,
		  "mount target %s does not exist, and %s is read-only", source->target,
		  above->target);
	if (source_is_directory(source))
		error_hint(error,
			   "choose another target, or make it on the host first: mkdir -p %s",
			   word);
	error_hint(error,
		   "choose another target, or make it on the host first: mkdir -p %s && touch %s",
		   parent_word, word);
	error_path(error, source->target);
	return error_at(error, source->from.origin);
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
		return refuse_hidden(plan->sources, source, source->target, above->protection,
				     error);
	if (above && source->mountpoint_missing && !op_is_writable(above) && !op_is_image(above) &&
	    above->kind != OP_DRAFT_READ_ONLY)
		return refuse_missing(source, above, error);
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
static bool is_attached(const struct plan *plan, const struct mount_op *op)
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
		return !is_named(op->source);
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
	if (candidates <= MAX_CANDIDATES && mounts <= SOURCES_MAX_MOUNTS)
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
	AUTO(plan) struct plan *candidates = xcalloc(1, sizeof(*candidates));
	size_t next_omitted = 0;
	int result = 0;

	plan->sources = candidates->sources = sources;
	plan->tmp_size = options.tmp_size;
	VEC_EACH (source, &sources->mounts)
		result |= add_source(candidates, *source, error);
	if (candidates->ops.count > 1)
		qsort(candidates->ops.items, candidates->ops.count, sizeof(struct mount_op),
		      compare_ops);
	/* Operations point at their parents, so the array must never move. */
	plan->ops.capacity = candidates->ops.count + 1;
	plan->ops.items = xcalloc(plan->ops.capacity, sizeof(struct mount_op));
	VEC_EACH (op, &candidates->ops) {
		int admitted = is_omitted(options.omitted, &next_omitted, op->target)
				       ? 0
				       : admit(plan, op, error);

		if (admitted > 0) {
			op->attached = is_attached(plan, op);
			add_anchors(plan, op);
			plan->ops.items[plan->ops.count++] = *op;
			op->target = NULL;
		}
		result |= admitted < 0 ? -1 : 0;
	}
	return result | check_size(plan, candidates->ops.count, error);
}

void plan_free(struct plan *plan)
{
	while (plan->ops.count > 0)
		drop_last(plan);
	free(plan->ops.items);
	free(plan);
}

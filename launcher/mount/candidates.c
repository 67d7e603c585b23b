#include "launcher/mount/candidates.h"

#include <string.h>

#include "base/path.h"
#include "launcher/mount/refusal.h"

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

static void add_protections(struct candidates *candidates, const struct source *source)
{
	VEC_EACH (protection, &candidates->sources->protections) {
		const char *below = path_below(protection->path, source->path);

		if (below && strcmp(below, ".") != 0 && candidates->ops.count <= CANDIDATES_MAX &&
		    is_there(candidates->sources, protection, source))
			VEC_PUSH(&candidates->ops,
				 (struct mount_op){ .kind = kind_for_protection(protection),
						    .target = path_join(source->target, below),
						    .source = source,
						    .protection = protection,
						    .protects = true });
	}
}

static bool holds_other(const struct sources *sources, const struct source *directory)
{
	VEC_EACH (source, &sources->mounts)
		if (*source != directory && path_within((*source)->target, directory->target))
			return true;
	return false;
}

static int add_source(struct candidates *candidates, const struct source *source,
		      struct error *error)
{
	const struct protection *protection = covering(candidates->sources, source);

	if (protection && protection->kind == PROTECT_HIDE)
		return refusal_hidden(candidates->sources, source, source->path, protection, error);
	if (protection && source == candidates->sources->image.tree)
		return refusal_read_only_image(source, protection, error);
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

int candidates_list(struct candidates *candidates, const struct sources *sources,
		    struct error *error)
{
	int result = 0;

	candidates->sources = sources;
	VEC_EACH (source, &sources->mounts)
		result |= add_source(candidates, *source, error);
	if (candidates->ops.count > 1)
		qsort(candidates->ops.items, candidates->ops.count, sizeof(struct mount_op),
		      compare_ops);
	return result;
}

void candidates_cleanup(struct candidates *candidates)
{
	VEC_EACH (op, &candidates->ops)
		free(op->target);
	free(candidates->ops.items);
}

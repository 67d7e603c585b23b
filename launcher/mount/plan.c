#include "launcher/mount/plan.h"

#include <string.h>

#include "base/path.h"

/* Far more than the limit on mounts can be left of, yet few enough to sort out quickly. */
enum {
	MOST_CANDIDATES = 8 * POLICY_MAX_MOUNTS
};

bool step_is_writable(const struct step *step)
{
	const struct source *source = step->source;

	if (step->protection)
		return false;
	if (source->kind == SOURCE_HOST)
		return source->mode != MOUNT_RO;
	return source->kind == SOURCE_TMPFS || source->kind == SOURCE_DEV;
}

bool step_is_directory(const struct step *step)
{
	if (step->kind != STEP_SOURCE)
		return S_ISDIR(step->protection->status.st_mode);
	return source_is_directory(step->source);
}

const struct step *plan_deciding(const struct plan *plan, const char *path)
{
	for (size_t i = plan->steps.count; i-- > 0;)
		if (path_within(path, plan->steps.items[i].target))
			return &plan->steps.items[i];
	return NULL;
}

static int refuse_hidden(const struct source *source, const char *path,
			 const struct protection *hidden, struct error *error)
{
	AUTO(string) char *where = error_origin_text(hidden->from.origin);

	if (source->dispensable)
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
		    (strcmp(source->path, protection->path) == 0 || source->dispensable ||
		     !source_is_in_place(source, sources_holder(sources, source->target))))
			found = protection;
	}
	return found;
}

static enum step_kind kind_for(const struct protection *protection)
{
	if (protection->kind == PROTECT_HIDE)
		return STEP_HIDE;
	return S_ISLNK(protection->status.st_mode) ? STEP_PIN_LINK : STEP_READ_ONLY;
}

static void add_protections(struct plan *candidates, const struct source *source)
{
	VEC_EACH (protection, &candidates->sources->protections) {
		const char *below = path_below(protection->path, source->path);

		if (below && strcmp(below, ".") != 0 && candidates->steps.count <= MOST_CANDIDATES)
			VEC_PUSH(&candidates->steps,
				 (struct step){ .kind = kind_for(protection),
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
	VEC_PUSH(&candidates->steps, (struct step){ .kind = STEP_SOURCE,
						    .target = xstrdup(source->target),
						    .source = source,
						    .protection = protection });
	if (source->kind == SOURCE_HOST)
		add_protections(candidates, source);
	return 0;
}

/* On one target: a source, a hide, a read-only; and the user's own rule before a profile's. */
static int compare_steps(const void *left, const void *right)
{
	const struct step *one = left;
	const struct step *other = right;
	int order = path_compare(one->target, other->target);

	if (order == 0)
		order = (int)one->kind - (int)other->kind;
	if (order == 0)
		order = (int)other->protection->from.layer - (int)one->protection->from.layer;
	return order ? order : strcmp(one->protection->reason, other->protection->reason);
}

static int refuse_missing(const struct source *source, const struct step *above,
			  struct error *error)
{
	if (source->dispensable)
		return 0;
	error_set(error, ERROR_TARGET_INVALID,
		  "mount target %s does not exist, and %s is read-only", source->target,
		  above->target);
	error_hint(error, "make it on the host first, or choose another target");
	error_path(error, source->target);
	return error_at(error, source->from.origin);
}

/* A read-only path wins against a writable mount on the same target. Returns 1 to replace it. */
static int break_tie(struct plan *plan, struct step *step)
{
	struct step *mount = &plan->steps.items[plan->steps.count - 1];

	if (step->kind != STEP_READ_ONLY || mount->holder != step->source ||
	    !step_is_writable(mount))
		return 0;
	if (mount->source->kind == SOURCE_HOST) {
		mount->protection = step->protection;
		return 0;
	}
	step->holder = step->source;
	plan_remove(plan, plan->steps.count - 1);
	return 1;
}

/* Returns 1 if the step belongs in the plan, given all that comes before it. */
static int admit(struct plan *plan, struct step *step, struct error *error)
{
	const struct step *above = plan_deciding(plan, step->target);
	const struct source *source = step->source;

	step->holder = above ? above->source : NULL;
	if (above && strcmp(above->target, step->target) == 0)
		return break_tie(plan, step);
	if (step->kind != STEP_SOURCE)
		return above && above->source == source && above->kind != STEP_HIDE &&
		       (step->kind == STEP_HIDE || step_is_writable(above));
	if (above && above->kind == STEP_HIDE)
		return refuse_hidden(source, source->target, above->protection, error);
	if (above && source->point_missing && !step_is_writable(above))
		return refuse_missing(source, above, error);
	return 1;
}

/* An overlay needs no anchors: it renames no directory of its lower layer. */
static bool is_writable_bind(const struct step *step)
{
	const struct source *source = step->source;

	return step_is_writable(step) && source->kind == SOURCE_HOST &&
	       !(source->mode == MOUNT_OVERLAY && source_is_live(source));
}

/* A mount point can't be renamed, but a directory above it could, and the protection with it. */
static void add_anchors(struct plan *plan, const struct step *step)
{
	const struct step *deciding = plan_deciding(plan, step->target);

	if (!deciding || !is_writable_bind(deciding) ||
	    (step->source->replaces && step->source->point_missing))
		return;

	struct step *above = &plan->steps.items[deciding - plan->steps.items];
	const char *slash = step->target + strlen(above->target);

	while ((slash = strchr(slash + 1, '/'))) {
		size_t length = (size_t)(slash - step->target);
		AUTO(string) char *directory = xstrndup(step->target, length);

		if (!strings_contain(&above->anchors, directory))
			strings_add(&above->anchors, directory);
	}
}

/* What every sandbox has does not count against the user. */
static bool counts(const struct step *step)
{
	if (step->kind != STEP_SOURCE)
		return step->protection->from.origin.file != NULL;
	return step->source->rule && !step->source->from.built_in;
}

static int check_size(const struct plan *plan, size_t candidates, struct error *error)
{
	size_t mounts = 0;

	if (plan->sources->overflowed)
		return -1;
	VEC_EACH (step, &plan->steps)
		mounts += step->anchors.count + counts(step);
	if (candidates <= MOST_CANDIDATES && mounts <= POLICY_MAX_MOUNTS)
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
	if (candidates->steps.count > 1)
		qsort(candidates->steps.items, candidates->steps.count, sizeof(struct step),
		      compare_steps);
	VEC_EACH (step, &candidates->steps) {
		int admitted = admit(plan, step, error);

		if (admitted > 0) {
			add_anchors(plan, step);
			VEC_PUSH(&plan->steps, *step);
			step->target = NULL;
		}
		result |= admitted < 0 ? -1 : 0;
	}
	return result | check_size(plan, candidates->steps.count, error);
}

void plan_remove(struct plan *plan, size_t index)
{
	struct step *step = &plan->steps.items[index];

	free(step->target);
	strings_cleanup(&step->anchors);
	memmove(step, step + 1, (--plan->steps.count - index) * sizeof(*step));
}

void plan_free(struct plan *plan)
{
	while (plan->steps.count > 0)
		plan_remove(plan, plan->steps.count - 1);
	free(plan->steps.items);
	free(plan);
}

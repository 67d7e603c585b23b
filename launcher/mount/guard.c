/*
 * When the host replaces a file by rename, as editors and "git config" do, the kernel drops every
 * mount on the old one, and the sandbox sees the new one bare.
 */
#include "launcher/mount/guard.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/appeared.h"
#include "launcher/mount/cover.h"
#include "launcher/mount/notify.h"
#include "launcher/mount/verify.h"

/* A target that lies in a live tree of the host, and what to put there if its mount goes. */
struct charge {
	struct cover cover;
	const struct source *holder;
	int anchor; /* the directory that was anchored; held, so that its number isn't reused */
};

struct guard {
	const struct plan *plan;
	int root;
	int mount_namespace;
	struct notify notify;
	VEC(struct charge) charges; /* a directory before all that is below it */
	struct appeared appeared;
};

/* Returns false for a step whose loss would expose nothing. */
static bool cover_for(const struct step *step, enum cover_kind *kind)
{
	const struct source *source = step->source;

	if (!source_is_live(step->holder) || (step->kind == STEP_SOURCE && source->point_missing))
		return false;
	if (step->kind != STEP_SOURCE) {
		*kind = step->kind == STEP_HIDE        ? COVER_HIDE
			: step->kind == STEP_READ_ONLY ? COVER_READ_ONLY
						       : COVER_LINK;
		return true;
	}

	AUTO(string)
	char *beneath =
		path_join(step->holder->path, path_below(step->target, step->holder->target));

	if (source->path && strcmp(source->path, beneath) == 0 &&
	    !(source->rule && source->rule->freeze)) {
		*kind = COVER_READ_ONLY;
		return !(step_is_writable(step) && source_writes_host(source));
	}
	*kind = source->kind == SOURCE_TMPFS ? COVER_TMPFS : COVER_HIDE;
	return true;
}

static int compare_charges(const void *left, const void *right)
{
	return path_compare(((const struct charge *)left)->cover.target,
			    ((const struct charge *)right)->cover.target);
}

struct guard *guard_new(const struct plan *plan)
{
	struct guard *guard = xcalloc(1, sizeof(*guard));

	guard->plan = plan;
	guard->notify = NOTIFY_NONE;
	VEC_EACH (step, &plan->steps) {
		enum cover_kind kind;

		if (cover_for(step, &kind))
			VEC_PUSH(&guard->charges,
				 (struct charge){ { kind, step->target }, step->holder, -1 });
		VEC_EACH (anchor, &step->anchors)
			VEC_PUSH(&guard->charges,
				 (struct charge){ { COVER_ANCHOR, *anchor }, step->source, -1 });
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
		    notify_add(&guard->notify, charge->holder->fd,
			       path_below(charge->cover.target, charge->holder->target), code,
			       error) < 0)
			return -1;
	VEC_EACH (absentee, &sources->absentees) {
		const struct source *writer = sources_writer(sources, absentee->path);

		if (absentee->block && writer &&
		    notify_add(&guard->notify, writer->fd, path_below(absentee->path, writer->path),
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

	charge->anchor = fd_open(charge->holder->fd,
				 path_below(charge->cover.target, charge->holder->target),
				 O_PATH | O_DIRECTORY);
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
				      : verify_is_mounted(guard->root, charge->cover.target);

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

/* What bwrap can't do: mount on a symlink, and keep root from changing the host's device nodes. */
static int complete(const struct guard *guard, struct error *error)
{
	static const char *const nodes[] = { "/dev/null",   "/dev/zero",    "/dev/full",
					     "/dev/random", "/dev/urandom", "/dev/tty" };
	AUTO(covers) struct covers covers = { 0 };
	struct stat null;
	bool owns_nodes = stat("/dev/null", &null) == 0 && null.st_uid == getuid();

	VEC_EACH (step, &guard->plan->steps) {
		if (step->kind == STEP_PIN_LINK)
			VEC_PUSH(&covers.list, (struct cover){ COVER_LINK, step->target });
		else if (owns_nodes && step->kind == STEP_SOURCE &&
			 step->source->mode == MOUNT_DEVICE)
			VEC_PUSH(&covers.list, (struct cover){ COVER_SEAL, step->target });
	}
	for (size_t i = 0; owns_nodes && i < ARRAY_SIZE(nodes); i++)
		VEC_PUSH(&covers.list, (struct cover){ COVER_SEAL, nodes[i] });
	return covers_apply(&covers, guard->mount_namespace, ERROR_SANDBOX_UNAVAILABLE, error);
}

int guard_attach(struct guard *guard, int root, int mount_namespace, struct error *error)
{
	guard->root = root;
	guard->mount_namespace = mount_namespace;
	VEC_EACH (charge, &guard->charges)
		if (charge->cover.kind == COVER_ANCHOR)
			anchor_moved(charge);
	/* Watching comes first, so that nothing can change unseen after the check. */
	if (watch_all(guard, ERROR_SANDBOX_UNAVAILABLE, error) < 0 || complete(guard, error) < 0)
		return -1;
	return verify_mounts(guard->plan, root, error);
}

int guard_fd(const struct guard *guard)
{
	return guard->notify.fd;
}

int guard_check(struct guard *guard, struct error *error)
{
	if (!notify_take(&guard->notify))
		return 0;
	/* Restoring can't wait; but a new directory is watched only later, hence the second look.
	 */
	if (restore(guard, error) < 0 ||
	    appeared_block(&guard->appeared, guard->plan->sources, error) < 0)
		return -1;
	if (watch_all(guard, ERROR_PROTECTION_LOST, error) < 0)
		return -1;
	return restore(guard, error);
}

int guard_finish(struct guard *guard, struct error *error)
{
	appeared_notice(&guard->appeared, guard->plan->sources);
	return appeared_block(&guard->appeared, guard->plan->sources, error);
}

const struct strings *guard_blocked(const struct guard *guard)
{
	return &guard->appeared.paths;
}

const struct strings *guard_notices(const struct guard *guard)
{
	return &guard->appeared.notices;
}

void guard_free(struct guard *guard)
{
	VEC_EACH (charge, &guard->charges)
		fd_cleanup(&charge->anchor);
	free(guard->charges.items);
	notify_cleanup(&guard->notify);
	appeared_cleanup(&guard->appeared);
	free(guard);
}

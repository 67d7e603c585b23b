#include "launcher/mount/writable.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/mount/protect.h"
#include "launcher/mount/resolve.h"
#include "launcher/mount/rule.h"

/* A built-in profile never undoes what the user wrote, in whichever order they come. */
bool writable_outranks(struct provenance writable, struct provenance read_only)
{
	return writable.layer >= read_only.layer && (!writable.built_in || read_only.built_in);
}

static int pass_over(struct sources *sources, const char *path, const struct rule *rule,
		     const char *cause)
{
	if (!rule->from.built_in)
		strings_take(&sources->warnings,
			     xasprintf("\"writable = %s\" does not open up %s: %s", rule->text,
				       path, cause));
	return 0;
}

/* Returns whether the path is read-only now, and the rule may change that. */
static bool is_liftable(struct sources *sources, const char *path, const struct rule *rule,
			size_t first_liftable)
{
	bool is_covered = false;

	for (size_t i = 0; i < sources->protections.count; i++) {
		const struct protection *protection = &sources->protections.items[i];
		bool is_fixed = i < first_liftable || protection->kind == PROTECT_HIDE;

		if (!path_within(path, protection->path))
			continue;
		if (!writable_outranks(rule->from, protection->from))
			return false;
		if (is_fixed || strcmp(path, protection->path) == 0) {
			AUTO(string) char *cause = xasprintf("\"%s\" holds", protection->reason);

			return pass_over(sources, path, rule, cause);
		}
		is_covered = true;
	}
	return is_covered;
}

/* Returns 1 if the resolved path can be mounted, or made. `cause` is its errno, or 0. */
static int check_path(const struct sources *sources, const struct resolved *resolved, int cause,
		      const struct rule *rule, struct error *error)
{
	mode_t type = resolved->status.st_mode;

	if (resolved->links.count == 0 &&
	    (cause == ENOENT || (!cause && (S_ISDIR(type) || S_ISREG(type)))))
		return 1;
	if (rule->from.built_in)
		return 0;
	errno = cause;
	if (resolved->links.count > 0) {
		AUTO(string)
		char *mend = protect_spell(sources, "writable", resolved->path, rule->from.origin);

		error_set(error, ERROR_SOURCE_SYMLINK, "writable path goes through a symlink: %s",
			  resolved->links.items[0]);
		if (path_within(resolved->path, sources->workspace->path))
			error_hint(
				error,
				"an earlier run could have planted it; if you trust it, write %s",
				mend);
		error_hint(error, "it leaves the workspace; [mounts] takes paths elsewhere");
	} else if (cause) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't open %s", resolved->path);
		resolve_hint(error);
	} else {
		error_set(error, ERROR_SOURCE_TYPE, "writable path is %s: %s", rule_type_name(type),
			  resolved->path);
		error_hint(error, "name a directory or a regular file");
	}
	error_path(error, resolved->path);
	return error_at(error, rule->from.origin);
}

/* What can't be made must not stop a launch that only a profile asked it of. */
static bool can_be_made(const char *path)
{
	AUTO(string) char *existing = path_parent(path);

	while (access(existing, F_OK) < 0 && errno == ENOENT) {
		AUTO(string) char *missing = existing;

		existing = path_parent(missing);
	}
	return faccessat(AT_FDCWD, existing, W_OK | X_OK, AT_EACCESS) == 0;
}

/* A read-only directory that is missing has no mount to open up; it is only reported if it appears.
 */
static void excuse_from_watch(struct sources *sources, const char *path, const struct rule *rule)
{
	VEC_EACH (watched, &sources->watched)
		if (watched->is_of_rule && path_within(path, watched->path) &&
		    writable_outranks(rule->from, watched->from))
			strings_add(&watched->writable, path);
}

int writable_open_up(struct sources *sources, const char *path, const struct rule *rule,
		     size_t first_liftable, struct error *error)
{
	const struct source *workspace = sources->workspace;
	AUTO(string) char *target = path_join(workspace->target, path_below(path, workspace->path));
	const struct source *tree = sources_deciding(sources, target);
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	excuse_from_watch(sources, path, rule);
	if (tree != workspace && !tree->opens_up)
		return tree->mode == MOUNT_RO
			       ? pass_over(sources, path, rule, "a read-only mount covers it")
			       : 0;
	if (workspace->mode == MOUNT_RO)
		return pass_over(sources, path, rule, "the workspace's mode is ro");
	if (strcmp(tree->target, target) == 0 || !is_liftable(sources, path, rule, first_liftable))
		return 0;
	/* A read-only directory shows the host's files there, so a mount in it would too. */
	if (!source_writes_host(workspace))
		return pass_over(
			sources, path, rule,
			"in a draft, an overlay or a frozen workspace, a read-only directory stays whole");

	int cause = resolve_path(path, &resolved) < 0 ? errno : 0;
	int fits = check_path(sources, &resolved, cause, rule, error);

	if (fits <= 0)
		return fits;
	if (cause && !can_be_made(path))
		return pass_over(sources, path, rule, "it is missing, and can't be made");

	struct source *source = rule_adopt(sources, &resolved, target, MOUNT_RW);

	if (cause)
		source->status.st_mode = S_IFDIR;
	source->reason = "writable in the workspace";
	source->from = rule->from;
	source->opens_up = true;
	return 0;
}

#include "launcher/mount/mistaken.h"

#include <unistd.h>

#include "base/path.h"
#include "policy/mistake.h"

bool mistaken_is_likely(const struct mistake *mistake, const char *top)
{
	if (!mistake)
		return false;
	VEC_EACH (evidence, &mistake->evidence) {
		AUTO(string) char *path = path_join(top, *evidence);

		if (access(path, F_OK) == 0)
			return true;
	}
	return !mistake->is_doubtful;
}

static int check_path(const char *top, const char *text, const struct mistake *mistake,
		      struct origin origin, struct error *error)
{
	AUTO(string) char *path = mistaken_is_likely(mistake, top) ? path_join(top, text) : NULL;

	return path && access(path, F_OK) < 0 ? mistake_refuse(mistake, false, origin, error) : 0;
}

static int check_list(const char *top, const struct rules *rules, struct error *error)
{
	int result = 0;

	VEC_EACH (rule, rules)
		result |= check_path(top, rule->text, rule->mistake, rule->from.origin, error);
	return result;
}

int mistaken_check_paths(const struct sources *sources, const struct policy *policy,
			 struct error *error)
{
	int result = check_list("/", &policy->env.path, error);

	VEC_EACH (rule, &policy->mounts)
		if (rule->mode == MOUNT_TMPFS)
			result |= check_path("/", rule->target, rule->mistake, rule->from.origin,
					     error);

	/* Without a workspace, these have only absolute paths. */
	const char *top = sources->workspace ? sources->workspace->path : "/";

	result |= check_list(top, &policy->workspace.tmpfs, error);
	return result | check_list(top, &policy->output.collect, error);
}

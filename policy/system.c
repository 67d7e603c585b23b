#include "policy/system.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"

bool system_holds(const char *path)
{
	static const char *const trees[] = { "/usr", "/etc",   "/bin",   "/sbin",
					     "/lib", "/lib32", "/lib64", "/libx32" };

	for (size_t i = 0; i < ARRAY_SIZE(trees); i++)
		if (path_within(path, trees[i]))
			return true;
	return false;
}

static void drop_host_system(struct policy *policy)
{
	size_t kept = 0;

	VEC_EACH (mount, &policy->mounts) {
		if (mount->from.built_in && system_holds(mount->target))
			mount_rule_cleanup(mount);
		else
			policy->mounts.items[kept++] = *mount;
	}
	policy->mounts.count = kept;
}

/* They name locales and zones that the host has installed. */
static void drop_host_locale(struct rules *keep)
{
	size_t kept = 0;

	VEC_EACH (rule, keep) {
		if (rule->from.built_in &&
		    (text_starts_with(rule->text, "LANG") || text_starts_with(rule->text, "LC_") ||
		     strcmp(rule->text, "TZ") == 0))
			free(rule->text);
		else
			keep->items[kept++] = *rule;
	}
	keep->count = kept;
}

static void refuse_without_root(const char *key, struct provenance from, struct error *error)
{
	if (!from.origin.file)
		return;
	error_set(error, ERROR_POLICY_CONFLICT, "\"%s\" needs a root, and there is none", key);
	error_hint(error, "name an image with [system] root or --root");
	error_at(error, from.origin);
}

void system_finish(struct policy *policy, struct error *error)
{
	struct mount_rule *root = &policy->system.root;

	policy->seccomp.fakes_root = policy->system.user == SYSTEM_USER_ROOT;
	policy->seccomp.suspends_bind =
		policy->seccomp.fakes_root && policy->network.mode == NETWORK_ALLOWLIST;
	root->from = root->set_by.source;
	if (!root->source) {
		/* A later layer that takes the root away takes its settings too. */
		if (root->set_by.mode.layer >= root->from.layer)
			refuse_without_root("mode", root->set_by.mode, error);
		if (root->digest)
			refuse_without_root("digest", root->set_by.digest, error);
		root->set_by.mode = (struct provenance){ 0 };
		return;
	}
	root->target = xstrdup("/");
	drop_host_system(policy);
	drop_host_locale(&policy->env.keep);
}

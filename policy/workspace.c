#include "policy/workspace.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/named.h"
#include "policy/pattern.h"
#include "policy/value.h"

static bool is_workspace_list(const struct key *key)
{
	return key->type == KEY_WORKSPACE_PATTERNS || key->type == KEY_WORKSPACE_PATHS;
}

static bool may_stay_absolute(const struct key *key, const struct rule *rule)
{
	return key->names_results && rule->text[0] == '/';
}

/* What `text` names below the directory `top`, or NULL. The caller frees it. */
static char *relative_to(const char *top, const char *text)
{
	AUTO(string) char *whole = path_join(top, text);
	const char *below = path_below(whole, top);

	return below ? xstrdup(below) : NULL;
}

/* A leading "/" is always a whole path, on the host or else inside, and never git's anchor. */
static char *find_inside(const struct mount_rule *workspace, const char *text, bool is_pattern)
{
	/* In a pattern, the workspace's own name is escaped if it came from a variable. */
	AUTO(string) char *escaped = is_pattern ? expand_escape(workspace->source) : NULL;
	char *inside = escaped ? relative_to(escaped, text) : NULL;

	if (!inside)
		inside = relative_to(workspace->source, text);
	if (!inside && text[0] == '/')
		inside = relative_to(workspace->target, text);
	return inside;
}

static int refuse_outside(const struct mount_rule *workspace, const struct key *key,
			  const char *text, struct error *error)
{
	error_set(error, ERROR_PATH_OUTSIDE_WORKSPACE, "%s names %s, outside the workspace %s",
		  key->name, text, workspace->source);
	error_path(error, text);
	if (text[0] == '/')
		return error_hint(
			error, "write .%s for the workspace's own; [mounts] takes paths elsewhere",
			text);
	return error_hint(error, "name a path in the workspace; [mounts] takes paths elsewhere");
}

static int make_relative(const struct mount_rule *workspace, const struct key *key,
			 struct rule *rule, struct error *error)
{
	bool is_pattern = key->type == KEY_WORKSPACE_PATTERNS;
	AUTO(pattern) struct pattern pattern = { 0 };

	if (!is_pattern || rule->text[0] == '/' || path_has_dotdot(rule->text)) {
		AUTO(string)
		char *inside =
			workspace->source ? find_inside(workspace, rule->text, is_pattern) : NULL;

		if (!inside && may_stay_absolute(key, rule))
			inside = path_clean(rule->text);
		if (!inside)
			return refuse_outside(workspace, key, rule->text, error);

		bool keeps_slash = text_ends_with(rule->text, "/") &&
				   (is_pattern || (key->names_results && pattern_is_meant(inside)));
		char *text =
			xasprintf("%s%s%s", is_pattern ? "./" : "", inside, keeps_slash ? "/" : "");

		free(rule->text);
		rule->text = text;
	}
	if (key->field == offsetof(struct policy, workspace.tmpfs) &&
	    strcmp(rule->text, ".") == 0) {
		error_set(error, ERROR_POLICY_VALUE, "a tmpfs would cover the whole workspace");
		return error_hint(error, "with \"mode = overlay\", all writes to it vanish");
	}
	return is_pattern ? pattern_compile(rule->text, &pattern, error) : 0;
}

static void make_list_relative(struct policy *policy, const struct key *key, struct error *error)
{
	struct rules *rules = VALUE_FIELD(struct rules, policy, key->field);
	size_t kept = 0;

	VEC_EACH (rule, rules) {
		if (!policy->workspace.mount.source && !may_stay_absolute(key, rule)) {
			free(rule->text);
		} else if (make_relative(&policy->workspace.mount, key, rule, error) == 0) {
			rules->items[kept++] = *rule;
		} else {
			error_at(error, rule->from.origin);
			free(rule->text);
		}
	}
	rules->count = kept;
}

/* A profile may protect a workspace that isn't there; a user who does so has missed something. */
static void refuse_orphan(const struct key *key, struct provenance from, struct error *error)
{
	if (!from.origin.file || from.built_in)
		return;
	error_set(error, ERROR_POLICY_CONFLICT, "\"%s\" needs a workspace, and there is none",
		  key->name);
	error_hint(error, "name one with [workspace] path or -w, or use \"base = default\"");
	error_at(error, from.origin);
}

static void refuse_orphans(const struct policy *policy, struct error *error)
{
	for (const struct section *section = keys_sections; section->name; section++) {
		bool is_workspace = strcmp(section->name, "workspace") == 0;

		for (const struct key *key = section->keys; key->name; key++) {
			if (is_workspace_list(key) || key->type == KEY_REPLACEMENTS) {
				VEC_EACH (rule, VALUE_FIELD(const struct rules, policy, key->field))
					if (!may_stay_absolute(key, rule))
						refuse_orphan(key, rule->from, error);
			} else if (is_workspace && key->type != KEY_PATH) {
				refuse_orphan(
					key,
					*VALUE_FIELD(const struct provenance, policy, key->from),
					error);
			}
		}
	}
}

static int choose_target(struct mount_rule *workspace, struct error *error)
{
	if (workspace->target)
		return 0;
	if (strcmp(workspace->source, "/") == 0) {
		error_set(error, ERROR_WORKSPACE_TOO_BROAD, "the workspace would be all of /");
		error_path(error, "/");
		if (!workspace->from.built_in)
			error_hint(
				error,
				"the sandbox has a root of its own: add --set workspace.target=/host");
		error_hint(error,
			   "change to a project's directory, name one with -w, or use -p system");
	} else if (value_check_target(workspace->source, error) == 0) {
		workspace->target = xstrdup(workspace->source);
		return 0;
	}
	return error_at(error, workspace->from.origin);
}

/*
 * A later mount of the workspace's own directory only changes its mode. Taking its place would
 * drop what protects it.
 */
static void yield_to_workspace(struct mount_rule *workspace, const struct mount_rule *mount,
			       struct error *error)
{
	unsigned layer = named_last_layer(workspace);

	if (mount->from.built_in || mount->from.layer < layer)
		return;
	if (mount->mode <= MOUNT_OVERLAY && strcmp(mount->source, workspace->source) == 0 &&
	    !mount->digest && !mount->freeze &&
	    (mount->from.layer > workspace->set_by.mode.layer || mount->mode == workspace->mode ||
	     !workspace->set_by.mode.origin.file)) {
		workspace->mode = mount->mode;
		workspace->set_by.mode = mount->from;
		return;
	}
	error_set(error, ERROR_POLICY_CONFLICT, "the workspace is mounted at %s already",
		  mount->target);
	error_path(error, mount->target);
	error_hint(error, "say it in [workspace] instead, or choose another target");
	error_at(error, mount->from.origin);
}

static void resolve_target(struct policy *policy, struct error *error)
{
	struct mount_rule *workspace = &policy->workspace.mount;
	size_t kept = 0;

	VEC_EACH (mount, &policy->mounts) {
		if (strcmp(mount->target, workspace->target) == 0) {
			yield_to_workspace(workspace, mount, error);
			mount_rule_cleanup(mount);
		} else {
			policy->mounts.items[kept++] = *mount;
		}
	}
	policy->mounts.count = kept;
}

void workspace_finish(struct policy *policy, struct error *error)
{
	struct mount_rule *workspace = &policy->workspace.mount;

	workspace->from = workspace->set_by.source;
	if (!workspace->source)
		refuse_orphans(policy, error);
	if (workspace->source && choose_target(workspace, error) == 0)
		resolve_target(policy, error);
	else
		mount_rule_cleanup(workspace);
	for (const struct section *section = keys_sections; section->name; section++) {
		for (const struct key *key = section->keys; key->name; key++) {
			if (is_workspace_list(key))
				make_list_relative(policy, key, error);
		}
	}
}

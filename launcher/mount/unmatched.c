#include "launcher/mount/unmatched.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/mount/mistaken.h"
#include "launcher/mount/protect.h"
#include "policy/mistake.h"
#include "policy/spell.h"

/* The rule with another value, in [workspace]. The caller frees it, as it does the next. */
static char *spell_with(const struct unmatched *unmatched, const char *prefix, const char *rest)
{
	const struct rule *rule = unmatched->rule;
	AUTO(string)
	char *key = xasprintf("%s%s", unmatched->key, rule->optional ? ",optional" : "");
	AUTO(string) char *value = xasprintf("%s%s", prefix, rest);

	return spell_rule(rule->from.origin, "workspace", key, value);
}

static char *mend_for_depth(const struct unmatched *unmatched)
{
	AUTO(string) char *anywhere = spell_with(unmatched, "**/", unmatched->rule->text);
	AUTO(string) char *at_top = spell_with(unmatched, "./", unmatched->rule->text);

	return xasprintf("for any depth, write %s; or, for the top alone, %s", anywhere, at_top);
}

/*
 * What an absolute pattern would be in the workspace, if it has no start on the host, and seems to
 * have the "/" of .gitignore or the workspace's path inside. Else NULL.
 */
static const char *meant_in_workspace(const struct source *workspace,
				      const struct unmatched *unmatched)
{
	const char *text = unmatched->rule->text;
	const char *first = unmatched->pattern->parts.items[0];
	AUTO(string) char *on_host = path_join("/", first);
	AUTO(string) char *in_workspace = path_join(workspace->path, first);
	const char *below = path_below(text, workspace->target);

	if (below && !path_within(text, workspace->path) && access(workspace->target, F_OK) < 0)
		return below;
	if (unmatched->pattern->parts.count == 1 && first[0] == '*')
		return text + 1;
	return access(on_host, F_OK) < 0 && access(in_workspace, F_OK) == 0 ? text + 1 : NULL;
}

static int refuse_whole_path(const struct unmatched *unmatched, const char *meant,
			     struct error *error)
{
	const struct rule *rule = unmatched->rule;
	AUTO(string) char *mend = spell_with(unmatched, "./", meant);

	error_set(error, ERROR_SOURCE_UNAVAILABLE,
		  "nothing matches \"%s = %s\": a leading / starts a whole path on the host",
		  unmatched->key, rule->text);
	error_hint(error, "for the workspace's own, write %s%s", mend,
		   rule->from.origin.line > 0 ? " in [workspace]" : "");
	error_path(error, rule->text);
	return error_at(error, rule->from.origin);
}

static int refuse_missing(const struct unmatched *unmatched, const char *path, struct error *error)
{
	const struct rule *rule = unmatched->rule;
	AUTO(string) char *key = xasprintf("%s,optional", unmatched->key);
	AUTO(string)
	char *optional =
		spell_rule(rule->from.origin, unmatched->is_absolute ? "mounts" : "workspace", key,
			   rule->text);

	error_set(error, ERROR_SOURCE_UNAVAILABLE, "nothing matches \"%s = %s\" in %s",
		  unmatched->key, rule->text, unmatched->top);
	if (unmatched->miss && unmatched->miss->finding == SCAN_TOO_DEEP) {
		AUTO(string) char *anywhere = spell_with(unmatched, "**/", rule->text);

		error_hint(error, "%s lies deeper than scan-depth; for any depth, write %s",
			   unmatched->miss->path, anywhere);
	}
	error_hint(error, "correct the path; or, if it may be missing, write %s", optional);
	error_path(error, path);
	return error_at(error, rule->from.origin);
}

static void warn_of_doubt(struct sources *sources, const struct rule *rule)
{
	AUTO(string) char *where = error_origin_text(rule->from.origin);

	strings_take(&sources->warnings,
		     xasprintf("%s: %s; %s", where, rule->mistake->message, rule->mistake->hint));
}

int unmatched_settle(struct sources *sources, const struct unmatched *unmatched,
		     struct error *error)
{
	const struct rule *rule = unmatched->rule;
	bool may_miss = rule->optional || rule->from.built_in;
	const char *meant = unmatched->is_absolute && !may_miss && sources->workspace
				    ? meant_in_workspace(sources->workspace, unmatched)
				    : NULL;

	if (mistaken_is_likely(rule->mistake, unmatched->top))
		return mistake_refuse(rule->mistake, !may_miss && !unmatched->pattern->has_wildcard,
				      rule->from.origin, error);
	if (meant)
		return refuse_whole_path(unmatched, meant, error);
	if (rule->mistake && unmatched->pattern->has_wildcard)
		warn_of_doubt(sources, rule);
	if (unmatched->pattern->has_wildcard || (may_miss && !unmatched->is_read_only))
		return 0;

	AUTO(string) char *relative = pattern_path(unmatched->pattern);
	AUTO(string) char *path = path_join(unmatched->top, relative);

	if (!may_miss)
		return refuse_missing(unmatched, path, error);
	protect_watch_rule(sources, path, rule->from);
	return 0;
}

void unmatched_warn_of_depth(struct sources *sources, const struct unmatched *unmatched)
{
	const struct scan_match *miss = unmatched->miss;
	AUTO(string) char *mend = mend_for_depth(unmatched);

	strings_take(&sources->warnings,
		     xasprintf("\"%s = %s\" stops at scan-depth, and %s %s; %s", unmatched->key,
			       unmatched->rule->text,
			       miss->finding == SCAN_TOO_DEEP ? "misses" : "may miss files in",
			       miss->path, mend));
}

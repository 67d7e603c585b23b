#include "launcher/mount/match.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/pattern-scan.h"
#include "launcher/mount/protect.h"

enum action {
	ACTION_HIDE,
	ACTION_SHOW,
	ACTION_READ_ONLY,
	ACTION_COUNT
};

static const char *const action_names[ACTION_COUNT] = { "hide", "show", "read-only" };

struct searched_rule {
	enum action action;
	const struct rule *rule;
	bool matched;
};

/* The patterns that are relative to one directory. `rules` runs parallel to scan.patterns. */
struct search {
	const char *top;
	struct pattern_scan scan;
	VEC(struct searched_rule) rules;
};

/* The workspace's and the absolute ones. A `show` of either cancels a `hide` of both. */
struct searches {
	struct search items[2];
};

static void searches_cleanup(struct searches *searches)
{
	for (size_t i = 0; i < ARRAY_SIZE(searches->items); i++) {
		pattern_scan_cleanup(&searches->items[i].scan);
		free(searches->items[i].rules.items);
	}
}

/*
 * All that is inside a directory would take a mount for each file. To hide it, the entries of the
 * directory will do; and a read-only directory also keeps new files out.
 */
static void shorten(struct pattern *pattern, enum action action)
{
	char **parts = pattern->parts.items;
	size_t count = pattern->parts.count;

	if (action == ACTION_SHOW || count < 3 || strcmp(parts[count - 1], "*") != 0 ||
	    !pattern_part_is_any_depth(parts[count - 2]))
		return;
	free(parts[count - 2]);
	parts[count - 2] = STEAL(parts[count - 1]);
	pattern->parts.count--;
	if (action == ACTION_READ_ONLY && !pattern->directory_only) {
		free(STEAL(parts[count - 2]));
		pattern->parts.count--;
		pattern->directory_only = true;
	}
}

static int run_search(struct search *search, int top_fd,
		      const struct rules *const lists[ACTION_COUNT], uint64_t depth,
		      struct error *error)
{
	for (enum action action = 0; action < ACTION_COUNT; action++) {
		VEC_EACH (rule, lists[action]) {
			struct scan_pattern *added =
				VEC_PUSH(&search->scan.patterns,
					 (struct scan_pattern){
						 .follows_links = action != ACTION_READ_ONLY ||
								  rule->from.built_in });

			if (pattern_compile(rule->text, &added->pattern, error) < 0)
				return error_at(error, rule->from.origin);
			shorten(&added->pattern, action);
			VEC_PUSH(&search->rules, (struct searched_rule){ action, rule, false });
		}
	}
	if (search->rules.count == 0 || top_fd < 0)
		return 0;
	return pattern_scan_run(&search->scan, top_fd, search->top, depth, error);
}

static bool matches_or_holds(const struct pattern *pattern, const char *path, bool is_directory)
{
	AUTO(string) char *rest = xstrdup(path);

	while (!pattern_matches(pattern, rest, is_directory)) {
		char *slash = strrchr(rest, '/');

		if (!slash)
			return false;
		*slash = '\0';
		is_directory = true;
	}
	return true;
}

static bool is_shown(const struct searches *searches, const char *path, bool is_directory,
		     unsigned layer)
{
	for (size_t i = 0; i < ARRAY_SIZE(searches->items); i++) {
		const struct search *search = &searches->items[i];
		const char *relative = search->top ? path_below(path, search->top) : NULL;

		for (size_t j = 0; relative && j < search->rules.count; j++)
			if (search->rules.items[j].action == ACTION_SHOW &&
			    search->rules.items[j].rule->from.layer >= layer &&
			    matches_or_holds(&search->scan.patterns.items[j].pattern, relative,
					     is_directory))
				return true;
	}
	return false;
}

/* Takes over `warning`. */
static void warn_once(struct sources *sources, char *warning)
{
	if (strings_contain(&sources->warnings, warning))
		free(warning);
	else
		strings_take(&sources->warnings, warning);
}

/* Many a virtual environment is called .env, and Python's errors would not say where it went. */
static void warn_of_environment(struct sources *sources, const char *path)
{
	AUTO(string) char *mark = path_join(path, "pyvenv.cfg");

	if (access(mark, F_OK) == 0)
		warn_once(
			sources,
			xasprintf(
				"the Python environment %s is hidden; to use it, add --set workspace.show=%s/",
				path, path_name(path)));
}

static int apply_match(struct sources *sources, const struct searches *searches,
		       const struct searched_rule *searched, const struct scan_match *match,
		       const char *path, struct error *error)
{
	struct provenance from = searched->rule->from;

	if (searched->action == ACTION_SHOW ||
	    (searched->action == ACTION_HIDE &&
	     is_shown(searches, path, match->is_directory, from.layer)))
		return 0;

	const char *key = action_names[searched->action];
	AUTO(string) char *reason = xasprintf("%s = %s", key, searched->rule->text);

	if (match->finding == SCAN_CLOSED_DIRECTORY)
		warn_once(
			sources,
			xasprintf(
				"can't search %s for paths to protect, so it is protected as a whole",
				path));
	else if (searched->action == ACTION_HIDE && from.built_in && match->is_directory)
		warn_of_environment(sources, path);
	if (searched->action == ACTION_HIDE)
		return protect_hide(sources, path, reason, from, error);
	if (from.built_in)
		return protect_through_links(sources, path, reason, from, error);
	return protect_exactly(sources, path, reason, from, error);
}

static int settle_unmatched(struct sources *sources, const char *top,
			    const struct searched_rule *searched, struct error *error)
{
	const struct rule *rule = searched->rule;
	AUTO(string) char *path = path_join(top, rule->text + strspn(rule->text, "/"));

	if (rule->optional || rule->from.built_in) {
		if (searched->action == ACTION_READ_ONLY)
			protect_watch(sources, path, false);
		return 0;
	}
	error_set(error, ERROR_SOURCE_UNAVAILABLE, "nothing matches \"%s = %s\" in %s",
		  action_names[searched->action], rule->text, top);
	error_hint(error, "correct the path, or write \"%s,optional\"",
		   action_names[searched->action]);
	error_path(error, path);
	return error_at(error, rule->from.origin);
}

static int apply_search(struct sources *sources, const struct searches *searches,
			const struct search *search, struct error *error)
{
	int result = 0;

	VEC_EACH (match, &search->scan.matches) {
		struct searched_rule *searched = &search->rules.items[match->pattern];
		AUTO(string) char *path = path_join(search->top, match->path);

		searched->matched = true;
		if (apply_match(sources, searches, searched, match, path, error) < 0)
			result = -1;
		if (sources->overflowed)
			return -1;
	}
	for (size_t i = 0; i < search->rules.count; i++)
		if (!search->rules.items[i].matched &&
		    !search->scan.patterns.items[i].pattern.has_wildcard)
			result |= settle_unmatched(sources, search->top, &search->rules.items[i],
						   error);
	return result;
}

int match_patterns(struct sources *sources, const struct policy *policy, struct error *error)
{
	const struct workspace_policy *workspace = &policy->workspace;
	const struct rules *const relative[] = { &workspace->hide, &workspace->show,
						 &workspace->read_only };
	const struct rules *const absolute[] = { &policy->hide, &policy->show, &policy->read_only };
	uint64_t depth = workspace->scan_depth.value;
	AUTO(searches) struct searches searches = { { { .top = "/" } } };
	AUTO(fd) int root = fd_open(AT_FDCWD, "/", O_PATH);

	if (root < 0)
		return error_errno(error, ERROR_IO, "can't open /");
	if (run_search(&searches.items[0], root, absolute, depth, error) < 0)
		return -1;
	if (sources->workspace) {
		searches.items[1].top = sources->workspace->path;
		if (run_search(&searches.items[1], sources->workspace->fd, relative, depth, error) <
		    0)
			return -1;
	}

	int result = apply_search(sources, &searches, &searches.items[0], error);

	return result | apply_search(sources, &searches, &searches.items[1], error);
}

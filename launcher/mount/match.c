#include "launcher/mount/match.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/mistaken.h"
#include "launcher/mount/pattern-scan.h"
#include "launcher/mount/protect.h"
#include "launcher/mount/unmatched.h"
#include "launcher/mount/writable.h"
#include "policy/spell.h"

enum action {
	ACTION_HIDE,
	ACTION_SHOW,
	ACTION_READ_ONLY,
	ACTION_WRITABLE,
	ACTION_COUNT
};

static const char *const action_names[ACTION_COUNT] = { "hide", "show", "read-only", "writable" };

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

/* An absolute pattern is searched for on the host, and in the image. */
enum {
	IN_HOST,
	IN_WORKSPACE,
	IN_IMAGE,
	SEARCH_COUNT
};

/* A `show` of any cancels a `hide` of all. */
struct searches {
	struct search items[SEARCH_COUNT];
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

	if (action == ACTION_SHOW || count < 2 || strcmp(parts[count - 1], "*") != 0 ||
	    !pattern_part_is_any_depth(parts[count - 2]))
		return;
	free(parts[count - 2]);
	parts[count - 2] = STEAL(parts[count - 1]);
	pattern->parts.count--;
	if (action != ACTION_HIDE && count > 2 && !pattern->directory_only) {
		free(STEAL(parts[count - 2]));
		pattern->parts.count--;
		pattern->directory_only = true;
	}
}

/*
 * A written "**" has no limit. A bare name has, or "*.pem" would hide the certificates in every
 * .venv; so the user who has not chosen that limit is told what it misses.
 */
static void choose_reach(struct scan_pattern *pattern, const struct searched_rule *searched,
			 const struct limit_setting *depth)
{
	bool protects = searched->action == ACTION_HIDE || searched->action == ACTION_READ_ONLY;

	if (!pattern->pattern.is_bare && searched->action != ACTION_SHOW)
		pattern->reach = SCAN_GOES_ON;
	else if (protects && !searched->rule->from.built_in && !depth->from.origin.file)
		pattern->reach = SCAN_LOOKS_ON;
	/* Read-only files there would only stop the package manager; a secret is one anywhere. */
	pattern->enters_node_modules =
		pattern->reach == SCAN_GOES_ON && searched->action == ACTION_HIDE;
}

static int run_search(struct search *search, int top_fd,
		      const struct rules *const lists[ACTION_COUNT],
		      const struct limit_setting *depth, struct error *error)
{
	for (enum action action = 0; action < ACTION_COUNT; action++) {
		VEC_EACH (rule, lists[action]) {
			struct scan_pattern *added =
				VEC_PUSH(&search->scan.patterns,
					 (struct scan_pattern){
						 .follows_links = action == ACTION_HIDE ||
								  action == ACTION_SHOW ||
								  (action == ACTION_READ_ONLY &&
								   rule->from.built_in) });

			if (pattern_compile(rule->text, &added->pattern, error) < 0)
				return error_at(error, rule->from.origin);
			shorten(&added->pattern, action);
			choose_reach(added,
				     VEC_PUSH(&search->rules,
					      (struct searched_rule){ action, rule, false }),
				     depth);
		}
	}
	if (search->rules.count == 0 || top_fd < 0)
		return 0;
	return pattern_scan_run(&search->scan, top_fd, search->top, depth->value, error);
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

/* A `show` reaches all below what it matches. Among read-only paths the deepest rule decides. */
static bool cancels(const struct searched_rule *later, const struct pattern *pattern,
		    const struct searched_rule *earlier, const char *path, bool is_directory)
{
	struct provenance from = later->rule->from;

	if (earlier->action == ACTION_HIDE)
		return later->action == ACTION_SHOW && from.layer >= earlier->rule->from.layer &&
		       matches_or_holds(pattern, path, is_directory);
	return later->action == ACTION_WRITABLE && from.layer != earlier->rule->from.layer &&
	       writable_outranks(from, earlier->rule->from) &&
	       pattern_matches(pattern, path, is_directory);
}

static bool is_cancelled(const struct searches *searches, const struct searched_rule *searched,
			 const char *path, bool is_directory)
{
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(searches->items); i++) {
		const struct search *search = &searches->items[i];
		const char *relative = search->top ? path_below(path, search->top) : NULL;

		for (size_t j = 0; relative && j < search->rules.count; j++)
			if (cancels(&search->rules.items[j],
				    &search->scan.patterns.items[j].pattern, searched, relative,
				    is_directory))
				found = search->rules.items[j].matched = true;
	}
	return found;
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

	if (access(mark, F_OK) < 0)
		return;

	AUTO(string) char *name = pattern_disarm(path_name(path));
	AUTO(string) char *pattern = xasprintf("%s/", name);
	AUTO(string) char *flag = spell_setting("workspace", "show", pattern);

	warn_once(sources,
		  xasprintf("the Python environment %s is hidden; to use it, add %s", path, flag));
}

static int apply_match(struct sources *sources, const struct searches *searches,
		       const struct searched_rule *searched, const struct scan_match *match,
		       const char *path, struct error *error)
{
	struct provenance from = searched->rule->from;

	if (searched->action == ACTION_SHOW || searched->action == ACTION_WRITABLE ||
	    is_cancelled(searches, searched, path, match->is_directory))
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

static bool is_miss(const struct scan_match *match)
{
	return match->finding == SCAN_TOO_DEEP || match->finding == SCAN_UNSEEN_DIRECTORY;
}

/* Whether the match shows that the rule means what it says. */
static bool confirms(const struct scan_match *match, const struct rule *rule, const char *top)
{
	if (!mistaken_is_likely(rule->mistake, top))
		return true;
	return match->finding != SCAN_CLOSED_DIRECTORY &&
	       (!rule->mistake->is_bracketed || strlen(path_name(match->path)) > 1);
}

static int apply_search(struct sources *sources, const struct searches *searches,
			const struct search *search, struct error *error)
{
	int result = 0;

	VEC_EACH (match, &search->scan.matches) {
		struct searched_rule *searched = &search->rules.items[match->pattern];

		if (is_miss(match))
			continue;

		AUTO(string) char *path = path_join(search->top, match->path);

		searched->matched =
			searched->matched || confirms(match, searched->rule, search->top);
		if (apply_match(sources, searches, searched, match, path, error) < 0)
			result = -1;
		if (sources->overflowed)
			return -1;
	}
	return result;
}

static bool is_protected(const struct sources *sources, const char *path, enum action action)
{
	VEC_EACH (protection, &sources->protections)
		if ((protection->kind == PROTECT_HIDE || action == ACTION_READ_ONLY) &&
		    path_within(path, protection->path))
			return true;
	return false;
}

/* What the limit on depth has kept a rule from: a match if there is one, else a directory. */
static const struct scan_match *find_miss(const struct sources *sources,
					  const struct searches *searches,
					  const struct search *search, size_t index)
{
	const struct searched_rule *searched = &search->rules.items[index];
	const struct scan_match *unseen = NULL;

	if (search->scan.patterns.items[index].reach != SCAN_LOOKS_ON)
		return NULL;
	VEC_EACH (match, &search->scan.matches) {
		if (match->pattern != index || !is_miss(match))
			continue;

		AUTO(string) char *path = path_join(search->top, match->path);

		if (match->finding == SCAN_UNSEEN_DIRECTORY)
			unseen = match;
		else if (!is_protected(sources, path, searched->action) &&
			 !is_cancelled(searches, searched, path, match->is_directory))
			return match;
	}
	return unseen;
}

/* A directory that a `writable` names outright need not exist. */
static int apply_writable(struct sources *sources, const struct search *search, size_t index,
			  size_t first_liftable, struct error *error)
{
	struct searched_rule *searched = &search->rules.items[index];
	const struct pattern *pattern = &search->scan.patterns.items[index].pattern;
	AUTO(strings) struct strings paths = { 0 };
	int result = 0;

	VEC_EACH (match, &search->scan.matches)
		if (match->pattern == index && match->finding != SCAN_CLOSED_DIRECTORY)
			strings_add(&paths, match->path);
	if (!searched->matched && pattern->directory_only && !pattern->has_wildcard &&
	    !mistaken_is_likely(searched->rule->mistake, search->top)) {
		strings_take(&paths, pattern_path(pattern));
		searched->matched = true;
	}
	VEC_EACH (relative, &paths) {
		AUTO(string) char *path = path_join(search->top, *relative);

		result |= writable_open_up(sources, path, searched->rule, first_liftable, error);
	}
	return result;
}

/* What needs all protections to be known. */
static int settle_search(struct sources *sources, const struct searches *searches,
			 const struct search *search, size_t first_liftable, struct error *error)
{
	int result = 0;

	for (size_t i = 0; i < search->rules.count; i++) {
		const struct searched_rule *searched = &search->rules.items[i];
		struct unmatched rule = { .rule = searched->rule,
					  .key = action_names[searched->action],
					  .pattern = &search->scan.patterns.items[i].pattern,
					  .top = search->top,
					  .is_absolute = search == &searches->items[IN_HOST],
					  .is_read_only = searched->action == ACTION_READ_ONLY,
					  .miss = find_miss(sources, searches, search, i) };

		if (searched->action == ACTION_WRITABLE)
			result |= apply_writable(sources, search, i, first_liftable, error);
		if (!searched->matched && unmatched_settle(sources, &rule, error) < 0)
			result = -1;
		else if (rule.miss)
			unmatched_warn_of_depth(sources, &rule);
	}
	return result;
}

int match_patterns(struct sources *sources, const struct policy *policy, struct error *error)
{
	const struct workspace_policy *workspace = &policy->workspace;
	const struct rules *const relative[] = { &workspace->hide, &workspace->show,
						 &workspace->read_only, &workspace->writable };
	const struct rules *const absolute[] = { &policy->hide, &policy->show, &policy->read_only,
						 &(struct rules){ 0 } };
	const struct limit_setting *depth = &workspace->scan_depth;
	size_t first = sources->protections.count;
	AUTO(searches) struct searches searches = { { { .top = "/", .scan.sources = sources } } };
	const struct source *image = sources->image.tree;
	struct search *in_image = &searches.items[IN_IMAGE];
	AUTO(fd) int root = fd_open(AT_FDCWD, "/", O_PATH);
	int result = 0;

	if (root < 0)
		return error_errno(error, ERROR_IO, "can't open /");
	if (run_search(&searches.items[IN_HOST], root, absolute, depth, error) < 0)
		return -1;
	if (sources->workspace) {
		searches.items[IN_WORKSPACE].top = sources->workspace->path;
		if (run_search(&searches.items[IN_WORKSPACE], sources->workspace->fd, relative,
			       depth, error) < 0)
			return -1;
	}
	if (image) {
		*in_image = (struct search){ .top = image->path, .scan.is_image = true };
		if (run_search(in_image, image->fd, absolute, depth, error) < 0)
			return -1;
	}
	for (size_t i = 0; i < SEARCH_COUNT; i++)
		result |= apply_search(sources, &searches, &searches.items[i], error);
	for (size_t i = 0; i < in_image->rules.count; i++)
		searches.items[IN_HOST].rules.items[i].matched |= in_image->rules.items[i].matched;
	for (size_t i = 0; i < IN_IMAGE && !sources->overflowed; i++)
		result |= settle_search(sources, &searches, &searches.items[i], first, error);
	return result;
}

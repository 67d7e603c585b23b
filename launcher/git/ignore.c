#include "launcher/git/ignore.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"
#include "launcher/git/user-config.h"
#include "policy/pattern.h"

struct ignore_rule {
	struct pattern pattern;
	bool is_negated;
};

/* A directory on the way to the present path. All paths here are absolute. */
struct level {
	char *path;
	VEC(struct ignore_rule) rules; /* the weakest first */
	bool is_top;                   /* of a work tree: no rule from above it holds */
	struct git_layout layout;      /* if it is */
	bool ignores_case;
	VEC(struct git_ignore_query *) ignored; /* in that work tree */
};

struct search {
	const char *workspace;
	char *home;
	VEC(struct level) levels;
	char *gap;
};

/* Git drops a final carriage return, and then the spaces that no backslash protects. */
static void trim(char *line)
{
	char *end = line + strlen(line), *spaces = NULL;

	if (end > line && end[-1] == '\r')
		end[-1] = '\0';
	for (char *at = line; *at; at++) {
		spaces = *at != ' ' ? NULL : spaces ? spaces : at;
		at += at[0] == '\\' && at[1];
	}
	if (spaces)
		*spaces = '\0';
}

static void add_rules(struct level *level, const char *text)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	AUTO(strings) struct strings lines = { 0 };

	if (!text)
		return;
	text += text_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
	strings_split(&lines, text, "\n");
	VEC_EACH (line, &lines) {
		AUTO(error) struct error matches_nothing = { 0 };
		struct ignore_rule rule = { .is_negated = **line == '!' };

		trim(*line);

		AUTO(string)
		char *written =
			(level->ignores_case ? text_lower : xstrdup)(*line + rule.is_negated);
		AUTO(string) char *enclosed = xasprintf("/%s/", written);

		/* For git, and not for a policy, "." is a name that nothing has. */
		if (**line == '#' || strstr(enclosed, "/./"))
			continue;
		if (pattern_compile(written, &rule.pattern, &matches_nothing) == 0)
			VEC_PUSH(&level->rules, rule);
		else
			pattern_cleanup(&rule.pattern);
	}
}

/* Git follows a link to any such file but a .gitignore, and skips one that it may not read. */
static void add_rules_of(struct search *search, struct level *level, const char *path, bool follows)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (!path)
		return;
	if ((follows ? git_read_text(path, &text)
		     : fd_read_file(AT_FDCWD, path, GIT_LARGEST_FILE, &text)) == 0)
		add_rules(level, text.data);
	else if (errno == EFBIG && !search->gap)
		search->gap = xasprintf("%s is over %d MiB", path, GIT_LARGEST_FILE >> 20);
}

static void open_work_tree(struct search *search, struct level *level)
{
	const struct sources sources = { .workspace = &(struct source){ .path = level->path } };
	AUTO(git_user_config) struct git_user_config config = { 0 };

	level->is_top = true;
	git_layout_find(&level->layout, &sources);
	git_user_config_read_all(&config, &level->layout, &sources, search->home);
	if (!search->gap)
		search->gap = STEAL(config.gap);

	const char *common = level->layout.common;
	AUTO(string) char *exclude = common ? path_join(common, "info/exclude") : NULL;
	const char *named = git_config_get(&config.all, "core.excludesfile");
	AUTO(string)
	char *global = named ? git_user_path(search->home, level->path, named)
			     : git_user_file(search->home, "ignore");

	level->ignores_case = git_config_is_true(git_config_get(&config.all, "core.ignorecase"));
	add_rules_of(search, level, global, true);
	add_rules_of(search, level, exclude, true);
}

static void enter(struct search *search, const char *path)
{
	struct level level = { .path = xstrdup(path) };
	AUTO(string) char *file = path_join(path, ".gitignore");

	if (search->levels.count == 0 || git_disk_type(path, ".git"))
		open_work_tree(search, &level);
	else
		level.ignores_case = search->levels.items[search->levels.count - 1].ignores_case;
	add_rules_of(search, &level, file, false);
	VEC_PUSH(&search->levels, level);
}

static char *from_top(const struct search *search, const struct level *top, const char *path)
{
	AUTO(string) char *full = path_join(search->workspace, path);

	return xstrdup(path_below(full, top->path));
}

/* Returns whether any was tracked. With `outermost`, none below an ignored one is looked up. */
static bool spare_tracked(struct search *search, const struct level *top, bool outermost)
{
	const struct git_directory checkout = { .path = top->layout.own,
						.common = top->layout.common };
	AUTO(strings) struct strings paths = { 0 };
	AUTO(git_entries) struct git_entries tracked = { 0 };
	const char *last = NULL;

	VEC_EACH (query, &top->ignored) {
		if (outermost && last && path_within((*query)->path, last))
			continue;
		last = (*query)->path;
		strings_take(&paths, from_top(search, top, last));
	}
	if (!git_checkout_find_tracked(&checkout, &paths, &tracked) && !search->gap)
		search->gap = xasprintf("the index in %s can't be read", checkout.path);
	if (outermost || tracked.list.count == 0)
		return tracked.list.count > 0;
	git_entries_sort(&tracked);
	for (size_t i = 0; i < paths.count; i++)
		top->ignored.items[i]->is_ignored = !git_entries_find(&tracked, paths.items[i]);
	return true;
}

static void leave(struct search *search)
{
	struct level *level = &search->levels.items[--search->levels.count];

	if (level->layout.own && level->ignored.count > 0 && spare_tracked(search, level, true))
		spare_tracked(search, level, false);
	VEC_EACH (rule, &level->rules)
		pattern_cleanup(&rule->pattern);
	git_layout_cleanup(&level->layout);
	free(level->rules.items);
	free(level->ignored.items);
	free(level->path);
}

/* The last rule that matches decides, in the deepest file that has one. */
static bool is_ruled_out(const struct search *search, const char *path, bool is_directory)
{
	for (const struct level *level = search->levels.items + search->levels.count - 1;;
	     level--) {
		const char *below = path_below(path, level->path);
		AUTO(string) char *folded = level->ignores_case ? text_lower(below) : NULL;

		for (size_t i = level->rules.count; i-- > 0;)
			if (pattern_matches(&level->rules.items[i].pattern, folded ? folded : below,
					    is_directory))
				return !level->rules.items[i].is_negated;
		if (level->is_top)
			return false;
	}
}

static void note_ignored(struct search *search, struct git_ignore_query *query)
{
	struct level *top = search->levels.items + search->levels.count - 1;

	while (!top->is_top)
		top--;
	query->is_ignored = true;
	VEC_PUSH(&top->ignored, query);
}

/* If the repository ignores the workspace itself, as a home's may, that is a project of its own. */
static void enter_workspace(struct search *search)
{
	AUTO(string) char *top = git_layout_enclosing(search->workspace, search->home);
	AUTO(strings) struct strings names = { 0 };

	if (top)
		strings_split(&names, path_below(search->workspace, top), "/");
	VEC_EACH (name, &names) {
		AUTO(string) char *above = STEAL(top);

		enter(search, above);
		top = path_join(above, *name);
		if (!is_ruled_out(search, top, true))
			continue;
		while (search->levels.count > 0)
			leave(search);
		break;
	}
	enter(search, search->workspace);
}

void git_ignore_answer(const char *workspace_path, struct git_ignore_queries *queries)
{
	AUTO(string) char *home = user_home();
	struct search search = { .workspace = workspace_path, .home = home };
	const char *ignored = NULL;

	enter_workspace(&search);
	VEC_EACH (query, &queries->list) {
		if (ignored && path_within(query->path, ignored)) {
			note_ignored(&search, query);
			continue;
		}

		AUTO(string) char *path = path_join(workspace_path, query->path);

		while (!path_within(path, search.levels.items[search.levels.count - 1].path))
			leave(&search);
		ignored = is_ruled_out(&search, path, query->is_directory) ? query->path : NULL;
		if (ignored)
			note_ignored(&search, query);
		else if (query->is_directory)
			enter(&search, path);
	}
	while (search.levels.count > 0)
		leave(&search);
	free(search.levels.items);
	queries->gap = search.gap;
}

void git_ignore_queries_cleanup(struct git_ignore_queries *queries)
{
	free(queries->list.items);
	free(queries->gap);
}

#include "launcher/toolchain/instructions.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/resolve.h"
#include "launcher/mount/rule.h"

/* For one rule. */
enum {
	MAX_DEPTH = 16,
	MAX_MOUNTS = 500,
	MAX_ENTRIES = 20000,
};

struct walk {
	struct sources *sources;
	const struct rule *rule;
	unsigned mounts;
	unsigned entries;
	bool is_cut_short;
};

/* What a cloned or configured skill keeps its tokens in. */
static bool is_private(const char *name)
{
	return strcmp(name, ".git") == 0 || text_starts_with(name, ".env");
}

static void list_directory(const char *path, struct strings *names)
{
	AUTO(fd) int fd = fd_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);

	if (fd >= 0)
		fd_list(fd, names);
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_DEPTH deep. */

/* Whether one mount will do: below it is no link, which would dangle, and nothing private. */
static bool is_plain(struct walk *walk, const char *directory, unsigned depth)
{
	AUTO(strings) struct strings names = { 0 };

	/* Installed packages are many, and link only to each other or to the system. */
	if (strcmp(path_name(directory), "node_modules") == 0 ||
	    strcmp(path_name(directory), ".venv") == 0)
		return true;
	list_directory(directory, &names);
	VEC_EACH (name, &names) {
		AUTO(string) char *path = path_join(directory, *name);
		struct stat status;

		if (++walk->entries > MAX_ENTRIES || depth > MAX_DEPTH || is_private(*name) ||
		    lstat(path, &status) < 0 || S_ISLNK(status.st_mode) ||
		    (S_ISDIR(status.st_mode) && !is_plain(walk, path, depth + 1)))
			return false;
	}
	return true;
}

static bool holds_instructions(const char *directory)
{
	AUTO(strings) struct strings names = { 0 };

	list_directory(directory, &names);
	if (strings_contain(&names, "SKILL.md"))
		return true;
	VEC_EACH (name, &names)
		if (!text_ends_with(*name, ".md") && !is_private(*name))
			return false;
	return true;
}

/* A skill that somebody else wrote could link to any file of the user's, such as a key. */
static bool may_follow(const struct walk *walk, const char *link, const char *directory,
		       const struct resolved *end)
{
	const char *beside = path_below(end->path, directory);
	/* As "/skills/review/run.sh", which a manager of dotfiles links to its like. */
	const char *tail = link + (strrchr(walk->rule->text, '/') - walk->rule->text);

	if (text_ends_with(end->path, tail) ||
	    (beside && beside[0] != '.' && !strstr(beside, "/.")))
		return true;
	if (S_ISDIR(end->status.st_mode))
		return holds_instructions(end->path);
	return text_ends_with(end->path, ".md");
}

static void add_mount(struct walk *walk, const char *target, struct resolved *resolved)
{
	if (sources_find(walk->sources, target) || access(resolved->path, R_OK) < 0)
		return;

	struct source *source = rule_adopt(walk->sources, resolved, target, MOUNT_RO);

	source->reason = "your instructions for the agent";
	source->from = walk->rule->from;
	source->best_effort = true;
	walk->mounts++;
}

static void add_entries(struct walk *walk, const char *target, const char *real, unsigned depth);

static void add_entry(struct walk *walk, const char *target, const char *directory, unsigned depth)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	AUTO(string) char *in_place = path_join(directory, path_name(target));

	/* A link to a directory above it would never end. */
	if (resolve_path(target, &resolved) < 0 || path_within(directory, resolved.path))
		return;

	mode_t type = resolved.status.st_mode;

	if (strcmp(resolved.path, in_place) != 0 && !may_follow(walk, target, directory, &resolved))
		strings_take(
			&walk->sources->warnings,
			xasprintf("%s is left out: it links to %s, which is no Markdown or skill",
				  target, resolved.path));
	else if (S_ISREG(type) || (S_ISDIR(type) && is_plain(walk, resolved.path, depth)))
		add_mount(walk, target, &resolved);
	else if (S_ISDIR(type))
		add_entries(walk, target, resolved.path, depth + 1);
}

static void add_entries(struct walk *walk, const char *target, const char *real, unsigned depth)
{
	AUTO(strings) struct strings names = { 0 };

	list_directory(real, &names);
	VEC_EACH (name, &names) {
		AUTO(string) char *path = path_join(target, *name);

		/* At the top, a hidden name is the agent's own, such as Codex's .system. */
		if (is_private(*name) || (depth == 0 && **name == '.'))
			continue;
		if (++walk->entries > MAX_ENTRIES || walk->mounts == MAX_MOUNTS ||
		    depth > MAX_DEPTH)
			walk->is_cut_short = true;
		else
			add_entry(walk, path, real, depth);
	}
}
/* NOLINTEND(misc-no-recursion) */

/* A directory comes entry by entry, so that what the kept home has there stays in sight. */
static void add_rule(struct sources *sources, const struct rule *rule)
{
	struct walk walk = { .sources = sources, .rule = rule };
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	AUTO(string) char *parent = path_parent(rule->text);
	AUTO(string) char *settings = realpath(parent, NULL);
	const struct source *holder = sources_deciding(sources, rule->text);

	/* Where the policy mounts the real thing, it has said how. */
	if (holder && holder->rule && holder->path && strcmp(holder->path, holder->target) == 0)
		return;
	if (!settings || resolve_path(rule->text, &resolved) < 0 ||
	    path_within(settings, resolved.path))
		return;
	if (S_ISREG(resolved.status.st_mode))
		add_mount(&walk, rule->text, &resolved);
	else if (S_ISDIR(resolved.status.st_mode))
		add_entries(&walk, rule->text, resolved.path, 0);
	if (walk.is_cut_short)
		strings_take(&sources->warnings,
			     xasprintf("a part of %s is left out: it is too large or too deep",
				       rule->text));
}

void instructions_pin(struct sources *sources, const struct policy *policy)
{
	if (!policy->share_instructions.value)
		return;
	VEC_EACH (rule, &policy->instructions)
		add_rule(sources, rule);
}

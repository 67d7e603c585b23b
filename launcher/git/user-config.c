#include "launcher/git/user-config.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/git/disk.h"
#include "launcher/mount/resolve.h"
#include "policy/pattern.h"

/* Git's own bound, and two that stop a file which includes itself twice. */
enum {
	DEEPEST_INCLUDE = 10,
	MAX_FILES = 1000,
	MAX_BYTES = 4 * GIT_LARGEST_FILE,
};

struct reading {
	struct git_user_config *config;
	const struct git_layout *layout;
	const struct sources *sources;
	const char *home;
	unsigned files;
	size_t bytes;
};

char *git_user_path(const char *home, const char *directory, const char *value)
{
	if (text_starts_with(value, "~/") && home)
		return path_join(home, value + 1 + strspn(value + 1, "/"));
	return path_join(directory, value);
}

char *git_user_file(const char *home, const char *name)
{
	const char *base = getenv("XDG_CONFIG_HOME");

	if (base && *base == '/')
		return xasprintf("%s/git/%s", base, name);
	return home ? xasprintf("%s/.config/git/%s", home, name) : NULL;
}

bool git_user_is_writable(const struct sources *sources, const char *path)
{
	return path_within(path, sources->workspace->path) || sources_writer(sources, path);
}

/* A path in a setting of the file `origin`. */
static char *expand(const struct reading *reading, const char *origin, const char *path)
{
	AUTO(string) char *directory = path_parent(origin);

	return git_user_path(reading->home, directory, path);
}

static bool wildcard_matches(const char *wildcard, const char *text, bool any_case)
{
	char *(*fold)(const char *) = any_case ? text_lower : xstrdup;
	AUTO(string) char *folded = fold(wildcard);
	AUTO(string) char *anchored = xasprintf("/%s", folded);
	AUTO(string) char *path = fold(text + strspn(text, "/"));
	AUTO(pattern) struct pattern pattern = { 0 };
	AUTO(error) struct error malformed = { 0 };

	return pattern_compile(anchored, &pattern, &malformed) == 0 &&
	       pattern_matches(&pattern, path, true);
}

static bool directory_matches(const struct reading *reading, const char *origin,
			      const char *wildcard, bool any_case)
{
	bool is_rooted = wildcard[0] == '/' || text_starts_with(wildcard, "~/") ||
			 text_starts_with(wildcard, "./");
	const char *before = is_rooted ? "" : "**/";
	const char *behind = text_ends_with(wildcard, "/") ? "/**" : "";
	AUTO(string) char *rooted = is_rooted ? expand(reading, origin, wildcard) : NULL;
	AUTO(string) char *whole = xasprintf("%s%s%s", before, rooted ? rooted : wildcard, behind);

	return wildcard_matches(whole, reading->layout->own, any_case);
}

static bool remote_matches(const struct reading *reading, const char *wildcard)
{
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(string) char *path = path_join(reading->layout->common, "config");

	git_config_read(&config, path);
	VEC_EACH (setting, &config.settings)
		if (text_starts_with(setting->key, "remote.") &&
		    text_ends_with(setting->key, ".url") &&
		    wildcard_matches(wildcard, setting->value, false))
			return true;
	return false;
}

static const char *after(const char *text, const char *prefix)
{
	return text_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static bool branch_matches(const struct reading *reading, const char *wildcard)
{
	AUTO(string) char *head = git_disk_pointer(reading->layout->own, "HEAD");
	const char *branch = head ? after(head, "ref: refs/heads/") : NULL;
	AUTO(string)
	char *whole = xasprintf("%s%s", wildcard, text_ends_with(wildcard, "/") ? "**" : "");

	return branch && wildcard_matches(whole, branch, false);
}

static bool is_include(const struct reading *reading, const char *origin, const char *key)
{
	if (strcmp(key, "include.path") == 0)
		return true;
	if (!reading->layout->own || !text_ends_with(key, ".path"))
		return false;

	AUTO(string) char *section = xstrndup(key, strlen(key) - strlen(".path"));
	const char *exact = after(section, "includeif.gitdir:");
	const char *any_case = after(section, "includeif.gitdir/i:");
	const char *remote = after(section, "includeif.hasconfig:remote.*.url:");
	const char *branch = after(section, "includeif.onbranch:");

	if (branch)
		return branch_matches(reading, branch);
	if (exact || any_case)
		return directory_matches(reading, origin, exact ? exact : any_case, !exact);
	return remote && remote_matches(reading, remote);
}

static bool is_trusted(const struct sources *sources, const struct resolved *file)
{
	VEC_EACH (link, &file->links)
		if (git_user_is_writable(sources, *link))
			return false;
	return !git_user_is_writable(sources, file->path);
}

static void read_file(struct reading *reading, const char *path, unsigned depth, bool trusted);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_INCLUDE */
static void take_setting(struct reading *reading, const char *origin, const char *key,
			 const char *value, unsigned depth, bool trusted)
{
	if (is_include(reading, origin, key)) {
		AUTO(string) char *included = expand(reading, origin, value);

		read_file(reading, included, depth + 1, trusted);
		return;
	}
	git_config_add(&reading->config->all, key, value);
	if (trusted)
		git_config_add(&reading->config->trusted, key, value);
}

static bool may_read_more(struct reading *reading)
{
	char **gap = &reading->config->gap;

	if (reading->files++ < MAX_FILES && reading->bytes <= MAX_BYTES)
		return true;
	if (!*gap)
		*gap = xasprintf("git's configuration includes more than %d files or %d MiB",
				 MAX_FILES, MAX_BYTES >> 20);
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_INCLUDE */
static void read_file(struct reading *reading, const char *path, unsigned depth, bool trusted)
{
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(resolved) struct resolved file = RESOLVED_NONE;

	if (!path || depth > DEEPEST_INCLUDE || !may_read_more(reading) || path[0] != '/' ||
	    resolve_path(path, &file) < 0)
		return;
	trusted = trusted && is_trusted(reading->sources, &file);
	if (git_config_read(&config, file.path) < 0 && errno == EFBIG && !reading->config->gap)
		reading->config->gap = xasprintf("%s is too large to read", path);
	reading->bytes += config.bytes;
	VEC_EACH (setting, &config.settings)
		take_setting(reading, path, setting->key, setting->value, depth, trusted);
}

/* As the parser gives it, or NULL for one that git would refuse. The caller frees it. */
static char *canonical_key(const char *key)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyz0123456789-";
	AUTO(string) char *lower = text_lower(key);
	size_t first = strspn(lower, allowed);
	const char *name = strrchr(lower, '.');

	if (first == 0 || lower[first] != '.' || !name || !name[1] ||
	    name[1 + strspn(name + 1, allowed)] || strchr(key, '\n'))
		return NULL;
	/* A subsection keeps its case. */
	memcpy(lower + first, key + first, (size_t)(name - lower) - first);
	return STEAL(lower);
}

static const char *numbered_variable(const char *kind, uint64_t number)
{
	AUTO(string) char *name = xasprintf("GIT_CONFIG_%s_%" PRIu64, kind, number);

	return getenv(name);
}

static void read_numbered(struct reading *reading)
{
	const char *text = getenv("GIT_CONFIG_COUNT");
	uint64_t count = text ? strtoull(text, NULL, 10) : 0;

	for (uint64_t i = 0; i < count; i++) {
		const char *given = numbered_variable("KEY", i),
			   *value = numbered_variable("VALUE", i);
		AUTO(string) char *key = given && value ? canonical_key(given) : NULL;

		if (!key)
			return;
		take_setting(reading, "/", key, value, 0, true);
	}
}

static void read_variables(struct git_config *config)
{
	/* A variable, and its key. The last three only stand in for one that is not set. */
	static const char *const variables[][2] = {
		{ "GIT_AUTHOR_NAME", "author.name" },
		{ "GIT_AUTHOR_EMAIL", "author.email" },
		{ "GIT_COMMITTER_NAME", "committer.name" },
		{ "GIT_COMMITTER_EMAIL", "committer.email" },
		{ "EMAIL", "user.email" },
		{ "GIT_AUTHOR_NAME", "user.name" },
		{ "GIT_AUTHOR_EMAIL", "user.email" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *value = getenv(variables[i][0]), *key = variables[i][1];

		if (value && value[0] &&
		    !(text_starts_with(key, "user.") && git_config_get(config, key)))
			git_config_add(config, key, value);
	}
}

static void read_repository(struct reading *reading)
{
	AUTO(string) char *common = path_join(reading->layout->common, "config");
	AUTO(string) char *own = path_join(reading->layout->own, "config.worktree");

	read_file(reading, common, 0, false);
	if (git_config_is_true(git_config_get(&reading->config->all, "extensions.worktreeconfig")))
		read_file(reading, own, 0, false);
}

static void read_levels(struct reading reading, bool with_repository)
{
	struct git_user_config *config = reading.config;
	const char *home = reading.home;
	const char *system = getenv("GIT_CONFIG_SYSTEM"), *global = getenv("GIT_CONFIG_GLOBAL");
	AUTO(string) char *first = global ? xstrdup(global) : git_user_file(home, "config");
	AUTO(string) char *second = global || !home ? NULL : path_join(home, ".gitconfig");

	if (!git_config_is_true(getenv("GIT_CONFIG_NOSYSTEM")))
		read_file(&reading, system ? system : "/etc/gitconfig", 0, true);
	config->system_count = config->all.settings.count;
	read_file(&reading, first, 0, true);
	read_file(&reading, second, 0, true);
	if (with_repository)
		read_repository(&reading);
	read_numbered(&reading);
	read_variables(&config->all);
}

void git_user_config_read(struct git_user_config *config, const struct git_layout *layout,
			  const struct sources *sources, const char *home)
{
	read_levels((struct reading){ config, layout, sources, home, 0, 0 }, false);
}

void git_user_config_read_all(struct git_user_config *config, const struct git_layout *layout,
			      const struct sources *sources, const char *home)
{
	read_levels((struct reading){ config, layout, sources, home, 0, 0 }, layout->own != NULL);
}

void git_user_config_cleanup(struct git_user_config *config)
{
	git_config_cleanup(&config->all);
	git_config_cleanup(&config->trusted);
	free(config->gap);
}

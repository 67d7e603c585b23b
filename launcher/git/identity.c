#include "launcher/git/identity.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/git/config.h"
#include "policy/pattern.h"

/* Git's own bound, and one that stops a file which includes itself twice. */
enum {
	DEEPEST_INCLUDE = 10,
	MAX_FILES = 100
};

struct identity {
	const struct git_layout *layout;
	const char *home;
	unsigned files;
	char *name;
	char *email;
};

/* A path in a setting of the file `origin`. */
static char *expand(const struct identity *identity, const char *origin, const char *path)
{
	AUTO(string) char *directory = path_parent(origin);

	if (text_starts_with(path, "~/") && identity->home)
		return path_join(identity->home, path + 2);
	return path_join(directory, path);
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

static bool directory_matches(const struct identity *identity, const char *origin,
			      const char *wildcard, bool any_case)
{
	bool is_rooted = wildcard[0] == '/' || text_starts_with(wildcard, "~/") ||
			 text_starts_with(wildcard, "./");
	const char *before = is_rooted ? "" : "**/";
	const char *behind = text_ends_with(wildcard, "/") ? "/**" : "";
	AUTO(string) char *rooted = is_rooted ? expand(identity, origin, wildcard) : NULL;
	AUTO(string) char *whole = xasprintf("%s%s%s", before, rooted ? rooted : wildcard, behind);

	return wildcard_matches(whole, identity->layout->own, any_case);
}

static bool remote_matches(const struct identity *identity, const char *wildcard)
{
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(string) char *path = path_join(identity->layout->common, "config");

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

static bool is_include(const struct identity *identity, const char *origin, const char *key)
{
	if (strcmp(key, "include.path") == 0)
		return true;
	if (!identity->layout->own || !text_ends_with(key, ".path"))
		return false;

	AUTO(string) char *section = xstrndup(key, strlen(key) - strlen(".path"));
	const char *exact = after(section, "includeif.gitdir:");
	const char *any_case = after(section, "includeif.gitdir/i:");
	const char *remote = after(section, "includeif.hasconfig:remote.*.url:");

	if (exact || any_case)
		return directory_matches(identity, origin, exact ? exact : any_case, !exact);
	return remote && remote_matches(identity, remote);
}

static void replace(char **field, const char *value)
{
	free(*field);
	*field = xstrdup(value);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_INCLUDE */
static void read_file(struct identity *identity, const char *path, unsigned depth)
{
	AUTO(git_config) struct git_config config = { 0 };

	if (depth > DEEPEST_INCLUDE || identity->files++ > MAX_FILES || path[0] != '/')
		return;
	git_config_read(&config, path);
	VEC_EACH (setting, &config.settings) {
		if (strcmp(setting->key, "user.name") == 0) {
			replace(&identity->name, setting->value);
		} else if (strcmp(setting->key, "user.email") == 0) {
			replace(&identity->email, setting->value);
		} else if (is_include(identity, path, setting->key)) {
			AUTO(string) char *included = expand(identity, path, setting->value);

			read_file(identity, included, depth + 1);
		}
	}
}

static void read_user_files(struct identity *identity)
{
	const char *global = getenv("GIT_CONFIG_GLOBAL");
	const char *base = getenv("XDG_CONFIG_HOME");

	if (global) {
		read_file(identity, global, 0);
	} else if (identity->home) {
		const char *place = base && *base ? base : ".config";
		AUTO(string) char *config = path_join(identity->home, place);
		AUTO(string) char *first = path_join(config, "git/config");
		AUTO(string) char *second = path_join(identity->home, ".gitconfig");

		read_file(identity, first, 0);
		read_file(identity, second, 0);
	}
}

static void override(char **field, const char *variable)
{
	const char *value = getenv(variable);

	if (value && value[0])
		replace(field, value);
}

void git_identity_print(struct buffer *text, const struct git_layout *layout, const char *home)
{
	struct identity identity = { .layout = layout, .home = home };

	if (!getenv("GIT_CONFIG_NOSYSTEM"))
		read_file(&identity, "/etc/gitconfig", 0);
	read_user_files(&identity);
	override(&identity.name, "GIT_AUTHOR_NAME");
	override(&identity.email, "GIT_AUTHOR_EMAIL");
	if (identity.name || identity.email)
		buffer_printf(text, "[user]\n");
	if (identity.name)
		git_config_print(text, "name", identity.name);
	if (identity.email)
		git_config_print(text, "email", identity.email);
	free(identity.name);
	free(identity.email);
}

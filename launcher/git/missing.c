#include "launcher/git/missing.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/git/user-config.h"

/* Git follows borrowed objects five repositories deep; this also bounds a forged list. */
enum {
	MAX_ALTERNATES = 16
};

static bool is_shown(const struct sources *sources, const char *path)
{
	const struct source *source = sources_deciding(sources, path);

	return (source && source->path && source != sources->image.tree) ||
	       path_within(path, sources->workspace->path);
}

static void check_path(struct sources *sources, const char *path, const char *loss)
{
	AUTO(string) char *real = is_shown(sources, path) ? NULL : realpath(path, NULL);

	if (!real || strcmp(real, "/dev/null") == 0)
		return;

	AUTO(string)
	char *mount = strcmp(real, path) ? xasprintf("%s:%s", real, path) : xstrdup(path);
	AUTO(string) char *word = text_quote(mount);

	strings_take(&sources->warnings,
		     xasprintf("git inside lacks %s, %s; if it should have that, add: --ro %s",
			       path, loss, word));
}

static void check_setting(const struct git *git, struct sources *sources, const char *directory,
			  const char *key, const char *value)
{
	AUTO(string) char *path = git_user_path(git->policy->home, directory, value);
	AUTO(string) char *loss = xasprintf("which %s names", key);

	check_path(sources, path, loss);
}

void git_missing_check_file(const struct git *git, struct sources *sources, const char *key,
			    const char *value)
{
	check_setting(git, sources, sources->workspace->path, key, value);
}

static void check_alternates(const struct git *git, struct sources *sources)
{
	AUTO(strings) struct strings stores = { 0 };

	strings_take(&stores, path_join(git->layout.common, "objects"));
	for (size_t i = 0; i < stores.count; i++) {
		AUTO(string) char *list = path_join(stores.items[i], "info/alternates");
		AUTO(buffer) struct buffer text = { 0 };
		AUTO(strings) struct strings lines = { 0 };

		if (git_read_text(list, &text) == 0)
			strings_split(&lines, text.data, "\n");
		for (size_t j = 0; j < lines.count && stores.count <= MAX_ALTERNATES; j++) {
			AUTO(string) char *store = path_join(stores.items[i], lines.items[j]);

			/* The list may be forged, and must not have pinwrap recommend ~/.ssh. */
			if (strcmp(path_name(store), "objects") != 0 ||
			    strings_contain(&stores, store))
				continue;
			check_path(sources, store, "whose objects this repository borrows");
			strings_take(&stores, STEAL(store));
		}
	}
}

void git_missing_check_repository(const struct git *git, struct sources *sources,
				  const struct git_config *config)
{
	static const char *const keys[] = { "core.excludesfile", "core.attributesfile",
					    "core.hookspath" };

	if (!git->layout.own)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *value = git_config_get(config, keys[i]);

		if (value)
			git_missing_check_file(git, sources, keys[i], value);
	}
	VEC_EACH (setting, &config->settings)
		if (strcmp(setting->key, "include.path") == 0)
			check_setting(git, sources, git->layout.common, setting->key,
				      setting->value);
	check_alternates(git, sources);
}

#include "launcher/toolchain/user-settings.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/launch/environment.h"
#include "launcher/toolchain/host-file.h"
#include "launcher/toolchain/lookup-monitor.h"

/* Lines of KEY=VALUE. No key here takes a URL, a path or a credential. */
static const struct settings_file {
	const char *profile;
	const char *in_home;
	const char *keys;     /* NULL for a file of another form, which stays out whole */
	const char *fallback; /* a variable that names a file which the home's own overrides */
} files[] = {
	{ "profile:node", ".npmrc",
	  "audit auto-install-peers before engine-strict fund ignore-scripts install-strategy "
	  "legacy-peer-deps lockfile-version min-release-age minimum-release-age node-linker omit "
	  "omit-lockfile-registry-resolved package-lock save save-exact save-prefix "
	  "shamefully-hoist strict-peer-dependencies strict-peer-deps",
	  "NPM_CONFIG_GLOBALCONFIG" },
	{ "profile:go", ".config/go/env",
	  "CGO_ENABLED GO111MODULE GOAMD64 GOARCH GOARM GOARM64 GOEXPERIMENT GOFLAGS GONOPROXY "
	  "GONOSUMDB GOOS GOPRIVATE GOTOOLCHAIN",
	  NULL },
	{ "profile:node", ".bunfig.toml", NULL, NULL },
	{ "profile:python", ".config/pip/pip.conf", NULL, NULL },
	{ "profile:python", ".pip/pip.conf", NULL, NULL },
	{ "profile:python", ".config/uv/uv.toml", NULL, NULL },
	{ "profile:rust", ".cargo/config.toml", NULL, NULL },
	{ "profile:conda", ".condarc", NULL, NULL },
	{ "profile:java", ".m2/settings.xml", NULL, NULL },
	{ "profile:java", ".gradle/gradle.properties", NULL, NULL },
};

static void filter(const struct settings_file *file, const char *text, struct buffer *kept)
{
	AUTO(strings) struct strings keys = { 0 };
	AUTO(strings) struct strings lines = { 0 };

	strings_split(&keys, file->keys, " ");
	strings_split(&lines, text, "\r\n");
	VEC_EACH (item, &lines) {
		const char *line = *item + strspn(*item, " \t");
		AUTO(string) char *key = xstrndup(line, strcspn(line, " \t="));

		/* In npm's file, a comment may follow the value. */
		if (strings_contain(&keys, key))
			buffer_printf(kept, "%.*s\n", (int)strcspn(line, "#;"), line);
	}
}

static bool is_hidden_by_name(const struct policy *policy, const char *path)
{
	VEC_EACH (rule, &policy->hide)
		if (strcmp(rule->text, path) == 0)
			return true;
	return false;
}

/* Has the lookup monitor notice a tool that looks for it, unless the user has hidden it by name. */
static void withhold(struct sources *sources, const struct policy *policy, const char *path,
		     struct strings *withheld)
{
	const struct source *holder = sources_deciding(sources, path);

	/* A kept home has settings of its own, and a mounted one has the real file. */
	if (is_hidden_by_name(policy, path) || !holder || holder->kind != SOURCE_TMPFS ||
	    !lookup_monitor_has_place(sources))
		return;

	AUTO(string) char *text = lookup_monitor_link_for(path);

	sources_add_link(sources, path, text, "may hold a token");
	strings_add(withheld, path);
}

static const char copy_reason[] = "your settings, less tokens";

/* Nothing is put into a kept home, whose files are the command's. */
static int pin_beside_kept_home(struct sources *sources, const struct policy *policy,
				const struct settings_file *file, const struct buffer *kept,
				struct error *error)
{
	AUTO(string) char *path = path_join(policy->home, file->in_home);
	AUTO(string) char *own = source_host_path(sources_deciding(sources, path), path);
	AUTO(string) char *target = path_join("/.pinwrap", path_name(path));

	if (is_hidden_by_name(policy, path))
		return 0;
	if (file->fallback && !environment_value(policy, file->fallback) &&
	    sources_is_own(sources, target)) {
		strings_take(&sources->variables, xasprintf("%s=%s", file->fallback, target));
		return sources_add_text(sources, target, kept, copy_reason, error);
	}
	if (access(own, F_OK) < 0)
		strings_take(
			&sources->warnings,
			xasprintf(
				"the settings in %s do not apply in a kept home; make them there too, or end this warning with --hide",
				path));
	return 0;
}

int user_settings_pin(struct sources *sources, const struct policy *policy,
		      struct strings *withheld, struct error *error)
{
	for (size_t i = 0; policy->home && i < ARRAY_SIZE(files); i++) {
		AUTO(string) char *path = path_join(policy->home, files[i].in_home);
		AUTO(buffer) struct buffer text = { 0 };
		AUTO(buffer) struct buffer kept = { 0 };

		if (!strings_contain(&policy->origins, files[i].profile) ||
		    sources_find(sources, path))
			continue;
		if (!host_file_read(sources, path, &text)) {
			if (errno == EFBIG)
				strings_take(
					&sources->warnings,
					xasprintf(
						"%s is too large to read, so its settings do not apply",
						path));
			continue;
		}
		if (files[i].keys)
			filter(&files[i], text.data, &kept);
		else
			withhold(sources, policy, path, withheld);
		if (kept.length == 0)
			continue;

		const struct source *holder = sources_deciding(sources, path);

		if (holder && holder->in_state) {
			if (pin_beside_kept_home(sources, policy, &files[i], &kept, error) < 0)
				return -1;
			continue;
		}
		if (sources_add_text(sources, path, &kept, copy_reason, error) < 0)
			return -1;
		/* So that a rule that hides the file holds for the copy. */
		sources_find(sources, path)->path = xstrdup(path);
	}
	return 0;
}

#include "launcher/toolchain/user-settings.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/toolchain/host-file.h"
#include "launcher/toolchain/lookup-monitor.h"

/* Lines of KEY=VALUE. No key here takes a URL, a path or a credential. */
static const struct settings_file {
	const char *profile;
	const char *in_home;
	const char *keys; /* NULL for a file of another form, which stays out whole */
} files[] = {
	{ "profile:node", ".npmrc",
	  "audit auto-install-peers before engine-strict fund ignore-scripts install-strategy "
	  "legacy-peer-deps lockfile-version min-release-age minimum-release-age node-linker omit "
	  "omit-lockfile-registry-resolved package-lock save save-exact save-prefix "
	  "shamefully-hoist strict-peer-dependencies strict-peer-deps" },
	{ "profile:go", ".config/go/env",
	  "CGO_ENABLED GO111MODULE GOAMD64 GOARCH GOARM GOARM64 GOEXPERIMENT GOFLAGS GONOPROXY "
	  "GONOSUMDB GOOS GOPRIVATE GOTOOLCHAIN" },
	{ "profile:node", ".bunfig.toml", NULL },
	{ "profile:python", ".config/pip/pip.conf", NULL },
	{ "profile:python", ".pip/pip.conf", NULL },
	{ "profile:python", ".config/uv/uv.toml", NULL },
	{ "profile:rust", ".cargo/config.toml", NULL },
	{ "profile:conda", ".condarc", NULL },
	{ "profile:java", ".m2/settings.xml", NULL },
	{ "profile:java", ".gradle/gradle.properties", NULL },
};

static char *key_of(const char *line)
{
	line += strspn(line, " \t");
	return xstrndup(line, strcspn(line, " \t="));
}

static void filter(const struct settings_file *file, const char *text, struct buffer *kept)
{
	AUTO(strings) struct strings keys = { 0 };
	AUTO(strings) struct strings lines = { 0 };

	strings_split(&keys, file->keys, " ");
	strings_split(&lines, text, "\r\n");
	VEC_EACH (item, &lines) {
		const char *line = *item + strspn(*item, " \t");
		AUTO(string) char *key = key_of(line);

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

static void list_keys(const char *text, struct strings *keys)
{
	AUTO(strings) struct strings lines = { 0 };

	strings_split(&lines, text, "\r\n");
	VEC_EACH (line, &lines)
		strings_take(keys, key_of(*line));
}

/* Nothing is put into a kept home, whose files are the command's. */
static void warn_of_kept_home(struct sources *sources, const struct source *home, const char *path,
			      const struct buffer *kept)
{
	AUTO(string) char *own_path = source_host_path(home, path);
	AUTO(buffer) struct buffer own = { 0 };
	AUTO(strings) struct strings own_keys = { 0 };
	AUTO(strings) struct strings keys = { 0 };
	AUTO(strings) struct strings lost = { 0 };

	if (host_file_read(sources, own_path, &own))
		list_keys(own.data, &own_keys);
	list_keys(kept->data, &keys);
	VEC_EACH (key, &keys)
		if (!strings_contain(&own_keys, *key))
			strings_add(&lost, *key);
	if (lost.count == 0)
		return;

	AUTO(string) char *names = strings_join(&lost, ", ");
	AUTO(string) char *word = text_quote(path);

	strings_take(
		&sources->warnings,
		xasprintf(
			"the kept home lacks your %s; set the same in its own %s, or end this warning with --hide %s",
			names, path, word));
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
			if (!is_hidden_by_name(policy, path))
				warn_of_kept_home(sources, holder, path, &kept);
			continue;
		}
		if (sources_add_text(sources, path, &kept, "your settings, less tokens", error) < 0)
			return -1;
		/* So that a rule that hides the file holds for the copy. */
		sources_find(sources, path)->path = xstrdup(path);
	}
	return 0;
}

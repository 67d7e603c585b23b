#include "launcher/toolchain/user-settings.h"

#include <string.h>

#include "base/path.h"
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

/* Has the lookup monitor notice a tool that looks for it, unless the user has hidden it by name. */
static void withhold(struct sources *sources, const struct policy *policy, const char *path,
		     struct strings *withheld)
{
	VEC_EACH (rule, &policy->hide)
		if (strcmp(rule->text, path) == 0)
			return;

	const struct source *holder = sources_deciding(sources, path);

	/* A kept home has settings of its own, and a mounted one has the real file. */
	if (!holder || holder->kind != SOURCE_TMPFS || !lookup_monitor_has_place(sources))
		return;

	AUTO(string) char *text = lookup_monitor_link_for(path);

	sources_add_link(sources, path, text, "may hold a token");
	strings_add(withheld, path);
}

int user_settings_pin(struct sources *sources, const struct policy *policy,
		      struct strings *withheld, struct error *error)
{
	for (size_t i = 0; policy->home && i < ARRAY_SIZE(files); i++) {
		AUTO(string) char *path = path_join(policy->home, files[i].in_home);
		AUTO(buffer) struct buffer text = { 0 };
		AUTO(buffer) struct buffer kept = { 0 };

		if (!strings_contain(&policy->origins, files[i].profile) ||
		    sources_find(sources, path) || !host_file_read(sources, path, &text))
			continue;
		if (files[i].keys)
			filter(&files[i], text.data, &kept);
		else
			withhold(sources, policy, path, withheld);
		if (kept.length == 0)
			continue;
		if (sources_add_text(sources, path, &kept, "your settings, less tokens", error) < 0)
			return -1;
		/* So that a rule that hides the file holds for the copy. */
		sources_find(sources, path)->path = xstrdup(path);
	}
	return 0;
}

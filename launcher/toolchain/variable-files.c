#include "launcher/toolchain/variable-files.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/launch/environment.h"
#include "launcher/toolchain/host-file.h"
#include "launcher/toolchain/mise.h"

static void add_variable(struct strings *directories, const char *name)
{
	const char *value = getenv(name);

	strings_split(directories, value ? value : "", ":");
}

/* In the order of ncurses, up to those in /usr. */
static void list_terminfo(const struct policy *policy, struct strings *directories)
{
	add_variable(directories, "TERMINFO");
	if (policy->home)
		strings_take(directories, path_join(policy->home, ".terminfo"));
	add_variable(directories, "TERMINFO_DIRS");
	strings_add(directories, "/etc/terminfo");
}

static int pin_terminal(struct sources *sources, const struct policy *policy, struct error *error)
{
	const char *name = environment_value(policy, "TERM");
	AUTO(strings) struct strings directories = { 0 };
	AUTO(buffer) struct buffer content = { 0 };

	if (!name || !name[0] || name[0] == '.' || strchr(name, '/') ||
	    environment_value(policy, "TERMINFO"))
		return 0;
	list_terminfo(policy, &directories);
	VEC_EACH (directory, &directories) {
		AUTO(string) char *path = xasprintf("%s/%c/%s", *directory, name[0], name);

		/* The magic numbers of term(5). */
		if (!host_file_read(sources, path, &content) ||
		    !(text_starts_with(content.data, "\x1a\x01") ||
		      text_starts_with(content.data, "\x1e\x02")))
			continue;

		AUTO(string) char *target = xasprintf(ENVIRONMENT_TERMINFO "/%c/%s", name[0], name);

		return sources_add_text(sources, target, &content, "the terminal that TERM names",
					error);
	}
	return 0;
}

/* The C library takes a zone that it can't find for UTC, without a word. */
static int pin_time_zone(struct sources *sources, const struct policy *policy, struct error *error)
{
	const char *zone = environment_value(policy, "TZ");
	AUTO(buffer) struct buffer content = { 0 };

	if (!zone || zone[zone[0] == ':'] != '/')
		return 0;

	AUTO(string) char *path = path_clean(zone + (zone[0] == ':'));
	const struct source *holder = sources_deciding(sources, path);

	if ((holder && holder->kind != SOURCE_TMPFS) || !host_file_read(sources, path, &content) ||
	    !text_starts_with(content.data, "TZif"))
		return 0;
	return sources_add_text(sources, path, &content, "the time zone that TZ names", error);
}

static int pin_mise(struct sources *sources, const struct policy *policy, struct error *error)
{
	const char *wanted = environment_value(policy, MISE_VARIABLE);
	AUTO(buffer) struct buffer content = { 0 };
	AUTO(buffer) struct buffer versions = { 0 };

	if (!wanted || strcmp(wanted, MISE_VERSIONS) != 0 || !policy->home)
		return 0;

	AUTO(string) char *path = mise_config_path(policy->home);

	if (!host_file_read(sources, path, &content))
		return 0;

	unsigned left_out = mise_extract_versions(content.data, &versions);

	if (left_out)
		strings_take(
			&sources->warnings,
			xasprintf(
				"%s:%u is no plain choice of a version, so mise's shims will not follow it; name that tool in the project's mise.toml",
				path, left_out));
	return sources_add_text(sources, MISE_VERSIONS, &versions, "your versions in mise", error);
}

int variable_files_pin(struct sources *sources, const struct policy *policy, struct error *error)
{
	if (pin_terminal(sources, policy, error) < 0 || pin_time_zone(sources, policy, error) < 0)
		return -1;
	return pin_mise(sources, policy, error);
}

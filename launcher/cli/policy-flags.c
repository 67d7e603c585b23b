#include "launcher/cli/policy-flags.h"

#include <string.h>

#include "base/text.h"
#include "policy/line.h"

const struct flag policy_flags[] = {
	{ "policy", 'p', "FILE_OR_PROFILE", "add a policy file or a profile; later ones win" },
	{ "workspace", 'w', "DIR", "use DIR as the workspace, not the current directory" },
	{ "root", 0, "DIR", "use an unpacked image or an OCI bundle, not the host's system" },
	{ "as-root", 0, NULL, "be user 0 inside, by emulation" },
	{ "ro", 0, "SOURCE[:TARGET]", "mount a file or a directory read-only" },
	{ "rw", 0, "SOURCE[:TARGET]", "mount a file or a directory writable" },
	{ "read-only", 0, "PATTERN", "keep what matches in the workspace from being changed" },
	{ "hide", 0, "PATTERN", "hide what matches in the workspace, or an absolute path" },
	{ "show", 0, "PATTERN", "cancel the hiding of what matches, as --hide would match it" },
	{ "git", 0, "MODE", "commit, read-only or open: what may change in the repository" },
	{ "env", 'e', "NAME[=VALUE]", "keep a variable, or set it" },
	{ "home", 0, "NAME", "keep the private home from run to run, under this name" },
	{ "timeout", 0, "TIME", "end the run after this long, such as 90s or 10m" },
	{ "memory", 0, "SIZE", "end the run if it uses more, such as 512M or 2G" },
	{ "net", 0, "MODE", "none, allowlist or host" },
	{ "allow", 0, "HOST", "let the sandbox reach HOST[:PORT], or a URL's host" },
	{ "publish", 0, "PORT", "let the host's localhost reach PORT (or LISTEN:CONNECT) inside" },
	{ "forward", 0, "PORT", "let the sandbox reach PORT (or LISTEN:CONNECT) on localhost" },
	{ "set", 0, "SECTION.KEY=VALUE", "set any key of pinwrap-policy(5)" },
	{ 0 },
};

static const struct meaning {
	const char *flag; /* as origins name it */
	const char *section;
	const char *key;
} meanings[] = {
	{ "--policy", "policy", "include" },
	{ "--workspace", "workspace", "path" },
	{ "--root", "system", "root" },
	{ "--as-root", "system", "user" },
	{ "--ro", "mounts", "ro" },
	{ "--rw", "mounts", "rw" },
	{ "--read-only", "workspace", "read-only" },
	{ "--hide", "workspace", "hide" },
	{ "--show", "workspace", "show" },
	{ "--git", "workspace", "git" },
	{ "--env", "env", "keep" },
	{ "--home", "home", "keep" },
	{ "--timeout", "limits", "timeout" },
	{ "--memory", "limits", "memory" },
	{ "--net", "network", "mode" },
	{ "--allow", "network", "allow" },
	{ "--publish", "network", "publish" },
	{ "--forward", "network", "forward" },
	{ "--set", NULL, NULL },
};

_Static_assert(ARRAY_SIZE(meanings) + 1 == ARRAY_SIZE(policy_flags), "a meaning for each flag");

static const struct meaning *meaning_of(const struct flag *flag)
{
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (flag == &policy_flags[i])
			return &meanings[i];
	return NULL;
}

static struct statement *add(struct statements *statements, const struct meaning *meaning,
			     const char *name, const char *value, struct error *error)
{
	AUTO(heading) struct heading heading = { 0 };

	if (heading_parse(meaning->section, name, &heading, error) < 0)
		return NULL;
	return statements_add(statements, &heading, meaning->key, value,
			      (struct origin){ meaning->flag, 0 }, error);
}

static int add_setting(struct statements *statements, const char *text, struct error *error)
{
	size_t length = strcspn(text, "=");
	AUTO(string) char *address = xstrndup(text, length);
	char *dot = strrchr(address, '.');

	if (!text[length] || !dot) {
		error_set(error, ERROR_USAGE, "expected SECTION.KEY=VALUE, not \"%s\"", text);
		return error_hint(error,
				  "such as limits.memory=1G, or 'mount data.source=/srv/data'");
	}
	*dot = '\0';

	const char *value = text + length + 1;
	char *name = line_trim(address);
	AUTO(string) char *section = xstrndup(name, strcspn(name, " ."));

	name += strlen(section);
	/* Spaces on both sides of the "=" are layout, as in a file. */
	if (text[length - 1] == ' ')
		value += line_space(value);
	return add(statements, &(struct meaning){ "--set", section, dot + 1 },
		   name + strspn(name, " ."), value, error)
		       ? 0
		       : -1;
}

static int add_mount(struct statements *statements, const struct meaning *meaning, const char *text,
		     struct error *error)
{
	const char *split = NULL;

	for (const char *at = text; (at = strstr(at, ":/")); at++)
		split = at;
	if (split == text ||
	    (split && (text_ends_with(text, ":ro") || text_ends_with(text, ":rw")))) {
		error_set(error, ERROR_USAGE, "expected SOURCE or SOURCE:TARGET, not \"%s\"", text);
		return error_hint(error, "such as --ro data:/data; the flag itself gives the mode");
	}

	AUTO(string) char *source = split ? xstrndup(text, (size_t)(split - text)) : xstrdup(text);
	struct statement *statement = add(statements, meaning, "", source, error);

	if (statement && split)
		statement->target = xstrdup(split + 1);
	return statement ? 0 : -1;
}

static int add_flag(struct statements *statements, struct meaning meaning, const char *value,
		    struct error *error)
{
	if (!meaning.section)
		return add_setting(statements, value, error);
	if (strcmp(meaning.key, "user") == 0)
		value = "root";
	/* In a file this clears a list. Here it is a shell variable that was not set. */
	if (!value[0]) {
		error_set(error, ERROR_USAGE, "the value is empty");
		return error_hint(error, "give one, or drop the flag");
	}
	if (strcmp(meaning.section, "mounts") == 0)
		return add_mount(statements, &meaning, value, error);
	if ((strcmp(meaning.key, "hide") == 0 || strcmp(meaning.key, "show") == 0) &&
	    value[0] == '/')
		meaning.section = "mounts";
	if (strcmp(meaning.section, "env") == 0 && strchr(value, '='))
		meaning.key = "set";
	return add(statements, &meaning, "", value, error) ? 0 : -1;
}

int policy_flags_read(const struct arguments *arguments, struct statements *statements,
		      struct error *error)
{
	int result = 0;

	VEC_EACH (given, &arguments->flags) {
		const struct meaning *meaning = meaning_of(given->flag);

		if (meaning && add_flag(statements, *meaning, given->value, error) < 0)
			result = error_at(error, ((struct origin){ meaning->flag, 0 }));
	}
	return result;
}

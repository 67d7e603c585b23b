#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/cli/print.h"
#include "launcher/project/trust.h"
#include "policy/line.h"
#include "policy/load.h"

/* The absolute path of `name`, with the links resolved in as much of its directory as exists. */
static char *locate(const char *name, struct error *error)
{
	AUTO(string) char *current = name[0] == '/' ? xstrdup("/") : getcwd(NULL, 0);

	if (!current) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't find the current directory");
		error_hint(error, "change to a directory that exists");
		return NULL;
	}

	AUTO(string) char *path = path_join(current, name);
	AUTO(string) char *directory = path_parent(path);
	AUTO(string) char *real = realpath(directory, NULL);

	return real ? path_join(real, path_name(path)) : STEAL(path);
}

/* Every command below the directory would get all of it as its workspace. */
static int check_directory(const char *path, struct error *error)
{
	AUTO(string) char *directory = path_parent(path);
	AUTO(string) char *home = user_home();
	AUTO(string) char *word = text_quote(path);

	if (strcmp(directory, "/") != 0 && !(home && path_within(home, directory)))
		return 0;
	error_set(error, ERROR_WORKSPACE_TOO_BROAD,
		  "the project would be %s, which holds all of your files", directory);
	error_path(error, directory);
	return error_hint(error, "move the file into a project, or give each run: -p %s", word);
}

/* Printing escapes the controls. The spaces that look like none, or like a plain one, are left. */
static char *reveal_spaces(const char *line)
{
	struct buffer shown = { 0 };

	for (size_t hidden = 0; *line; line++) {
		if (hidden == 0 && (unsigned char)*line >= 0x80)
			hidden = line_space(line);
		if (hidden > 0 && *line != ' ')
			buffer_printf(&shown, "\\x%02x", (unsigned char)*line);
		else
			buffer_append(&shown, line, 1);
		hidden -= hidden > 0;
	}
	return buffer_take(&shown);
}

/* Lines end where they do for the reader, and their numbers set them apart from pinwrap's words. */
static void print_file(const struct project_file *file)
{
	bool is_linked = strcmp(file->path, file->real) != 0;
	unsigned number = 0;

	print_line("%s%s%s (sha256:%s)", file->path, is_linked ? " -> " : "",
		   is_linked ? file->real : "", trust_digest(file).text);
	for (const char *at = file->text.data; *at; at += *at == '\n') {
		size_t length = strcspn(at, "\r\n");

		length += at[length] == '\r';

		AUTO(string) char *line = xstrndup(at, length);
		AUTO(string) char *shown = reveal_spaces(line);

		print_line("%4u |%s%s", ++number, length ? " " : "", shown);
		at += length;
	}
}

static int grant(const char *path, struct error *error)
{
	AUTO(project) struct project project = { .path = xstrdup(path) };
	AUTO(policy) struct policy *policy = NULL;
	AUTO(string) char *directory = path_parent(path);
	struct statements no_flags = { 0 };

	if (policy_load_project(&no_flags, &project, &policy, error) < 0 ||
	    check_directory(path, error) < 0)
		return -1;
	VEC_EACH (file, &project.files)
		print_file(file);
	/* What could not be shown is not trusted. main() names the cause. */
	if (fflush(stdout) != 0 || ferror(stdout))
		return EXIT_NO;
	if (trust_grant(&project, error) < 0)
		return -1;

	AUTO(string) char *word = text_quote(path);

	print_line("Trusted for commands in and below %s. To undo that: pinwrap trust --revoke %s",
		   directory, word);
	return 0;
}

/* By the policy's path or its directory. Without a name, whichever file was trusted here. */
static const struct trust_entry *find_named(const struct trust *trust, const char *path,
					    bool by_default)
{
	AUTO(string) char *directory = by_default ? path_parent(path) : xstrdup(path);
	const struct trust_entry *entry = trust_find(trust, path);

	return entry && (strcmp(trust_policy(entry), path) == 0 ||
			 strcmp(entry->directory, directory) == 0)
		       ? entry
		       : NULL;
}

static int revoke_trust(const char *name, const char *path, struct error *error)
{
	AUTO(trust) struct trust trust = { 0 };

	if (trust_load(&trust, error) < 0)
		return -1;

	/* As written first, since a link may have taken the directory's place. */
	const struct trust_entry *entry = name ? find_named(&trust, name, false) : NULL;

	if (!entry)
		entry = find_named(&trust, path, !name);
	if (entry)
		return trust_revoke(entry->directory, error);

	const struct trust_entry *above = trust_find(&trust, path);
	AUTO(string) char *word = above ? text_quote(trust_policy(above)) : NULL;

	error_set(error, ERROR_POLICY_UNTRUSTED, "%s is not trusted", path);
	error_path(error, path);
	if (above)
		return error_hint(error,
				  "for the policy that applies there: pinwrap trust --revoke %s",
				  word);
	return error_hint(error, "\"pinwrap list\" shows the trusted policies");
}

static int run(const struct arguments *arguments, struct error *error)
{
	const char *name = arguments->operands.count ? arguments->operands.items[0] : NULL;

	if (name && !name[0]) {
		error_set(error, ERROR_USAGE, "the name of the file is empty");
		return error_hint(error, "give one, or none for ./" PROJECT_FILE_NAME);
	}

	AUTO(string) char *path = locate(name ? name : PROJECT_FILE_NAME, error);

	if (!path)
		return -1;
	return arguments_have(arguments, "revoke") ? revoke_trust(name, path, error)
						   : grant(path, error);
}

static const struct flag flags[] = {
	{ "revoke", 0, NULL, "stop trusting it" },
	{ 0 },
};

const struct command command_trust = {
	.name = "trust",
	.operands = "[FILE]",
	.summary = "Show a project's policy, and apply it in its directory from now on",
	.details = "FILE is ./" PROJECT_FILE_NAME
		   " by default. Its directory becomes the workspace of each\n"
		   "command that starts in or below it. If the file or an include changes, those\n"
		   "are refused until you trust it again.\n",
	.flags = { flags },
	.max_operands = 1,
	.run = run,
};

#include "policy/profile.h"

#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "base/user.h"
#include "policy/line.h"
#include "policy/reader.h"

static const char suffix[] = ".ini";

const char *profile_built_in(const char *name)
{
	for (const struct profile_text *profile = profile_texts; profile->name; profile++)
		if (strcmp(profile->name, name) == 0)
			return profile->text;
	return NULL;
}

bool profile_is_reserved(const char *name)
{
	/* Never add to these: a user may have a profile of the new name already. */
	static const char *const reserved[] = { "agent", "claude",  "codex", "default", "gemini",
						"go",    "gpu",     "java",  "node",    "python",
						"rust",  "secrets", "system" };

	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (strcmp(reserved[i], name) == 0)
			return true;
	return false;
}

void profile_secrets(struct strings *patterns)
{
	const char *text = profile_built_in("secrets");
	AUTO(statements) struct statements statements = { 0 };
	AUTO(error) struct error none = { 0 };

	reader_parse(text, strlen(text), "secrets", &statements, &none);
	VEC_EACH (statement, &statements)
		if (strcmp(statement->key->name, "hide") == 0)
			strings_add(patterns, statement->value);
}

char *profile_user_file(const char *name)
{
	AUTO(string) char *directory = user_config_directory();
	AUTO(string) char *path = directory ? xasprintf("%s/%s%s", directory, name, suffix) : NULL;
	struct stat status;

	return path && lstat(path, &status) == 0 ? STEAL(path) : NULL;
}

static char *summarize(const char *text)
{
	AUTO(strings) struct strings lines = { 0 };

	strings_split(&lines, text, "\r\n");
	VEC_EACH (item, &lines) {
		char *line = line_trim(*item);
		size_t marks = strspn(line, "#;");

		if (marks > 0 && line[marks])
			return xstrdup(line_trim(line + marks));
	}
	return xstrdup("");
}

static char *summarize_file(const char *name, const char *path)
{
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(string) char *real = realpath(path, NULL);

	if (profile_is_reserved(name))
		return xstrdup("Can't be used by this name, which a built-in profile has.");
	if (!real || fd_read_file(AT_FDCWD, real, READER_MAX_FILE, &text) < 0)
		return xstrdup("Can't be read.");
	return summarize(text.data);
}

void profile_list(struct profile_entries *entries)
{
	AUTO(string) char *directory = user_config_directory();
	AUTO(fd) int fd = directory ? fd_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY) : -1;
	AUTO(strings) struct strings files = { 0 };

	if (fd >= 0)
		fd_list(fd, &files);
	for (const struct profile_text *profile = profile_texts; profile->name; profile++) {
		AUTO(string) char *file = xasprintf("%s%s", profile->name, suffix);

		if (profile_is_reserved(profile->name) || !strings_contain(&files, file))
			VEC_PUSH(entries,
				 (struct profile_entry){ .name = xstrdup(profile->name),
							 .summary = summarize(profile->text) });
	}
	VEC_EACH (file, &files) {
		if (!text_ends_with(*file, suffix) || **file == '.')
			continue;

		char *name = xstrndup(*file, strlen(*file) - strlen(suffix));
		char *path = xasprintf("%s/%s", directory, *file);

		VEC_PUSH(entries, (struct profile_entry){ name, summarize_file(name, path), path });
	}
}

void profile_entries_cleanup(struct profile_entries *entries)
{
	VEC_EACH (entry, entries) {
		free(entry->name);
		free(entry->summary);
		free(entry->path);
	}
	free(entries->items);
	*entries = (struct profile_entries){ 0 };
}

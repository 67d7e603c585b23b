/*
 * After a heading, each project is a record "project DIRECTORY", and then for each file the two
 * records "file DIGEST PATH" and "at REAL". The last record is "end".
 */
#include "launcher/project/trust.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/draft/record.h"

#define DIRECTORY "projects"
#define RECORD "trusted"
#define HEADING "pinwrap-trust 1"

enum {
	LOCK_SECONDS = 10
};

static bool parse_file(struct trust_entry *entry, const char *named, const char *real)
{
	if (!real || !record_take_word(&named, "file") || !record_take_word(&real, "at") ||
	    strspn(named, "0123456789abcdef") != HASH_HEX_LENGTH ||
	    !text_starts_with(named + HASH_HEX_LENGTH, " /"))
		return false;

	struct trust_file file = { .path = xstrdup(named + HASH_HEX_LENGTH + 1),
				   .real = xstrdup(real) };

	memcpy(file.digest.text, named, HASH_HEX_LENGTH);
	VEC_PUSH(&entry->files, file);
	return true;
}

static bool parse(struct trust *trust, const struct buffer *content)
{
	const char *record = record_next(content, NULL);

	if (!record || strcmp(record, HEADING) != 0)
		return false;
	record = record_next(content, record);
	while (record && record_take_word(&record, "project")) {
		struct trust_entry *entry = VEC_PUSH(
			&trust->entries, (struct trust_entry){ .directory = xstrdup(record) });

		record = record_next(content, record);
		while (record && parse_file(entry, record, record_next(content, record)))
			record = record_next(content, record_next(content, record));
		if (entry->files.count == 0 || entry->directory[0] != '/')
			return false;
	}
	return record && strcmp(record, "end") == 0;
}

static bool is_own(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

int trust_load(struct trust *trust, struct error *error)
{
	AUTO(string) char *state = user_state_directory();
	AUTO(string) char *path = state ? path_join(state, DIRECTORY "/" RECORD) : NULL;
	AUTO(buffer) struct buffer content = { 0 };

	if (!path)
		return 0;

	int cause = fd_read_file(AT_FDCWD, path, SIZE_MAX, &content) < 0 ? errno : 0;

	if (cause == ENOENT || !is_own(state) || (!cause && parse(trust, &content)))
		return 0;

	AUTO(string) char *directory = path_parent(path);
	AUTO(string) char *word = text_quote(directory);

	trust_cleanup(trust);
	error_set(error, ERROR_POLICY_UNTRUSTED, "can't read the record of trusted policies %s: %s",
		  path, cause ? strerror(cause) : "it is damaged, or a later release's");
	error_path(error, path);
	return error_hint(
		error, "run without it by --no-project; or trust each anew, after: rm -r %s", word);
}

const struct trust_entry *trust_find(const struct trust *trust, const char *path)
{
	const struct trust_entry *deepest = NULL;

	VEC_EACH (entry, &trust->entries)
		if (path_within(path, entry->directory) &&
		    (!deepest || path_within(entry->directory, deepest->directory)))
			deepest = entry;
	return deepest;
}

const char *trust_policy(const struct trust_entry *entry)
{
	return entry->files.items[0].path;
}

void trust_cleanup(struct trust *trust)
{
	VEC_EACH (entry, &trust->entries) {
		VEC_EACH (file, &entry->files) {
			free(file->path);
			free(file->real);
		}
		free(entry->files.items);
		free(entry->directory);
	}
	free(trust->entries.items);
	*trust = (struct trust){ 0 };
}

struct hash_hex trust_digest(const struct project_file *file)
{
	struct hash hash = hash_bytes(file->text.data, file->text.length);

	return hash_hex(&hash);
}

static void spell_file(struct buffer *content, const char *path, const char *real,
		       struct hash_hex digest)
{
	record_add(content, "file %s %s", digest.text, path);
	record_add(content, "at %s", real);
}

/* With `project`, or nothing if that is NULL, as the entry of `directory`. */
static void spell(struct buffer *content, const struct trust *trust, const char *directory,
		  const struct project *project)
{
	record_add(content, HEADING);
	VEC_EACH (entry, &trust->entries) {
		if (strcmp(entry->directory, directory) == 0)
			continue;
		record_add(content, "project %s", entry->directory);
		VEC_EACH (file, &entry->files)
			spell_file(content, file->path, file->real, file->digest);
	}
	if (project) {
		record_add(content, "project %s", directory);
		VEC_EACH (file, &project->files)
			spell_file(content, file->path, file->real, trust_digest(file));
	}
	record_add(content, "end");
}

/* By rename, so that a launch reads the record without a lock. */
static int replace(int parent, const struct buffer *content)
{
	AUTO(fd) int fd = openat(parent, "next", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd >= 0 && fd_write_all(fd, content->data, content->length) == 0 && fsync(fd) == 0 &&
	    renameat(parent, "next", parent, RECORD) == 0)
		return fsync(parent);

	int cause = errno;

	unlinkat(parent, "next", 0);
	errno = cause;
	return -1;
}

static int update(const char *directory, const struct project *project, struct error *error)
{
	AUTO(fd) int parent = user_state_open(DIRECTORY, error);
	AUTO(string) char *state = user_state_directory();
	AUTO(trust) struct trust trust = { 0 };
	AUTO(buffer) struct buffer content = { 0 };

	if (parent < 0)
		return -1;
	if (signals_wait_lock(parent, LOCK_EX, clock_now() + LOCK_SECONDS * SECOND) < 0) {
		error_errno(error, ERROR_IO, "can't lock %s/" DIRECTORY, state);
		return error_hint(error, "wait for the other \"pinwrap trust\", or end it");
	}
	if (trust_load(&trust, error) < 0)
		return -1;
	spell(&content, &trust, directory, project);
	if (replace(parent, &content) < 0)
		return error_errno(error, ERROR_IO, "can't write %s/" DIRECTORY "/" RECORD, state);
	return 0;
}

int trust_grant(const struct project *project, struct error *error)
{
	AUTO(string) char *directory = path_parent(project->path);

	return update(directory, project, error);
}

int trust_revoke(const char *directory, struct error *error)
{
	return update(directory, NULL, error);
}

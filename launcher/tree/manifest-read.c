/* A line is read loosely, then written again: it is sound only if that gives the same bytes. */
#include "launcher/tree/manifest.h"

#include <limits.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/tree/criteria.h"
#include "launcher/tree/fault.h"

/* A path and a link's text, each byte escaped, and the keywords. */
enum {
	MAX_LINE = 4 * (CRITERIA_MAX_PATH + PATH_MAX) + 256
};

void manifest_reader_cleanup(struct manifest_reader *reader)
{
	manifest_line_cleanup(&reader->record);
}

int manifest_compare(const char *one, const char *other)
{
	bool one_is_top = strcmp(one, ".") == 0;
	bool other_is_top = strcmp(other, ".") == 0;

	return one_is_top || other_is_top ? other_is_top - one_is_top : path_compare(one, other);
}

static char *unescape(const char *word)
{
	char *name = xstrdup(word);
	char *end = name;

	while (*word) {
		if (word[0] == '\\' && strspn(word + 1, "01234567") >= 3) {
			*end++ = (char)((word[1] - '0') << 6 | (word[2] - '0') << 3 |
					(word[3] - '0'));
			word += 4;
		} else {
			*end++ = *word++;
		}
	}
	*end = '\0';
	return name;
}

static const char *value_of(const char *word)
{
	const char *sign = strchr(word, '=');

	return sign ? sign + 1 : "";
}

static bool parse(const char *line, struct manifest_line *record)
{
	AUTO(strings) struct strings words = { 0 };

	strings_split(&words, line, " \n");
	if (words.count < 2)
		return false;
	record->path = unescape(words.items[0] + (text_starts_with(words.items[0], "./") ? 2 : 0));
	record->type = words.count == 2 ? S_IFDIR : words.count == 3 ? S_IFLNK : S_IFREG;
	if (record->type == S_IFLNK)
		record->link = unescape(value_of(words.items[2]));
	if (record->type != S_IFREG)
		return true;
	if (words.count != 5)
		return false;
	record->executable = strcmp(words.items[2], "mode=0500") == 0;
	record->size = strtoull(value_of(words.items[3]), NULL, 10);
	return hash_from_hex(value_of(words.items[4]), &record->hash);
}

static bool is_canonical(const char *line, const struct manifest_line *record)
{
	AUTO(buffer) struct buffer again = { 0 };
	AUTO(string) char *clean = path_clean(record->path);

	manifest_format(record, &again);
	return strcmp(again.data, line) == 0 && strcmp(clean, record->path) == 0 &&
	       clean[0] != '/' && !path_has_dotdot(clean);
}

/* In order, and in a directory that has its own line. */
static bool may_follow(const struct manifest_line *record, const struct manifest_line *previous)
{
	if (!previous->path)
		return record->type == S_IFDIR && strcmp(record->path, ".") == 0;
	if (manifest_compare(previous->path, record->path) >= 0)
		return false;

	AUTO(string) char *parent = path_parent(record->path);

	if (strcmp(parent, previous->path) == 0)
		return previous->type == S_IFDIR;
	return strcmp(parent, ".") == 0 || path_within(previous->path, parent);
}

static int damaged(const struct manifest_reader *reader, struct error *error)
{
	error_set(error, ERROR_DIGEST_MISMATCH, "the manifest is damaged");
	error_at(error, ((struct origin){ reader->shown, reader->line }));
	error_path(error, reader->shown);
	return error_hint(error, "remove it and compare with --digest, or freeze the source again");
}

/* 1 for a line, 0 at the end. */
static int read_line(struct manifest_reader *reader, char line[static MAX_LINE],
		     struct error *error)
{
	reader->line++;
	if (!fgets(line, MAX_LINE, reader->file)) {
		if (ferror(reader->file))
			return fault_errno("read", reader->shown, error);
		return reader->record.path ? 0 : damaged(reader, error);
	}
	sha256_update(&reader->context, strlen(line), (const uint8_t *)line);
	return 1;
}

int manifest_read(struct manifest_reader *reader, struct error *error)
{
	AUTO(manifest_line) struct manifest_line record = { 0 };
	char line[MAX_LINE];

	if (reader->line == 0) {
		sha256_init(&reader->context);
		if (read_line(reader, line, error) <= 0)
			return -1;
		if (strcmp(line, MANIFEST_HEADER) != 0)
			return damaged(reader, error);
	}

	int more = read_line(reader, line, error);

	if (more <= 0)
		return more;
	if (!parse(line, &record) || !is_canonical(line, &record) ||
	    !may_follow(&record, &reader->record))
		return damaged(reader, error);
	manifest_line_cleanup(&reader->record);
	reader->record = record;
	record = (struct manifest_line){ 0 };
	return 1;
}

FILE *manifest_open(int parent, const char *name)
{
	AUTO(fd) int fd = fd_open_file(parent, name);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (file)
		fd_steal(&fd);
	else if (errno == ELOOP)
		errno = EINVAL;
	return file;
}

char *manifest_read_digest(FILE *file, const char *shown, struct error *error)
{
	AUTO(manifest_reader) struct manifest_reader reader = { .file = file, .shown = shown };
	int more;

	do
		more = manifest_read(&reader, error);
	while (more > 0);

	struct hash hash = hash_finish(&reader.context);

	return more < 0 ? NULL : hash_digest_text(&hash, true);
}

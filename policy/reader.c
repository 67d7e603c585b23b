/*
 * inih splits long lines, cuts long section names, joins indented lines, hides empty sections and
 * counts no lines for its handler. So it is fed only the head of each line, "key =" or "[section]",
 * while the tail and the line's number wait here.
 */
#include "policy/reader.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "policy/line.h"
#include "policy/mistake.h"

enum {
	MAX_SECTION = 48,
	MAX_KEY = 150,
};

struct reader {
	const char *next; /* the lines to come */
	struct origin origin;
	char *line;
	char *comment; /* with its mark; or empty */
	char head[MAX_KEY + 2];
	const char *tail;
	bool is_heading;
	bool unanswered; /* inih has the head, and has not called back */
	bool reveal;     /* feed it an empty key next, so that it names the section */
	bool saw_heading;
	struct heading heading; /* zeroed after a faulty one, whose keys are skipped */
	struct statements *statements;
	struct error *error;
	size_t earlier_faults;
};

static int refuse_line(struct reader *reader, const char *what, const char *hint)
{
	error_set(reader->error, ERROR_POLICY_SYNTAX, "%s: %.80s", what,
		  reader->line + line_space(reader->line));
	error_hint(reader->error, "%s", hint);
	return error_at(reader->error, reader->origin);
}

static int split_heading(struct reader *reader, char *line)
{
	char *closing = strchr(line, ']');
	const char *word = line + 1 + line_space(line + 1);
	size_t length = strcspn(word, " \t]");

	reader->saw_heading = true;
	heading_cleanup(&reader->heading);
	if (!closing || closing[1] || length > MAX_SECTION)
		return refuse_line(reader, "this is no section heading",
				   "write [section] on a line of its own");
	*closing = '\0';
	(void)snprintf(reader->head, sizeof(reader->head), "[%.*s]", (int)length, word);
	reader->tail = line_trim(line + (word - line) + length);
	return 0;
}

static int split_assignment(struct reader *reader, char *line)
{
	size_t length = strcspn(line, "=:");

	if (!line[length] || length == 0 || length > MAX_KEY)
		return refuse_line(
			reader, "expected \"key = value\"",
			"a value ends with its line: repeat the key for each entry; a comment starts with #");
	line[length] = '\0';
	reader->tail = line_trim(line + length + 1);
	(void)snprintf(reader->head, sizeof(reader->head), "%s=", line_trim(line));
	return 0;
}

/* Returns whether the next line has anything for inih. */
static bool take_line(struct reader *reader)
{
	const char *start = reader->next;
	size_t length = strcspn(start, "\r\n");

	reader->next += length + text_starts_with(start + length, "\r\n") + (start[length] != '\0');
	reader->origin.line++;
	if (length > READER_MAX_LINE) {
		error_set(reader->error, ERROR_LIMIT_EXCEEDED, "the line is longer than %d bytes",
			  READER_MAX_LINE);
		error_hint(reader->error, "a list can take several lines: repeat its key");
		error_at(reader->error, reader->origin);
		return false;
	}

	AUTO(string) char *whole = xstrndup(start, length);
	const char *comment = line_find_comment(whole);

	free(reader->line);
	free(reader->comment);
	reader->line = xstrndup(whole, (size_t)(comment - whole));
	reader->comment = xstrdup(comment);

	char *line = line_trim(reader->line);

	reader->is_heading = line[0] == '[';
	if (reader->is_heading)
		return split_heading(reader, line) == 0;
	return line[0] && split_assignment(reader, line) == 0;
}

static char *feed(char *buffer, int size, void *stream)
{
	struct reader *reader = stream;

	if (reader->reveal) {
		reader->reveal = false;
		(void)snprintf(buffer, (size_t)size, "=");
		return buffer;
	}
	if (reader->unanswered)
		refuse_line(reader, "this can't be read", "write \"key = value\" or [section]");
	do {
		if (!*reader->next ||
		    statements_give_up(reader->error, reader->earlier_faults, reader->origin))
			return NULL;
	} while (!take_line(reader));
	reader->unanswered = true;
	reader->reveal = reader->is_heading;
	(void)snprintf(buffer, (size_t)size, "%s", reader->head);
	return buffer;
}

static int handle(void *stream, const char *section, const char *key, const char *value)
{
	struct reader *reader = stream;

	(void)value;
	reader->unanswered = false;
	if (reader->is_heading) {
		if (heading_parse(section, reader->tail, &reader->heading, reader->error) < 0)
			error_at(reader->error, reader->origin);
	} else if (reader->heading.section) {
		const struct statement *added =
			statements_add(reader->statements, &reader->heading, key, reader->tail,
				       reader->origin, reader->error);

		if (added)
			mistake_check_comment(added, line_trim(reader->comment), reader->error);
	} else if (!reader->saw_heading) {
		refuse_line(reader, "a key stands before any section",
			    "put a heading such as [workspace] or [mounts] above it");
	}
	return 1;
}

static int refuse_binary(const char *text, const char *file, struct error *error)
{
	struct origin origin = { file, 1 };
	bool is_wide = text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff");

	for (; *text; text++)
		origin.line += *text == '\n';
	error_set(error, ERROR_POLICY_SYNTAX, "the file %s",
		  is_wide ? "is UTF-16" : "holds a NUL byte, as UTF-16 and binary files do");
	error_hint(error, "save it as UTF-8 text");
	return error_at(error, origin);
}

void reader_parse(const char *text, size_t length, const char *file, struct statements *statements,
		  struct error *error)
{
	struct reader reader = {
		.next = text,
		.origin.file = file,
		.statements = statements,
		.error = error,
		.earlier_faults = error->faults.count,
	};

	if (strlen(text) < length)
		refuse_binary(text, file, error);
	else if (ini_parse_stream(feed, &reader, handle, &reader) < 0)
		memory_exhausted();
	free(reader.line);
	free(reader.comment);
	heading_cleanup(&reader.heading);
}

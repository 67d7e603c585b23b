#include "launcher/git/trace.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

enum {
	LARGEST_TRACE = 64 << 20,
	MAX_MESSAGES = 1000,
	MAX_COMPLAINTS = 100000,
};

/*
 * A line does not say which process wrote it. So a complaint counts for each work tree that git
 * has entered since the last moment at which no git ran.
 */
struct reader {
	struct git_trace *trace;
	struct strings work_trees;
	size_t running;
	size_t complaints;
};

/* Git translates none of these. The path follows, and then `end`. */
static const struct complaint {
	const char *start;
	const char *end;
	bool removes;
} complaints[] = {
	{ "unable to unlink old '", "': ", false },
	{ "unable to unlink '", "': ", true },
	{ "unable to rmdir '", "': ", true },
	{ "unable to create file ", ": ", false },
	{ "unable to create symlink ", ": ", false },
	{ "cannot create directory at '", "': ", false },
};

static void add_once(struct strings *list, const char *text)
{
	if (list->count < MAX_MESSAGES && !strings_contain(list, text))
		strings_add(list, text);
}

static void add_unwritten(struct reader *reader, const char *relative, bool removes)
{
	VEC_EACH (work_tree, &reader->work_trees) {
		if (reader->complaints++ >= MAX_COMPLAINTS)
			return;

		AUTO(string) char *path = path_join(*work_tree, relative);

		add_once(&reader->trace->unwritten, path);
		if (removes)
			add_once(&reader->trace->unremoved, path);
	}
}

static void read_error(struct reader *reader, char *message)
{
	for (size_t i = 0; i < ARRAY_SIZE(complaints); i++) {
		if (!text_starts_with(message, complaints[i].start))
			continue;

		char *path = message + strlen(complaints[i].start), *end = NULL;

		for (char *at = path; (at = strstr(at, complaints[i].end)); at++)
			end = at;
		if (end) {
			*end = '\0';
			add_unwritten(reader, path, complaints[i].removes);
			return;
		}
	}
	add_once(&reader->trace->errors, message);
}

static void read_command(struct git_trace *trace, char *line)
{
	static const char *const committers[] = { "am",    "cherry-pick", "commit",
						  "merge", "rebase",      "revert" };
	const char *command = strsep(&line, " ");

	trace->ran = true;
	trace->pushed |= strcmp(command, "push") == 0;
	trace->tagged |= strcmp(command, "tag") == 0;
	for (size_t i = 0; i < ARRAY_SIZE(committers); i++)
		trace->committed |= strcmp(command, committers[i]) == 0;
}

static void read_line(struct reader *reader, char *line)
{
	const char *event = strsep(&line, " ");

	if (!line)
		return;
	if (strcmp(event, "start") == 0 && reader->running++ == 0)
		strings_cleanup(&reader->work_trees);
	else if (strcmp(event, "atexit") == 0 && reader->running > 0)
		reader->running--;
	else if (strcmp(event, "worktree") == 0)
		add_once(&reader->work_trees, line);
	else if (strcmp(event, "error") == 0)
		read_error(reader, line);
	else if (strcmp(event, "cmd_name") == 0)
		read_command(reader->trace, line);
}

void git_trace_read(struct git_trace *trace, int file)
{
	AUTO(fd) int owned = file;
	AUTO(buffer) struct buffer text = { 0 };
	struct reader reader = { .trace = trace };

	if (owned < 0)
		return;
	/* Of a longer one, the end is read, and anything may have run before. */
	if (lseek(owned, -LARGEST_TRACE, SEEK_END) >= 0)
		trace->ran = trace->committed = trace->tagged = true;
	fd_read_all(owned, LARGEST_TRACE, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
		read_line(&reader, line);
	strings_cleanup(&reader.work_trees);
}

void git_trace_cleanup(struct git_trace *trace)
{
	strings_cleanup(&trace->unwritten);
	strings_cleanup(&trace->unremoved);
	strings_cleanup(&trace->errors);
}

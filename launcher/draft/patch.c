#include "launcher/draft/patch.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/draft/differ.h"

/* The mode that a reader of the patch would take `change->after` to have. */
static mode_t implied_mode(const struct change *change, mode_t mask)
{
	bool was_executable = change->before.mode & S_IXUSR;
	bool is_executable = change->after.mode & S_IXUSR;

	if (change->after.type == NODE_LINK)
		return change->after.mode;
	if (change->before.type == change->after.type &&
	    (change->after.type == NODE_DIRECTORY || was_executable == is_executable))
		return change->before.mode;
	return (is_executable || change->after.type == NODE_DIRECTORY ? 0777 : 0666) & ~mask;
}

static bool gains_content(const struct changes *changes, const struct change *change)
{
	const struct change *next = change + 1;

	return next < changes->list.items + changes->list.count &&
	       path_within(next->path, change->path);
}

static void add_remarks(const struct changes *changes, const struct change *change, mode_t mask,
			struct buffer *text)
{
	AUTO(string) char *path = differ_quote(change->path);
	enum node_type before = change->before.type;
	enum node_type after = change->after.type;
	const char *withheld = differ_withholds(change);
	bool is_bare = before != after && !gains_content(changes, change);

	if (withheld) {
		buffer_printf(text, "# %s, and not shown: %c %s\n", withheld,
			      changes_status(change), path);
		return;
	}
	if (before == NODE_SPECIAL)
		buffer_printf(text, "# deleted special file: %s\n", path);
	if (before == NODE_DIRECTORY && is_bare)
		buffer_printf(text, "# deleted empty directory: %s\n", path);
	if (after == NODE_DIRECTORY && is_bare)
		buffer_printf(text, "# new empty directory: %s\n", path);
	if (after == NODE_ABSENT || change->after.mode == implied_mode(change, mask))
		return;
	if (before == after)
		buffer_printf(text, "# mode %04o, was %04o: %s\n", change->after.mode,
			      change->before.mode, path);
	else
		buffer_printf(text, "# mode %04o: %s\n", change->after.mode, path);
}

static void add_name(const struct changes *changes, const struct change *change,
		     struct buffer *text)
{
	const char *slash = changes_is_directory(change) ? "/" : "";
	AUTO(string) char *path = xasprintf("%s%s", change->path, slash);
	AUTO(string) char *quoted = differ_quote(path);

	if (changes_stands_alone(changes, change))
		buffer_printf(text, "%c\t%s\n", changes_status(change), quoted);
}

static void add_total(struct buffer *text, size_t count, const char *noun, const char *ending)
{
	buffer_printf(text, " %zu %s%s%s", count, noun, count == 1 ? "" : "s", ending);
}

/* Each batch has a line of totals. They are added up, and worded as git would. */
static void add_stat(const struct strings *lines, struct buffer *text)
{
	size_t files = 0;
	size_t insertions = 0;
	size_t deletions = 0;

	VEC_EACH (line, lines) {
		if (strchr(*line, '|')) {
			buffer_printf(text, "%s\n", *line);
			files++;
			continue;
		}
		for (char *rest = *line; (rest = strchr(rest, ','));) {
			size_t count = strtoull(rest + 1, &rest, 10);

			*(text_starts_with(rest, " insertion") ? &insertions : &deletions) += count;
		}
	}
	if (files == 0)
		return;
	add_total(text, files, "file", " changed,");
	if (insertions > 0 || deletions == 0)
		add_total(text, insertions, "insertion", "(+),");
	if (deletions > 0 || insertions == 0)
		add_total(text, deletions, "deletion", "(-),");
	text->data[text->length - 1] = '\n';
}

static int compare_for_stat(const struct draft *draft, const struct changes *changes,
			    struct buffer *text, struct error *error)
{
	AUTO(fd) int output = fd_from_bytes("", 0);
	AUTO(buffer) struct buffer batches = { 0 };
	AUTO(strings) struct strings lines = { 0 };

	if (differ_run(draft, changes, (const char *[]){ "--stat", NULL }, output, error) < 0)
		return -1;
	if (lseek(output, 0, SEEK_SET) < 0 || fd_read_all(output, SIZE_MAX, &batches) < 0)
		return error_errno(error, ERROR_IO, "can't read what git printed");
	strings_split(&lines, batches.data, "\n");
	add_stat(&lines, text);
	return 0;
}

static int open_on_disk(const struct draft *draft)
{
	return openat(draft->directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

int patch_make(const struct draft *draft, const struct changes *changes, enum patch_form form,
	       struct error *error)
{
	static const char *const options[][3] = {
		[PATCH_FULL] = { "--patch", "--binary" },
		[PATCH_READABLE] = { "--patch" },
		[PATCH_TEXT] = { "--patch", "--text" },
	};
	AUTO(buffer) struct buffer text = { 0 };
	mode_t mask = umask(0);

	umask(mask);
	VEC_EACH (change, &changes->list) {
		if (form == PATCH_NAME_STATUS)
			add_name(changes, change, &text);
		else
			add_remarks(changes, change, mask, &text);
	}
	if (form == PATCH_STAT && changes->list.count > 0 &&
	    compare_for_stat(draft, changes, &text, error) < 0)
		return -1;

	/* Content may be gigabytes. A list of names is small, and must work on a full disk too. */
	bool has_content = form < ARRAY_SIZE(options) && changes->list.count > 0;
	AUTO(fd) int patch = has_content ? open_on_disk(draft) : fd_from_bytes("", 0);

	if (patch < 0 || fd_write_all(patch, text.data, text.length) < 0)
		return store_write_failed(draft, error);
	if (has_content && differ_run(draft, changes, options[form], patch, error) < 0)
		return -1;
	return fd_steal(&patch);
}

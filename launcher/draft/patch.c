#include "launcher/draft/patch.h"

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/git.h"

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
	AUTO(string) char *path = git_quote(change->path);
	enum node_type before = change->before.type;
	enum node_type after = change->after.type;
	bool is_bare = before != after && !gains_content(changes, change);

	if (conflict_is_unseen(change)) {
		buffer_printf(text, "# in conflict, and not shown: %s\n", path);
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
	const struct node *node =
		change->after.type == NODE_ABSENT ? &change->before : &change->after;
	AUTO(string)
	char *path = xasprintf("%s%s", change->path, node->type == NODE_DIRECTORY ? "/" : "");
	AUTO(string) char *quoted = git_quote(path);

	if (changes_stands_alone(changes, change))
		buffer_printf(text, "%c\t%s\n", changes_status(change), quoted);
}

int patch_write(const struct draft *draft, const struct changes *changes, enum patch_form form,
		int out, struct error *error)
{
	static const char *const options[][3] = {
		[PATCH_FULL] = { "--patch", "--binary" },
		[PATCH_READABLE] = { "--patch" },
		[PATCH_TEXT] = { "--patch", "--text" },
		[PATCH_STAT] = { "--stat" },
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
	if (fd_write_all(out, text.data, text.length) < 0)
		return error_errno(error, ERROR_IO, "can't write the patch");
	if (form == PATCH_NAME_STATUS || changes->list.count == 0)
		return 0;
	return git_compare(draft, changes, options[form], form == PATCH_STAT, out, error);
}

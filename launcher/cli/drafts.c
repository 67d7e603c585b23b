#include "launcher/cli/drafts.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/cli/pager.h"
#include "launcher/cli/print.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/lock.h"

enum {
	MAX_NAMED = 20
};

void drafts_recover(void)
{
	AUTO(strings) struct strings notices = { 0 };

	draft_recover(&notices);
	drafts_print_notices(&notices);
}

void drafts_print_notices(const struct strings *notices)
{
	VEC_EACH (notice, notices)
		print_notice("%s", *notice);
}

void drafts_print_left_out(const struct changes *changes)
{
	VEC_EACH (omission, &changes->left_out.list)
		print_notice("left out: %s (%s)", omission->path, omission->reason);
}

void drafts_print_commits(const struct draft *draft, const char *predicate)
{
	print_notice("draft %s %s: see them with \"pinwrap diff %s --branch\", and take them with "
		     "\"pinwrap apply %s --branch NAME\"",
		     draft->name, predicate, draft->name, draft->name);
}

void drafts_print_some(const char *label, const struct strings *items)
{
	for (size_t i = 0; i < items->count && i < MAX_NAMED; i++)
		print_notice("%s %s", label, items->items[i]);
	if (items->count > MAX_NAMED)
		print_notice("%s %zu more", label, items->count - MAX_NAMED);
}

static size_t count_ignored(const struct changes *changes)
{
	size_t count = 0;

	VEC_EACH (change, &changes->list)
		count += change->entry->is_ignored && changes_stands_alone(changes, change);
	return count;
}

void drafts_print_ignored(const struct changes *changes, const char *advice)
{
	struct draft_summary summary = changes_count(changes);
	size_t count = count_ignored(changes);

	if (count > 0)
		print_notice("git ignores %zu of these %zu files; %s", count,
			     summary.added + summary.modified + summary.deleted, advice);
}

static int copy_out(int text, struct error *error)
{
	char chunk[65536];
	ssize_t length;

	for (off_t at = 0; (length = pread(text, chunk, sizeof(chunk), at)) > 0; at += length)
		if (fd_write_all(STDOUT_FILENO, chunk, (size_t)length) < 0)
			return error_errno(error, ERROR_IO, "can't write to standard output");
	return length < 0 ? error_errno(error, ERROR_IO, "can't read the patch") : 0;
}

int drafts_show(const struct draft *draft, int text, struct error *error)
{
	AUTO(string) char *path = process_safe_path(draft->workspace_path);

	/* The reader may take an hour, or be a run in this very draft. */
	lock_release(draft);
	if (!isatty(STDOUT_FILENO))
		return copy_out(text, error);

	int result = pager_show(text, path, error);

	fflush(stdout);
	return result;
}

static json_t *node_json(const struct node *node)
{
	if (node->type == NODE_ABSENT)
		return json_null();

	AUTO(string) char *mode = xasprintf("%04o", node->mode);
	json_t *object = json_pack("{ssss}", "type",
				   node->type == NODE_FILE        ? "file"
				   : node->type == NODE_LINK      ? "link"
				   : node->type == NODE_DIRECTORY ? "directory"
								  : "special",
				   "mode", mode);

	if (node_has_content(node)) {
		json_object_set_new(object, "size", json_integer((json_int_t)node->size));
		json_object_set_new(object, "sha256",
				    json_text(node->hash.text[0] ? node->hash.text : NULL));
	}
	return object;
}

static json_t *change_json(const struct change *change)
{
	const char status[] = { changes_status(change), '\0' };

	return json_pack("{sosssosososbsb}", "path", json_text(change->path), "status", status,
			 "before", node_json(&change->before), "after", node_json(&change->after),
			 "conflict", json_text(conflict_text(change->conflict)), "ignored",
			 change->entry->is_ignored, "merged", change->is_merged);
}

json_t *drafts_json(const struct draft *draft, const struct changes *changes)
{
	AUTO(string) char *digest = changes_digest(changes);
	json_t *list = json_array();
	json_t *left_out = json_array();

	VEC_EACH (change, &changes->list)
		json_array_append_new(list, change_json(change));
	VEC_EACH (omission, &changes->left_out.list)
		json_array_append_new(left_out,
				      json_pack("{soss}", "path", json_text(omission->path),
						"reason", omission->reason));
	return json_pack(
		"{sssosssososbsIsI}", "draft", draft->name, "workspace",
		json_text(draft->workspace_path), "digest", digest, "changes", list, "left_out",
		left_out, "holds_commits", changes->baselines.upper.holds_commits, "ignored",
		(json_int_t)count_ignored(changes), "unselected", (json_int_t)changes->unselected);
}

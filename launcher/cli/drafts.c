#include "launcher/cli/drafts.h"

#include "launcher/cli/print.h"
#include "launcher/draft/conflict.h"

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
	print_notice("draft %s %s: get them with \"pinwrap run --draft %s git format-patch "
		     "--stdout BASE\" before you discard it",
		     draft->name, predicate, draft->name);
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

	return json_pack("{sosssososo}", "path", json_text(change->path), "status", status,
			 "before", node_json(&change->before), "after", node_json(&change->after),
			 "conflict", json_text(conflict_text(change->conflict)));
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
	return json_pack("{sssosssososb}", "draft", draft->name, "workspace",
			 json_text(draft->workspace_path), "digest", digest, "changes", list,
			 "left_out", left_out, "holds_commits",
			 changes->baselines.upper.holds_commits);
}

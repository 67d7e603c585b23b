#include "launcher/draft/preflight.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/merge.h"
#include "launcher/tree/links.h"

enum {
	MAX_FAULTS = 20
};

/* The workspace as it will be once the changes are applied. */
struct applied_tree {
	struct links links;
	const struct draft *draft;
	const struct changes *changes;
};

static char *applied_text_at(const struct links *links, const char *path)
{
	const struct applied_tree *applied_tree = (const struct applied_tree *)links;
	const struct change *change = changes_find(applied_tree->changes, path);

	if (change)
		return change->after.type == NODE_LINK
			       ? node_link_text(applied_tree->draft->upper, path, &change->after)
			       : NULL;

	AUTO(fd) int link = fd_open(applied_tree->draft->workspace, path, O_PATH | O_NOFOLLOW);

	return link < 0 ? NULL : fd_read_link(link, "");
}

static int check_link(const struct draft *draft, const struct changes *changes, const char *path,
		      struct error *error)
{
	const struct applied_tree applied_tree = { { applied_text_at }, draft, changes };
	const char *wrong = links_find_problem(&applied_tree.links, path);

	if (!wrong)
		return 0;
	error_set(error, ERROR_DRAFT_REFUSED, "the draft has a symlink that %s: %s", wrong, path);
	return error_hint(error, "if that is as it should be, add --allow-links");
}

int preflight_resolve_within(const struct draft *draft, const struct strings *given,
			     struct strings *within, struct error *error)
{
	VEC_EACH (path, given) {
		AUTO(string) char *full = path_join(draft->workspace_path, *path);
		const char *below = path_below(full, draft->workspace_path);

		if (!**path)
			return error_set(error, ERROR_USAGE, "--within needs a path");
		if (!below) {
			error_set(error, ERROR_PATH_OUTSIDE_WORKSPACE,
				  "--within %s is outside the workspace, %s", *path,
				  draft->workspace_path);
			return error_hint(error, "name a path from the top of the workspace");
		}
		strings_add(within, below);
	}
	return 0;
}

bool preflight_is_within(const char *path, const struct strings *within)
{
	VEC_EACH (allowed, within)
		if (strcmp(*allowed, ".") == 0 || path_within(path, *allowed))
			return true;
	return within->count == 0;
}

static bool is_within(const struct change *change, const struct strings *within)
{
	bool makes_directory =
		change->before.type == NODE_ABSENT && change->after.type == NODE_DIRECTORY;

	VEC_EACH (path, within)
		if (makes_directory && path_within(*path, change->path))
			return true;
	return preflight_is_within(change->path, within);
}

static bool edits_file(const struct change *change)
{
	return change->before.type == NODE_FILE && change->after.type == NODE_FILE;
}

static int check_change(const struct draft *draft, const struct changes *changes,
			const struct change *change, const struct preflight_options *options,
			struct error *error)
{
	const char *path = change->path;

	if (!is_within(change, options->within))
		return error_set(error, ERROR_DRAFT_REFUSED,
				 "the draft changes %s, which --within does not cover", path);
	if (options->existing_only && !edits_file(change))
		return error_set(error, ERROR_DRAFT_REFUSED,
				 "the draft %s %s, and --existing-only allows only edits of files",
				 changes_status(change) == 'A'   ? "adds"
				 : changes_status(change) == 'D' ? "deletes"
								 : "changes",
				 path);
	if (change->conflict &&
	    !(change->conflict == CONFLICT_MAYBE_REMOVED && options->allow_new) &&
	    !(change->conflict == CONFLICT_UNDOES && options->allow_undo))
		return error_set(error, ERROR_DRAFT_CONFLICT, "%s %s", path,
				 conflict_text(change->conflict));
	if (change->after.type == NODE_LINK && !options->allow_links)
		return check_link(draft, changes, path, error);
	return 0;
}

static int add_hint(const struct draft *draft, const struct change *change, struct error *error)
{
	if (error->faults.items[error->faults.count - 1].code != ERROR_DRAFT_CONFLICT)
		return error_hint(error,
				  "nothing was applied; undo that in \"pinwrap run --draft %s\"",
				  draft->name);
	if (change->conflict == CONFLICT_MAYBE_REMOVED)
		return error_hint(error, "if you did not remove it, add --allow-new");
	if (change->conflict == CONFLICT_UNDOES)
		return error_hint(
			error,
			"leave the path out with --exclude; or, if that is meant, add --allow-undo");
	if (merge_could_help(change))
		return error_hint(
			error,
			"nothing was applied; --merge keeps both edits, and \"pinwrap diff "
			"%s --merge\" shows the result",
			draft->name);
	return error_hint(
		error,
		"nothing was applied; see \"pinwrap diff %s%s\", and make the two versions "
		"the same, or leave the path out with --exclude",
		draft->name, change->conflict == CONFLICT_OVERLAP ? " --merge" : "");
}

static int check_changes(const struct draft *draft, const struct changes *changes,
			 const struct preflight_options *options, struct error *error)
{
	const struct change *last = NULL;
	size_t faults = 0;

	VEC_EACH (change, &changes->list) {
		/* What is below a refused directory would say the same again. */
		if ((last && path_within(change->path, last->path)) ||
		    check_change(draft, changes, change, options, error) == 0)
			continue;
		error_path(error, change->path);
		last = change;
		if (++faults == MAX_FAULTS)
			break;
	}
	return last ? add_hint(draft, last, error) : 0;
}

static bool has_conflict(const struct changes *changes)
{
	VEC_EACH (change, &changes->list)
		if (change->conflict && !conflict_is_doubt(change->conflict))
			return true;
	return false;
}

int preflight_check_digest(const struct draft *draft, const char *digest, const char *given,
			   struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	strings_split(&words, given, " \t\r\n");
	if (words.count != 1 || !text_starts_with(words.items[0], CHANGES_DIGEST_PREFIX)) {
		error_set(error, ERROR_DIGEST_MISMATCH, "\"%s\" is not the digest of a draft",
			  given);
		return error_hint(error, "give what \"pinwrap diff --digest %s\" printed",
				  draft->name);
	}
	if (!digest || strcasecmp(words.items[0], digest) == 0)
		return 0;
	error_set(error, ERROR_DIGEST_MISMATCH,
		  "the changes of draft %s are not the ones that were reviewed", draft->name);
	return error_hint(
		error,
		"nothing was applied; review it again with \"pinwrap diff %s\" and the same options",
		draft->name);
}

static int refuse_frozen(const struct draft *draft, struct error *error)
{
	AUTO(string) char *quoted = text_quote(draft->workspace_path);

	error_set(error, ERROR_DRAFT_REFUSED, "the workspace of draft %s is a frozen tree: %s",
		  draft->name, draft->workspace_path);
	error_path(error, draft->workspace_path);
	return error_hint(
		error,
		"take the patch from \"pinwrap diff %s\"; or, to change that tree and its "
		"digest, first run \"pinwrap thaw %s\"",
		draft->name, quoted);
}

int preflight_check(const struct draft *draft, const struct changes *changes,
		    const struct preflight_options *options, struct error *error)
{
	AUTO(strings) struct strings within = { 0 };
	struct preflight_options resolved = *options;

	if (draft->is_on_frozen)
		return refuse_frozen(draft, error);

	/* A conflict changes the digest too, and is the better explanation. */
	AUTO(string) char *digest = has_conflict(changes) ? NULL : changes_digest(changes);

	resolved.within = &within;
	if (preflight_resolve_within(draft, options->within, &within, error) < 0 ||
	    (options->digest && preflight_check_digest(draft, digest, options->digest, error) < 0))
		return -1;
	return check_changes(draft, changes, &resolved, error);
}

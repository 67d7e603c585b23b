#include "launcher/git/review.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/allowlist.h"
#include "launcher/git/checkout.h"
#include "launcher/git/disk.h"
#include "launcher/git/place.h"
#include "launcher/git/trace.h"

enum {
	MAX_NAMED = 20
};

static int open_reflog(const struct git_directory *checkout)
{
	AUTO(string) char *path = path_join(checkout->path, "logs/HEAD");

	return fd_open_file(AT_FDCWD, path);
}

void git_review_start(struct git_review *review, const struct git_run *run)
{
	VEC_EACH (checkout, &run->git->layout.directories) {
		AUTO(string) char *path = path_join(checkout->path, "logs/HEAD");
		struct stat status;

		VEC_PUSH(&review->reflog_sizes, lstat(path, &status) < 0 ? 0 : status.st_size);
	}
}

static bool is_protection(const struct mount_op *op)
{
	return op && (op->protects || op->kind == OP_FILE_MOUNT) && op->kind != OP_REBIND;
}

static void list_protected(const struct git_run *run, const struct git_directory *checkout,
			   struct strings *paths)
{
	const struct sources *sources = run->plan->sources;

	VEC_EACH (op, &run->plan->ops) {
		if (!is_protection(op) || !git_place_is_workspace(sources, op_parent_source(op)) ||
		    is_protection(op->parent))
			continue;

		AUTO(string) char *path = source_host_path(sources->workspace, op->target);
		const char *relative =
			git_checkout_relative(&run->git->layout, sources, checkout, path);

		if (relative)
			strings_add(paths, relative);
	}
}

/* A line of the reflog is "OLD NEW WHO WHEN", a tab, and what was done. */
static void review_commit(struct git_run *run, const struct git_directory *checkout,
			  struct git_objects *objects, const char *line,
			  const struct strings *paths)
{
	const char *what = strchr(line, '\t');
	int digits = 2 * (int)objects->id_bytes;
	struct git_id old, new;

	if (!what || !text_starts_with(what, "\tcommit") ||
	    !git_objects_parse_id(objects, line, &old) || line[digits] != ' ' ||
	    !git_objects_parse_id(objects, line + digits + 1, &new))
		return;
	VEC_EACH (path, paths) {
		struct git_id before = old, after = new;

		if (run->notices.count > MAX_NAMED ||
		    !git_objects_resolve(objects, &before, *path) ||
		    !git_objects_resolve(objects, &after, *path) ||
		    memcmp(&before, &after, sizeof(before)) == 0)
			continue;

		AUTO(string) char *top = text_quote(checkout->work_tree);
		AUTO(string) char *word = text_quote(*path);

		git_run_say(
			run,
			"commit %.12s changes %s, which is protected in the sandbox; unless you made that edit, it reverts a change that git could not check out; to undo it and stage that: git -C %s --literal-pathspecs restore -SW -s %.12s -- %s",
			line + digits + 1, *path, top, line, word);
	}
}

static void review_commits(struct git_run *run, const struct git_directory *checkout, off_t start)
{
	AUTO(fd) int reflog = open_reflog(checkout);
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(strings) struct strings paths = { 0 };

	if (reflog < 0 || lseek(reflog, start, SEEK_SET) < 0 ||
	    fd_read_all(reflog, GIT_LARGEST_FILE, &text) < 0 || text.length == 0)
		return;
	list_protected(run, checkout, &paths);
	if (paths.count == 0)
		return;

	AUTO(git_objects) struct git_objects objects = git_checkout_objects(checkout);

	for (char *rest = text.data, *line; objects.budget > 0 && (line = strsep(&rest, "\n"));)
		review_commit(run, checkout, &objects, line, &paths);
}

/* Whether the file is that blob, as git would check it out with either kind of line ending. */
static bool holds_blob(const char *path, struct git_objects *objects, const struct git_id *id)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	size_t kept = 0;

	if (fd_read_file(AT_FDCWD, path, GIT_LARGEST_OBJECT, &bytes) < 0)
		return false;
	if (git_objects_equal(objects, id, &bytes))
		return true;
	for (size_t i = 0; i < bytes.length; i++)
		if (bytes.data[i] != '\r' || i + 1 == bytes.length || bytes.data[i + 1] != '\n')
			bytes.data[kept++] = bytes.data[i];
	bytes.length = kept;
	return git_objects_equal(objects, id, &bytes);
}

/* The git command that makes the host's file what the index says, or NULL if there is none. */
static const char *mend_for(const struct git_directory *checkout, const char *relative,
			    bool was_removed)
{
	AUTO(string) char *path = path_join(checkout->work_tree, relative);
	AUTO(strings) struct strings one = { 0 };
	AUTO(git_entries) struct git_entries tracked = { 0 };
	AUTO(git_objects) struct git_objects objects = git_checkout_objects(checkout);

	strings_add(&one, relative);
	git_checkout_find_tracked(checkout, &one, &tracked);
	if (tracked.list.count == 0)
		return was_removed && git_disk_type(path, ".") ? "clean -fdx" : NULL;
	if (tracked.list.items[0].is_unmerged || git_disk_type(path, ".") == S_IFDIR ||
	    holds_blob(path, &objects, &tracked.list.items[0].id))
		return NULL;
	return "restore";
}

static void review_unwritten(struct git_run *run, const struct git_directory *checkout,
			     const char *inside, bool was_removed)
{
	const struct sources *sources = run->plan->sources;

	if (!path_within(inside, sources->workspace->target))
		return;

	AUTO(string) char *path = source_host_path(sources->workspace, inside);
	const struct mount_op *op = plan_deciding(run->plan, inside);
	const char *relative = git_checkout_relative(&run->git->layout, sources, checkout, path);

	if (!is_protection(op) || !relative || run->notices.count > 3 * (size_t)MAX_NAMED)
		return;

	/* The log may be forged, and must not have pinwrap recommend that a secret be deleted. */
	const char *mend = source_writes_host(sources->workspace) && !op_hides(op)
				   ? mend_for(checkout, relative, was_removed)
				   : NULL;
	const char *shown = path_below(path, sources->workspace->path);
	AUTO(string) char *word = text_quote(relative);
	AUTO(string)
	char *command = mend ? xasprintf("--literal-pathspecs %s -- %s", mend, word) : NULL;

	if (!command) {
		git_run_say(
			run,
			"git could not write %s, which is protected in the sandbox, so a checkout, merge or rebase is half done; see what it left with \"git status\", set that aside with \"git stash\", and repeat it outside the sandbox",
			shown);
		return;
	}
	git_run_say(
		run,
		"git could not write %s, which is protected in the sandbox, so a checkout is half done, and \"git commit -a\" would revert that file; to finish it, unless the file holds an edit of yours:",
		shown);
	git_run_say_command(run, checkout->work_tree, command);
}

static bool has_error_about(const struct git_trace *trace, const char *word, const char *other)
{
	VEC_EACH (message, &trace->errors)
		if (strstr(*message, word) && strstr(*message, other))
			return true;
	return false;
}

/* The trace does not tell a merge from a fast-forward, nor a new tag from a list of them. */
static void review_signing(struct git_run *run, const struct git_trace *trace, const char *key)
{
	bool is_for_tags = text_starts_with(key, "tag.");

	if (is_for_tags ? trace->tagged : trace->committed)
		git_run_say(
			run,
			"your %s stayed out of the sandbox, so if git made a %s there, it is not signed; sign it with \"%s\", or see GIT in pinwrap(1)",
			key, is_for_tags ? "tag" : "commit",
			is_for_tags ? "git tag -fs NAME NAME^{}"
				    : "git commit --amend --no-edit -S");
}

/* The key has the other URL, which may hold a token, so it is not shown. */
static void review_rewrite(struct git_run *run, const struct git_setting *setting)
{
	AUTO(git_config) struct git_config config = { 0 };
	const char *common = run->git->layout.common;
	AUTO(string) char *path = common ? path_join(common, "config") : NULL;

	if (path)
		git_config_read(&config, path);
	VEC_EACH (remote, &config.settings)
		if (text_starts_with(remote->key, "remote.") &&
		    text_ends_with(remote->key, "url") &&
		    text_starts_with(remote->value, setting->value)) {
			git_run_say(
				run,
				"git pushed without your url.*%s for %s, which stays out of the sandbox, so perhaps to another place than outside; set it in this repository's config, or push to the full URL",
				strrchr(setting->key, '.'), setting->value);
			return;
		}
}

static void review_withheld(struct git_run *run, const struct git_trace *trace,
			    const struct git_setting *setting)
{
	AUTO(string) char *filter = git_config_subsection(setting->key, "filter", NULL);
	AUTO(string) char *key = text_quote(setting->key);
	AUTO(string) char *value = text_quote(setting->value);

	if (git_allowlist_classify(setting) == GIT_SETTING_SIGNING)
		review_signing(run, trace, setting->key);
	else if (filter ? has_error_about(trace, filter, "")
			: trace->committed || trace->tagged || trace->pushed)
		git_run_say(
			run,
			"git ran without your %s, which stays out of the sandbox; to use it there, in this repository: git config %s %s",
			setting->key, key, value);
}

static void review_config(struct git_run *run, const struct git_trace *trace)
{
	AUTO(string) char *path = path_join(run->git->layout.common, "config");
	AUTO(fd) int config = git_run_open(run, path, O_PATH | O_NOFOLLOW);
	struct stat status;

	if (run->git->mode == GIT_COMMIT && has_error_about(trace, "could not ", "config") &&
	    config >= 0 && fd_stat(config, &status) == 0 && !S_ISLNK(status.st_mode))
		git_run_say(
			run,
			"git could not record a setting, as %s is read-only in this sandbox; repeat that command outside it",
			path);
}

/* With submodule.recurse, a checkout by force writes each submodule's .git anew. */
static void review_recursion(struct git_run *run, const struct git_trace *trace)
{
	if (has_error_about(trace, "could not open '", "/.git' for writing"))
		git_run_say(
			run,
			"git stopped at a submodule's .git, which is protected in the sandbox; repeat that command with --no-recurse-submodules, and then run \"git submodule update\"");
}

/* Git has deleted some of the files by then. */
static void review_worktree_removal(struct git_run *run, const struct git_trace *trace)
{
	if (has_error_about(trace, "failed to delete '", "/worktrees/"))
		git_run_say(
			run,
			"git could only half remove a worktree, whose .git is protected in the sandbox; repeat that command outside it, with --force");
}

/* LFS installs its hooks as it goes, and says nothing if it can't. */
static void review_lfs(struct git_run *run, const struct git_trace *trace)
{
	const char *common = run->git->layout.common;

	if (trace->pushed && git_disk_type(common, "lfs/objects") &&
	    !git_disk_type(common, "hooks/pre-push"))
		git_run_say(
			run,
			"LFS could not install its hook pre-push, so the push may lack LFS's files; outside the sandbox, run \"git lfs install --local\" and \"git lfs push --all REMOTE\"");
}

void git_review_finish(const struct git_review *review, struct git_run *run)
{
	const struct git_layout *layout = &run->git->layout;
	AUTO(git_trace) struct git_trace trace = { 0 };

	git_trace_read(&trace, fd_open_file(run->private, GIT_TRACE_NAME));
	if (!trace.ran)
		return;
	for (size_t i = 0; i < layout->directories.count; i++) {
		const struct git_directory *checkout = &layout->directories.items[i];

		if (!checkout->work_tree ||
		    !git_checkout_is_here(layout, run->plan->sources, checkout))
			continue;
		if (trace.committed && source_writes_host(run->plan->sources->workspace))
			review_commits(run, checkout, review->reflog_sizes.items[i]);
		VEC_EACH (path, &trace.unwritten)
			review_unwritten(run, checkout, *path,
					 strings_contain(&trace.unremoved, *path));
	}
	VEC_EACH (setting, &run->git->withheld.settings)
		if (!text_starts_with(setting->key, "url."))
			review_withheld(run, &trace, setting);
		else if (trace.pushed)
			review_rewrite(run, setting);
	if (!layout->common)
		return;
	review_config(run, &trace);
	review_recursion(run, &trace);
	review_worktree_removal(run, &trace);
	review_lfs(run, &trace);
}

static void say_removal(struct git_run *run, const struct git_directory *checkout,
			const struct git_directory *module)
{
	const char *relative = path_below(module->work_tree, checkout->work_tree);
	AUTO(strings) struct strings gitlinks = { 0 };
	AUTO(string) char *word = text_quote(relative);

	git_checkout_list_gitlinks(checkout, &gitlinks);

	const char *mend =
		strings_contain(&gitlinks, relative) ? "submodule deinit -f" : "clean -ffdx";
	AUTO(string) char *command = xasprintf("--literal-pathspecs %s -- %s", mend, word);

	git_run_say_command(run, checkout->work_tree, command);
}

void git_review_removed_module(struct git_run *run, const struct git_directory *module)
{
	const struct sources *sources = run->plan->sources;
	const char *shown =
		module->work_tree ? path_below(module->work_tree, sources->workspace->path) : NULL;
	AUTO(fd) int tree = shown ? fd_open(AT_FDCWD, module->work_tree, O_PATH | O_DIRECTORY) : -1;
	AUTO(strings) struct strings left = { 0 };

	if (tree < 0 || fd_list(tree, &left) < 0 || !strings_contain(&left, ".git"))
		return;

	/* The config may be forged, and must not have pinwrap recommend that a secret be deleted.
	 */
	bool is_empty = left.count == 1;
	AUTO(string) char *above = path_parent(module->work_tree);

	git_run_say(
		run,
		"git could not remove the submodule %s, whose .git is protected in the sandbox; %s",
		shown, is_empty ? "to finish that:" : "repeat that outside the sandbox");
	VEC_EACH (checkout, &run->git->layout.directories)
		if (is_empty && git_checkout_relative(&run->git->layout, sources, checkout, above))
			say_removal(run, checkout, module);
}

void git_review_cleanup(struct git_review *review)
{
	free(review->reflog_sizes.items);
}

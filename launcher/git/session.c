#include "launcher/git/session.h"

#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "launcher/git/embedded.h"
#include "launcher/git/hidden.h"
#include "launcher/git/links.h"
#include "launcher/git/planted.h"

static struct git_session *session_of(struct guard_client *client)
{
	return CONTAINER_OF(client, struct git_session, client);
}

static void list(struct guard_client *client, struct notify_paths *paths)
{
	struct git_session *session = session_of(client);
	struct git_run *run = &session->run;

	strings_cleanup(&run->watched);
	VEC_EACH (cover, &run->git->covers)
		git_run_watch(run, paths, cover->path);
	VEC_EACH (config, &session->configs)
		git_config_sync_list(config, run, paths);
	git_worktrees_list(&session->worktrees, run, paths);
	git_modules_list(&session->modules, run, paths);
}

static bool join(struct guard_client *client, int root)
{
	struct git_session *session = session_of(client);
	struct git_run *run = &session->run;
	const struct mount_op *private = plan_deciding(run->plan, GIT_PRIVATE_DIRECTORY);

	run->root = root;
	if (private && private->kind == OP_TMPFS && !private->source->rule)
		run->private = fd_open(root, &GIT_PRIVATE_DIRECTORY[1], O_PATH);
	return git_modules_join(&session->modules, run) || session->worktrees.records.count > 0;
}

/* Compares the sandbox's file with what it should be by now, and mounts that on top. */
static int update_cover(const struct git_run *run, const struct git_cover *cover,
			struct guard *guard, struct error *error)
{
	const struct mount_op *op = git_run_op(run, cover->path, OP_FILE_MOUNT);
	AUTO(buffer) struct buffer has = { 0 };
	AUTO(buffer) struct buffer wanted = { 0 };

	if (!op || !source_is_live(op_parent_source(op)) ||
	    fd_read_file(run->root, op->target + 1, 2 * (size_t)GIT_LARGEST_FILE, &has) < 0)
		return 0;

	bool is_known = git_hidden_read_cover(cover, &wanted) == 0;

	if (is_known ? has.length == wanted.length && memcmp(has.data, wanted.data, has.length) == 0
		     : cover->added_lines != NULL)
		return 0;
	if (!cover->added_lines)
		return guard_attach(
			guard, (struct attachment){ .kind = OP_HIDE_FILE, .target = op->target },
			error);

	AUTO(fd) int content = fd_from_bytes(wanted.data, wanted.length);
	struct source source = { .fd = content, .status = op->source->status };

	return guard_attach(guard,
			    (struct attachment){ .kind = OP_FILE_MOUNT,
						 .target = op->target,
						 .op = &(struct mount_op){ .source = &source } },
			    error);
}

/* What was made after the listing, but before its directory was watched, brings no news. */
static bool has_more_to_watch(struct git_session *session)
{
	AUTO(notify_paths) struct notify_paths paths = { 0 };
	AUTO(strings) struct strings watched = session->run.watched;

	session->run.watched = (struct strings){ 0 };
	list(&session->client, &paths);
	if (session->run.watched.count != watched.count)
		return true;
	for (size_t i = 0; i < watched.count; i++)
		if (strcmp(watched.items[i], session->run.watched.items[i]) != 0)
			return true;
	return false;
}

static int update(struct guard_client *client, struct guard *guard, struct error *error)
{
	struct git_session *session = session_of(client);
	struct git_run *run = &session->run;

	if (git_worktrees_update(&session->worktrees, run, guard, error) < 0)
		return -1;
	VEC_EACH (cover, &run->git->covers)
		if (update_cover(run, cover, guard, error) < 0)
			return -1;
	VEC_EACH (config, &session->configs)
		git_config_sync_update(config, run);
	git_modules_update(&session->modules, run);
	return has_more_to_watch(session);
}

static void say_blocked_modules(struct git_run *run, const struct guard *guard)
{
	VEC_EACH (path, guard_blocked(guard)) {
		AUTO(string) char *word = text_quote(*path);

		if (text_ends_with(*path, "/modules"))
			git_run_say(
				run,
				"a repository's first submodule needs its directory from the start; to add one in the sandbox, first run: mkdir %s",
				word);
	}
}

static int finish(struct guard_client *client, struct guard *guard, struct error *error)
{
	struct git_session *session = session_of(client);
	struct git_run *run = &session->run;

	git_review_finish(&session->review, run);
	VEC_EACH (config, &session->configs)
		git_config_sync_finish(config, run);

	say_blocked_modules(run, guard);

	int result = git_worktrees_finish(&session->worktrees, run, guard, error);

	result |= git_modules_finish(&session->modules, run, error);
	VEC_EACH (directory, &run->git->layout.directories)
		result |= git_links_remove(run, directory->path, session->start, error);
	VEC_EACH (record, &session->worktrees.records)
		result |= git_links_remove(run, *record, session->start, error);
	result |= git_planted_review(run, session->start, guard, error);
	return result | git_embedded_block(run, &session->modules, session->start, guard, error);
}

void git_session_open(struct git_session *session, const struct git *git, const struct plan *plan)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	*session = (struct git_session){
		.start = clock_nanoseconds(now),
		.client = { list, join, update, finish },
		.run = { .git = git, .plan = plan, .root = -1, .private = -1 },
	};
	VEC_EACH (config, &git->private_configs)
		VEC_PUSH(&session->configs, (struct git_config_sync){ config, NULL });
	git_review_start(&session->review, &session->run);
}

void git_session_leave(struct git_session *session)
{
	if (session->run.git)
		fd_cleanup(&session->run.private);
	git_modules_cleanup(&session->modules);
}

void git_session_cleanup(struct git_session *session)
{
	git_session_leave(session);
	VEC_EACH (config, &session->configs)
		free(config->base);
	free(session->configs.items);
	git_worktrees_cleanup(&session->worktrees);
	git_review_cleanup(&session->review);
	strings_cleanup(&session->run.watched);
	strings_cleanup(&session->run.notices);
}

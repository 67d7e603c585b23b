#include "launcher/git/config-sync.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/git/place.h"
#include "launcher/git/review.h"
#include "launcher/git/upstream.h"

static const char *base_of(const struct git_config_sync *sync)
{
	return sync->base ? sync->base : sync->config->text;
}

/* What the command has changed. False if it has left something that is no configuration. */
static bool read_changes(const struct git_config_sync *sync, const struct git_run *run,
			 struct git_changes *changes)
{
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(git_config) struct git_config before = { 0 };
	AUTO(git_config) struct git_config after = { 0 };

	if (fd_read_file(run->private, sync->config->name, GIT_LARGEST_FILE, &text) < 0)
		return false;
	if (strcmp(text.data, base_of(sync)) == 0)
		return true;
	if (!git_config_parse(&before, base_of(sync)) || !git_config_parse(&after, text.data))
		return false;
	git_changes_find(changes, &before, &after);
	return true;
}

void git_config_sync_list(const struct git_config_sync *sync, struct git_run *run,
			  struct notify_paths *paths)
{
	AUTO(string) char *path = path_join(sync->config->repository->path, "config");

	git_run_watch(run, paths, path);
}

static bool write_merged(const struct git_config_sync *sync, const struct git_run *run,
			 const char *host_text, int file)
{
	AUTO(git_changes) struct git_changes changes = { 0 };
	AUTO(git_config) struct git_config config = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	if (!read_changes(sync, run, &changes) || !git_config_parse(&config, host_text))
		return false;
	if (changes.list.count > 0)
		git_changes_print(&text, &changes, &config);
	else
		buffer_printf(&text, "%s", host_text);
	return fd_write_all(file, text.data, text.length) == 0;
}

/* While git inside holds the lock, the host's change waits for the next news. */
void git_config_sync_update(struct git_config_sync *sync, const struct git_run *run)
{
	const struct sources *sources = run->plan->sources;
	AUTO(buffer) struct buffer text = { 0 };

	if (!source_is_live(sources->workspace) ||
	    git_place_read_config(sources, sync->config->repository, &text) < 0 ||
	    strcmp(text.data, base_of(sync)) == 0)
		return;

	AUTO(string) char *name = xasprintf("%s.lock", sync->config->name);
	AUTO(fd) int lock = fd_create(run->private, name, O_WRONLY, 0644);

	if (lock < 0)
		return;
	if (!write_merged(sync, run, text.data, lock) ||
	    renameat(run->private, name, run->private, sync->config->name) < 0) {
		unlinkat(run->private, name, 0);
		return;
	}
	free(sync->base);
	sync->base = buffer_take(&text);
}

void git_config_sync_finish(const struct git_config_sync *sync, struct git_run *run)
{
	const struct git_directory *repository = sync->config->repository;
	AUTO(string) char *path = path_join(repository->path, "config");
	AUTO(git_changes) struct git_changes changes = { 0 };
	AUTO(git_config) struct git_config at_launch = { 0 };

	if (!read_changes(sync, run, &changes))
		git_run_say(
			run,
			"the sandbox's copy of %s is gone or too large; none of its changes were kept",
			path);
	if (changes.list.count == 0)
		return;

	const struct mount_op *op = git_run_op(run, path, OP_LINK_MOUNT);
	const struct sources *sources = run->plan->sources;
	bool is_own = strcmp(repository->path, run->git->layout.common) == 0;

	const struct git_change *work_tree = git_changes_get(&changes, "core.worktree");
	bool lost_work_tree = work_tree && work_tree->after.count == 0;

	git_config_parse(&at_launch, sync->config->text);
	if (op && op->parent->kind == OP_BIND && source_writes_host(op->parent->source) &&
	    source_writes_host(sources->workspace))
		git_upstream_merge(repository->path, &at_launch, &changes);
	git_run_say_changes(run, is_own ? sources->workspace->path : repository->path, &changes);
	if (lost_work_tree && !is_own)
		git_review_removed_module(run, repository);
}

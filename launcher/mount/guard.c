/*
 * When the host replaces a file by rename, as editors and "git config" do, the kernel drops every
 * mount on the old one, and the sandbox sees the new one bare.
 */
#include "launcher/mount/guard.h"

#include <mntent.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/attacher.h"
#include "launcher/mount/created-paths.h"
#include "launcher/mount/guarded-path.h"
#include "launcher/mount/notify.h"
#include "launcher/mount/verify.h"

static const uint64_t attach_patience = 10 * SECOND;

/* A tree's mount, held: the command can rename the directories above it that lie in a tmpfs. */
struct top {
	const struct source *tree;
	int fd;
};

struct guard {
	const struct plan *plan;
	int root;
	int mount_namespace;
	struct guarded_paths paths;
	VEC(struct top) tops;
	struct notify notify;
	bool is_behind; /* a file has moved to a place that is not watched yet */
	struct loop_source names;
	FILE *mount_table; /* or NULL */
	struct loop_source mounts;
	struct created_paths created;
	struct guard_client *client;
};

static int watch(struct guard *guard, enum error_code code, struct error *error)
{
	const struct sources *sources = guard->plan->sources;
	AUTO(notify_paths) struct notify_paths paths = { 0 };

	/* For a check, a tree that the run would make has no descriptor. */
	VEC_EACH (path, &guard->paths.list)
		if (path->op && path->tree->fd >= 0)
			VEC_PUSH(&paths.list,
				 (struct notify_path){ path->tree->fd, guarded_path_relative(path),
						       false });
	VEC_EACH (watched, &sources->watched) {
		const struct source *writer = sources_writer(sources, watched->path);

		if (watched->block && writer)
			VEC_PUSH(&paths.list,
				 (struct notify_path){ writer->fd,
						       path_below(watched->path, writer->path),
						       false });
	}
	guard->client->list(guard->client, &paths);
	return notify_watch(&guard->notify, &paths, code, error);
}

int guard_open(const struct plan *plan, struct guard_client *client, struct guard **out,
	       struct error *error)
{
	struct guard *guard = *out = xcalloc(1, sizeof(*guard));

	guard->plan = plan;
	guard->client = client;
	guard->notify = NOTIFY_NONE;
	if (guarded_paths_from_plan(&guard->paths, plan) < 0)
		return error_errno(error, ERROR_LIMIT_EXCEEDED, "can't hold each protected path");
	return watch(guard, ERROR_SANDBOX_UNAVAILABLE, error);
}

static int top_of(struct guard *guard, const struct source *tree)
{
	VEC_EACH (top, &guard->tops)
		if (top->tree == tree)
			return top->fd;

	int fd = fd_open(guard->root, path_below(tree->target, "/"), O_PATH | O_DIRECTORY);

	return VEC_PUSH(&guard->tops, (struct top){ tree, fd })->fd;
}

/* The kernel does not say who made the new one, so the user must be told. */
static void note_loss(struct guard *guard, const struct guarded_path *path)
{
	AUTO(string) char *on_host = source_host_path(path->tree, path->target);

	if (!sources_writer(guard->plan->sources, on_host))
		return;
	if (path->kind == OP_TMPFS)
		created_paths_note(
			&guard->created, on_host,
			"was removed and made anew during the run, so the sandbox lost its files there; some may be on the host");
	else if (path->kind != OP_HIDE_FILE)
		created_paths_note(
			&guard->created, on_host,
			"was replaced during the run; it is meant to be read-only, so review it unless that was you");
}

/* Returns 1 if something is at the path, with no mount on it. */
static int is_bare(struct guard *guard, const struct guarded_path *path, struct statx *found,
		   struct error *error)
{
	int mounted = verify_examine(top_of(guard, path->tree), guarded_path_relative(path), found);

	if (mounted >= 0 || errno == ENOENT || errno == ENOTDIR)
		return mounted == 0;
	error_errno(error, ERROR_PROTECTION_LOST, "can't tell whether %s is still protected",
		    path->target);
	error_path(error, path->target);
	return error_hint(error, "a directory above it was closed, or replaced by a symlink");
}

static struct attachment attachment_for(struct guard *guard, const struct guarded_path *path,
					bool is_directory)
{
	/* What has taken the place of a tmpfs or a file may be of the other type. */
	bool fits = is_directory ? path->kind != OP_FILE_MOUNT && path->kind != OP_LINK_MOUNT
				 : path->kind != OP_TMPFS;

	return (struct attachment){ .kind = fits ? path->kind : OP_HIDE_FILE,
				    .target = path->target,
				    .top = top_of(guard, path->tree),
				    .path = guarded_path_relative(path),
				    .op = path->op,
				    .is_directory = is_directory };
}

static int find_bare(struct guard *guard, struct attachments *attachments, struct error *error)
{
	VEC_EACH (path, &guard->paths.list) {
		struct statx found;
		int bare = path->op ? is_bare(guard, path, &found, error) : 0;

		if (bare < 0)
			return -1;
		if (bare) {
			note_loss(guard, path);
			VEC_PUSH(&attachments->list,
				 attachment_for(guard, path, S_ISDIR(found.stx_mode)));
		}
	}
	return 0;
}

/* These come last, and so copy the protections: a process may be in the directory already. */
static void add_new_anchors(struct guard *guard, struct attachments *attachments)
{
	for (size_t i = guard->paths.list.count; i-- > 0;)
		if (guard->paths.list.items[i].is_new)
			VEC_PUSH(&attachments->list,
				 attachment_for(guard, &guard->paths.list.items[i], true));
}

static int attach(const struct guard *guard, const struct attachments *attachments,
		  struct error *error)
{
	AUTO(attacher) struct attacher attacher = ATTACHER_NONE;

	if (attacher_start(&attacher, attachments, attacher_target_ready(guard->mount_namespace),
			   error) < 0)
		return -1;
	return attacher_finish(&attacher, clock_now() + attach_patience, error);
}

int guard_attach(struct guard *guard, struct attachment attachment, struct error *error)
{
	struct attachments one = { .list = { &attachment, 1, 1 },
				   .plan = guard->plan,
				   .restores = true };

	attachment.top = AT_FDCWD;
	attachment.path = attachment.target;
	return attach(guard, &one, error);
}

int guard_block(struct guard *guard, const char *path, struct error *error)
{
	return created_paths_block_one(&guard->created, guard->plan->sources, path, error);
}

static int restore(struct guard *guard, struct error *error)
{
	AUTO(attachments)
	struct attachments attachments = { .plan = guard->plan, .restores = true };

	guard->is_behind = guarded_paths_refresh(&guard->paths);
	if (find_bare(guard, &attachments, error) < 0)
		return -1;
	add_new_anchors(guard, &attachments);
	return attach(guard, &attachments, error);
}

int guard_check(struct guard *guard, struct error *error)
{
	if (!notify_take(&guard->notify) && !guard->is_behind)
		return 0;
	/* Restoring can't wait; a new directory is watched only later, hence the second look. */
	if (restore(guard, error) < 0 || watch(guard, ERROR_PROTECTION_LOST, error) < 0 ||
	    created_paths_block(&guard->created, guard->plan->sources, error) < 0 ||
	    restore(guard, error) < 0)
		return -1;

	int more = guard->client->update(guard->client, guard, error);

	guard->is_behind |= more > 0;
	return more < 0 ? -1 : 0;
}

static struct loop_wait await_names(struct loop_source *source)
{
	const struct guard *guard = CONTAINER_OF(source, struct guard, names);

	return (struct loop_wait){ guard->notify.fd, POLLIN, guard->is_behind ? 0 : NEVER };
}

static int check_names(struct loop_source *source, short events, struct error *error)
{
	(void)events;
	return guard_check(CONTAINER_OF(source, struct guard, names), error);
}

int guard_join(struct guard *guard, int root, int mount_namespace, struct loop *loop,
	       struct error *error)
{
	guard->root = root;
	guard->mount_namespace = mount_namespace;
	VEC_EACH (path, &guard->paths.list) {
		if (top_of(guard, path->tree) >= 0)
			continue;
		error_errno(error, ERROR_SOURCE_CHANGED, "can't find %s in the sandbox",
			    path->tree->target);
		return error_hint(error, "find what else writes there, and run again");
	}
	guard->names = (struct loop_source){ await_names, check_names };
	loop_add(loop, &guard->names);
	guard->is_behind = guard->client->join(guard->client, root);
	return 0;
}

static struct loop_wait await_mounts(struct loop_source *source)
{
	const struct guard *guard = CONTAINER_OF(source, struct guard, mounts);

	return (struct loop_wait){ fileno(guard->mount_table), POLLPRI, NEVER };
}

static int check_mounts(struct loop_source *source, short events, struct error *error)
{
	const struct guard *guard = CONTAINER_OF(source, struct guard, mounts);

	(void)events;
	return verify_read_only(guard->plan, guard->root, guard->mount_table, ERROR_PROTECTION_LOST,
				error);
}

int guard_watch_mounts(struct guard *guard, pid_t init, struct loop *loop, struct error *error)
{
	AUTO(string) char *path = xasprintf("/proc/%d/mounts", init);

	guard->mount_table = setmntent(path, "re");
	if (!guard->mount_table)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't read the sandbox's mounts");
	guard->mounts = (struct loop_source){ await_mounts, check_mounts };
	loop_add(loop, &guard->mounts);
	return verify_read_only(guard->plan, guard->root, guard->mount_table, ERROR_SOURCE_CHANGED,
				error);
}

int guard_finish(struct guard *guard, struct error *error)
{
	AUTO(attachments) struct attachments needless = { 0 };
	AUTO(error) struct error harmless = { 0 };

	/* The command may have made a protected path anew as its last act. */
	if (guard->notify.by_name || notify_take(&guard->notify))
		find_bare(guard, &needless, &harmless);
	created_paths_notice(&guard->created, guard->plan->sources);

	int result = created_paths_block(&guard->created, guard->plan->sources, error);

	return result | guard->client->finish(guard->client, guard, error);
}

void guard_leave(struct guard *guard)
{
	VEC_EACH (top, &guard->tops)
		fd_cleanup(&top->fd);
	guarded_paths_cleanup(&guard->paths);
	notify_cleanup(&guard->notify);
	if (guard->mount_table)
		endmntent(STEAL(guard->mount_table));
}

const struct strings *guard_blocked(const struct guard *guard)
{
	return &guard->created.paths;
}

const struct strings *guard_notices(const struct guard *guard)
{
	return &guard->created.notices;
}

void guard_free(struct guard *guard)
{
	guard_leave(guard);
	free(guard->tops.items);
	created_paths_cleanup(&guard->created);
	free(guard);
}

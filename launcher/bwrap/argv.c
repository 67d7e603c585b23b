#include "launcher/bwrap/argv.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/mount/content.h"
#include "launcher/mount/system.h"
#include "launcher/seccomp/seccomp.h"

enum {
	MAX_ARGUMENTS = 9000
}; /* bwrap's own limit */

struct builder {
	struct bwrap_call *call;
	const struct policy *policy;
	const struct plan *plan;
	const struct overlay *overlay;
	int failure; /* the first errno */
};

#define ADD(builder, ...) add_words(builder, (const char *const[]){ __VA_ARGS__, NULL })

static void add_words(struct builder *builder, const char *const *words)
{
	while (*words)
		strings_add(&builder->call->argv, *words++);
}

/* Takes over `fd`, which is -1 with errno after a failure. */
static void add_fd(struct builder *builder, const char *prefix, int fd)
{
	if (fd < 0 && !builder->failure)
		builder->failure = errno;
	if (fd >= 0)
		VEC_PUSH(&builder->call->fds, fd);
	strings_take(&builder->call->argv, xasprintf("%s%d", prefix, fd));
}

/* A directory that only a real run would make has no descriptor. */
static void add_source_fd(struct builder *builder, const char *prefix, const struct mount_op *op)
{
	if ((op->kind == OP_SOURCE ? op->source->fd : op->protection->fd) < 0)
		strings_take(&builder->call->argv, xasprintf("%sN", prefix));
	else
		add_fd(builder, prefix, content_open(op));
}

static void add_bind(struct builder *builder, const struct mount_op *op, bool writable)
{
	ADD(builder, writable ? "--bind-fd" : "--ro-bind-fd");
	add_source_fd(builder, "", op);
	ADD(builder, op->target);
}

/*
 * The kernel refuses to rename a directory that any mount in the namespace sits on, even a mount
 * that another one covers. So the anchors go under a second bind of the tree: they hold, and yet
 * rename() across them stays within one mount.
 */
static void add_anchors(struct builder *builder, const struct mount_op *op)
{
	if (op->anchors.count == 0)
		return;
	for (size_t i = op->anchors.count; i-- > 0;)
		ADD(builder, "--tmpfs", op->anchors.items[i]);
	add_bind(builder, op, true);
}

/* bwrap checks the identity of a bind but not of a lower directory, so a bind goes first. */
static void add_overlay(struct builder *builder, const struct mount_op *op)
{
	const struct overlay *overlay = builder->overlay;
	bool is_draft = overlay->upper && op->source == builder->plan->sources->workspace;

	add_bind(builder, op, false);
	if (is_draft && overlay->mountpoints.path)
		ADD(builder, "--overlay-src", overlay->mountpoints.path);
	ADD(builder, "--overlay-src");
	add_source_fd(builder, "/proc/self/fd/", op);
	if (is_draft)
		ADD(builder, "--overlay", overlay->upper, overlay->work, op->target);
	else
		ADD(builder, "--tmp-overlay", op->target);
}

static void add_host(struct builder *builder, const struct mount_op *op)
{
	const struct source *source = op->source;

	/* A bind by descriptor is always nodev. The guard compares the device afterwards. */
	if (source->mode == MOUNT_DEVICE) {
		ADD(builder, "--dev-bind", source->path, op->target);
	} else if (source->mode == MOUNT_OVERLAY && source_is_live(source) && op_is_writable(op)) {
		add_overlay(builder, op);
	} else {
		/* A socket works under a read-only mount, and its mode is safe there. */
		add_bind(builder, op, op_is_writable(op) && source->mode != MOUNT_SOCKET);
		add_anchors(builder, op);
	}
}

static void add_tmpfs(struct builder *builder, const struct mount_op *op)
{
	static const char *const shared[] = { "/tmp", "/var/tmp", "/dev/shm" };
	uint64_t size = builder->policy->limits.tmp_size.value;

	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		if (strcmp(op->target, shared[i]) == 0)
			ADD(builder, "--perms", "1777");
	if (size != LIMIT_NONE) {
		ADD(builder, "--size");
		strings_take(&builder->call->argv, xasprintf("%" PRIu64, size));
	}
	ADD(builder, "--tmpfs", op->target);
}

static void add_copy(struct builder *builder, const struct source *source)
{
	ADD(builder, "--perms");
	strings_take(&builder->call->argv, xasprintf("%04o", source->status.st_mode & 0777));
	ADD(builder, source->replaces ? "--ro-bind-data" : "--file");
	add_fd(builder, "",
	       source->path && !source->replaces ? fd_reopen(source->fd, O_RDONLY)
						 : fd_duplicate(source->fd));
	ADD(builder, source->target);
}

static void add_source(struct builder *builder, const struct mount_op *op)
{
	switch (op->source->kind) {
	case SOURCE_HOST:
		add_host(builder, op);
		break;
	case SOURCE_TMPFS:
		add_tmpfs(builder, op);
		break;
	case SOURCE_COPY:
		add_copy(builder, op->source);
		break;
	case SOURCE_LINK:
		ADD(builder, "--symlink", op->source->link, op->target);
		break;
	case SOURCE_PROC:
		ADD(builder, "--proc", op->target);
		break;
	case SOURCE_DEV:
		ADD(builder, "--dev", op->target);
		break;
	}
}

static void add_mounts(struct builder *builder)
{
	const struct sources *sources = builder->plan->sources;
	const struct source *dev = sources_find(sources, "/dev");

	VEC_EACH (op, &builder->plan->ops) {
		if (op->kind == OP_SOURCE)
			add_source(builder, op);
		else if (op->kind == OP_READ_ONLY)
			add_bind(builder, op, false);
		else if (op->kind == OP_HIDE && op_is_directory(op))
			ADD(builder, "--tmpfs", op->target, "--remount-ro", op->target);
		else if (op->kind == OP_HIDE)
			/* A device on a nodev mount: it can't be opened, or committed. */
			ADD(builder, "--ro-bind", "/dev/null", op->target);
	}
	/* bwrap can't give /dev a size. */
	if (builder->policy->limits.tmp_size.value != LIMIT_NONE && dev && dev->kind == SOURCE_DEV)
		ADD(builder, "--remount-ro", "/dev");
	ADD(builder, "--remount-ro", "/");
}

/*
 * No --die-with-parent: if it strikes between bwrap's clone and its next write, the child waits for
 * ever. The init ends the sandbox when the control socket closes.
 */
static void add_namespaces(struct builder *builder)
{
	ADD(builder, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
	    "--unshare-cgroup");
	if (builder->policy->network.mode != NETWORK_HOST)
		ADD(builder, "--unshare-net");
	if (!builder->policy->seccomp.nested_sandboxes.value)
		ADD(builder, "--disable-userns");
	ADD(builder, "--cap-drop", "ALL", "--hostname", SANDBOX_HOST_NAME, "--chdir", "/",
	    "--as-pid-1");
}

static int add_init(struct builder *builder, const struct bwrap_request *request,
		    struct error *error)
{
	AUTO(string) char *init = process_companion("pinwrap-init", error);
	int given = request->filter;
	int filter = init && given < 0 ? seccomp_filter_open(&builder->policy->seccomp, error) : -1;

	if (!init || (given < 0 && filter < 0))
		return -1;
	ADD(builder, "--seccomp");
	add_fd(builder, "", given < 0 ? filter : fd_duplicate(given));
	ADD(builder, "--");
	add_fd(builder, "/proc/self/fd/", open(init, O_PATH | O_CLOEXEC));
	add_fd(builder, "", fd_duplicate(request->control));
	return 0;
}

int bwrap_call_build(struct bwrap_call *call, const struct bwrap_request *request,
		     struct error *error)
{
	struct builder builder = { call, request->policy, request->plan, request->overlay, 0 };

	ADD(&builder, request->program);
	add_namespaces(&builder);
	add_mounts(&builder);
	if (add_init(&builder, request, error) < 0)
		return -1;
	if (builder.failure) {
		errno = builder.failure;
		error_errno(error, errno == EMFILE ? ERROR_LIMIT_EXCEEDED : ERROR_SOURCE_CHANGED,
			    "can't hand a mount source to bwrap");
		return error_hint(error,
				  builder.failure == EMFILE ? "raise \"ulimit -n\"" : "run again");
	}
	if (call->argv.count > MAX_ARGUMENTS) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "bwrap takes no more than %d arguments",
			  MAX_ARGUMENTS);
		return error_hint(error,
				  "use fewer mounts, or remove worktrees that you don't need");
	}
	return 0;
}

void bwrap_call_release(struct bwrap_call *call)
{
	VEC_EACH (fd, &call->fds)
		fd_cleanup(fd);
	call->fds.count = 0;
}

void bwrap_call_cleanup(struct bwrap_call *call)
{
	bwrap_call_release(call);
	free(call->fds.items);
	strings_cleanup(&call->argv);
}

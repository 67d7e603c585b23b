#include "launcher/mount/attacher.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/message.h"
#include "base/process.h"
#include "base/signals.h"
#include "launcher/mount/detached.h"
#include "launcher/mount/place.h"
#include "launcher/net/low-ports.h"

/* Each prepared mount takes a descriptor. */
enum {
	BATCH = 256
};

enum stage {
	STAGE_ENTER,
	STAGE_PREPARE,
	STAGE_PLACE,
	STAGE_DONE,
};

/* The child's one message. */
struct progress_report {
	enum stage stage;
	int number; /* errno */
	size_t index;
};

/* All that it holds ends with the process. */
struct child {
	const struct attachments *attachments;
	struct attacher_target target;
	int channel;
	struct staging staging;
	int staging_namespace; /* -1 if nothing needs one */
	int process;           /* bwrap's child in /proc, or -1 */
	int prepared[BATCH];
	struct place_parent parent;
	struct progress_report report;
};

/* Also returns when bwrap is done, for better or worse, or the parent is gone. */
static bool await(const struct child *child, int fd, short events)
{
	struct pollfd waits[] = { { .fd = fd, .events = events },
				  { .fd = child->target.control, .events = POLLIN },
				  { .fd = child->channel } };

	return loop_poll(waits, ARRAY_SIZE(waits), NEVER) > 0 && waits[0].revents;
}

/* bwrap writes this first, and at once. Returns that process's directory in /proc. */
static int find_bwrap_child(const struct child *child)
{
	static const char key[] = "\"child-pid\":";
	int info = child->target.bwrap.info;
	char text[256] = "";

	if (!await(child, info, POLLIN) || read(info, text, sizeof(text) - 1) < 0)
		return -1;

	const char *found = strstr(text, key);
	AUTO(string)
	char *path = xasprintf("/proc/%ld", found ? strtol(found + strlen(key), NULL, 10) : 0);

	return open(path, O_PATH | O_CLOEXEC);
}

/* No file can be made before the ID maps are written. bwrap does that, and then mounts. */
static int await_maps(const struct child *child)
{
	if (child->process < 0)
		return 0;

	AUTO(fd) int mounts = openat(child->process, "mountinfo", O_RDONLY | O_CLOEXEC);
	AUTO(fd) int map = open("/proc/self/gid_map", O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (mounts < 0)
		return -1;
	while ((length = pread(map, &(char){ 0 }, 1, 0)) == 0)
		if (!await(child, mounts, POLLPRI))
			return -1;
	return length < 0 ? -1 : 0;
}

/* bwrap takes the byte and closes the pipe once its mounts stand, before it starts the init. */
static int await_bwrap_mounts(const struct child *child)
{
	int block = child->target.bwrap.block, unread;

	if (block < 0)
		return 0;
	await(child, block, 0);
	/* bwrap finds the init through /proc, so the root must stay until that has started. */
	if (attachments_change_root(child->attachments))
		await(child, child->target.control, POLLIN);
	return ioctl(block, FIONREAD, &unread) == 0 && unread == 0 ? 0 : -1;
}

static int enter(struct child *child)
{
	int *mount_namespace = &child->target.mount_namespace;
	bool needs_staging = false;

	child->process = *mount_namespace < 0 ? find_bwrap_child(child) : -1;
	if (child->process >= 0)
		*mount_namespace = openat(child->process, "ns/mnt", O_RDONLY | O_CLOEXEC);

	int owner = *mount_namespace < 0 ? -1 : ioctl(*mount_namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0)
		return -1;
	VEC_EACH (attachment, &child->attachments->list)
		needs_staging |= detached_is_needed(attachment);
	if (!needs_staging)
		return 0;
	if (detached_enter_staging(&child->staging) < 0)
		return -1;
	child->staging_namespace = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
	return child->staging_namespace < 0 ? -1 : 0;
}

static int place_staged(struct attachment attachment, struct child *child, int prepared)
{
	attachment.top = child->staging.scratch;
	attachment.path = attachment.target + 1;
	return place_attachment(&attachment, prepared, &child->parent);
}

/* Clones come first, as they need not wait for the ID maps. */
static int prepare_batch(struct child *child, size_t first, size_t count)
{
	const struct attachment *batch = &child->attachments->list.items[first];

	child->report.stage = STAGE_PREPARE;
	for (size_t i = 0; i < count; i++) {
		bool is_clone = detached_is_clone(&batch[i]);

		child->report.index = first + i;
		child->prepared[i] =
			is_clone ? detached_make(&child->staging, child->attachments, &batch[i])
				 : -1;
		if (is_clone && child->prepared[i] < 0)
			return -1;
	}
	child->report.stage = STAGE_ENTER;
	if (first == 0 && child->staging_namespace >= 0 &&
	    (await_maps(child) < 0 || detached_make_scratch(&child->staging) < 0))
		return -1;
	child->report.stage = STAGE_PREPARE;
	for (size_t i = 0; i < count; i++) {
		bool is_needed = detached_is_needed(&batch[i]);
		int *prepared = &child->prepared[i];

		child->report.index = first + i;
		if (is_needed && *prepared < 0)
			*prepared = detached_make(&child->staging, child->attachments, &batch[i]);
		if ((is_needed && *prepared < 0) ||
		    (batch[i].staged && place_staged(batch[i], child, *prepared) < 0))
			return -1;
	}
	return 0;
}

static int make_private(void)
{
	AUTO(fd) int root = fd_open(AT_FDCWD, "/", O_PATH);

	return root < 0 ? -1 : detached_restrict(root, OP_REBIND);
}

static int place_batch(struct child *child, size_t first, size_t count)
{
	child->report.stage = STAGE_ENTER;
	if (first == 0 && child->target.has_own_network)
		low_ports_open(child->process);
	if ((first == 0 && await_bwrap_mounts(child) < 0) ||
	    setns(child->target.mount_namespace, CLONE_NEWNS) < 0 ||
	    (first == 0 && child->attachments->makes_private && make_private() < 0))
		return -1;
	child->report.stage = STAGE_PLACE;
	for (size_t i = 0; i < count; i++) {
		const struct attachment *attachment = &child->attachments->list.items[first + i];
		AUTO(fd) int prepared = child->prepared[i];

		child->report.index = first + i;
		if (!attachment->staged &&
		    place_attachment(attachment, prepared, &child->parent) < 0 &&
		    !(child->attachments->restores && errno == ENOENT))
			return -1;
	}
	return 0;
}

static int attach_all(struct child *child)
{
	size_t total = child->attachments->list.count;

	for (size_t first = 0; first < total; first += BATCH) {
		size_t count = total - first < BATCH ? total - first : BATCH;

		if ((first > 0 && child->staging_namespace >= 0 &&
		     setns(child->staging_namespace, CLONE_NEWNS) < 0) ||
		    prepare_batch(child, first, count) < 0 || place_batch(child, first, count) < 0)
			return -1;
	}
	return 0;
}

static _Noreturn void run_child(const struct attachments *attachments, int channel,
				struct attacher_target target)
{
	struct child child = { .attachments = attachments,
			       .target = target,
			       .channel = channel,
			       .staging_namespace = -1 };

	umask(0);
	if (enter(&child) == 0 && attach_all(&child) == 0)
		child.report.stage = STAGE_DONE;
	child.report.number = errno;

	int fds[] = { child.staging_namespace, fd_open(AT_FDCWD, "/", O_PATH) };

	_exit(message_send_awaited(channel, &child.report, sizeof(child.report), fds,
				   ARRAY_SIZE(fds)) < 0);
}

int attacher_start(struct attacher *attacher, const struct attachments *attachments,
		   struct attacher_target target, struct error *error)
{
	int ends[2];

	*attacher = (struct attacher){
		.attachments = attachments, .channel = -1, .staging = -1, .root = -1
	};
	if (attachments->list.count == 0)
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(error, ERROR_IO, "can't prepare to attach mounts");

	AUTO(fd) int theirs = ends[1];
	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run_child(attachments, theirs, target);
	}
	attacher->channel = ends[0];
	if (pid < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't start a process to attach mounts");
	attacher->pid = pid;
	return 0;
}

static int refuse_attachment(const struct attachment *attachment, enum stage stage, bool restores,
			     struct error *error)
{
	enum error_code changed = restores ? ERROR_PROTECTION_LOST : ERROR_SOURCE_CHANGED;
	enum error_code other = restores ? ERROR_PROTECTION_LOST : ERROR_SANDBOX_UNAVAILABLE;
	const struct mount_op *op = attachment->op;
	const char *target = attachment->target;
	bool is_overlay = attachment->kind == OP_OVERLAY || attachment->kind == OP_DRAFT ||
			  attachment->kind == OP_DRAFT_READ_ONLY || attachment->kind == OP_IMAGE ||
			  attachment->kind == OP_IMAGE_READ_ONLY;

	if (errno == ESTALE || errno == ENOENT || errno == ENOTDIR) {
		error_set(error, changed, "%s, or what belongs there, changed while it was mounted",
			  target);
		error_hint(error, "find what else writes there, and run again");
	} else if (errno == ELOOP) {
		error_set(error, changed, "can't mount on %s: a symlink has taken its place",
			  target);
		error_hint(error, "look at the path on the host, and run again");
	} else if (errno == EMFILE || errno == ENOSPC) {
		error_errno(error, restores ? other : ERROR_LIMIT_EXCEEDED, "can't mount %s",
			    target);
		error_hint(error, "raise the sysctls fs.mount-max and user.max_mnt_namespaces");
	} else if (is_overlay && stage == STAGE_PREPARE) {
		error_errno(error, other, "the kernel refused an overlay on %s", target);
		error_hint(
			error,
			"its directory can't have another file system mounted below it, and its writes, which go to $XDG_STATE_HOME, can't be kept on a network file system or on another overlay");
	} else {
		error_errno(error, stage == STAGE_PLACE && errno == EINVAL ? changed : other,
			    "can't mount %s", target);
		error_hint(error, "look at the path on the host, and run again");
	}
	return error_path(error,
			  op && !op->protects && op->source->path ? op->source->path : target);
}

/* A signal ends a launch, but during a run it is the command's, and protections must come back. */
static bool await_report(const struct attacher *attacher, uint64_t deadline)
{
	if (!attacher->attachments->restores)
		return signals_wait_readable(attacher->channel, deadline) == 0;
	return loop_poll(&(struct pollfd){ .fd = attacher->channel, .events = POLLIN }, 1,
			 deadline) > 0;
}

int attacher_finish(struct attacher *attacher, uint64_t deadline, struct error *error)
{
	const struct attachments *attachments = attacher->attachments;
	enum error_code code =
		attachments->restores ? ERROR_PROTECTION_LOST : ERROR_SANDBOX_UNAVAILABLE;
	struct progress_report report;
	int fds[2];

	if (attacher->pid == 0)
		return 0;

	int received = await_report(attacher, deadline)
			       ? message_receive(attacher->channel, &report, sizeof(report), fds,
						 ARRAY_SIZE(fds), NULL)
			       : 0;

	if (received < 0)
		return error_errno(error, code, "can't hear from the process that attaches mounts");
	if (received == 0) {
		error_set(error, code, "the process that attaches mounts did not answer");
		return error_hint(error, "look for a mount source on a file system that hangs");
	}
	attacher->staging = fds[0];
	attacher->root = fds[1];
	if (report.stage == STAGE_DONE)
		return 0;

	const struct attachment *failed = &attachments->list.items[report.index];

	errno = report.number;
	attacher->is_denied = report.stage == STAGE_ENTER || (report.stage == STAGE_PREPARE &&
							      (errno == ENOSYS || errno == EPERM));
	if (!attacher->is_denied)
		return refuse_attachment(failed, report.stage, attachments->restores, error);
	error_errno(error, code, "this system does not let pinwrap mount %s", failed->target);
	return error_hint(error, errno == ENOSYS
					 ? "this takes Linux 5.12 or later"
					 : "\"pinwrap doctor\" tries each feature on this machine");
}

void attacher_reap(struct attacher *attacher)
{
	if (attacher->pid > 0) {
		kill(attacher->pid, SIGKILL);
		process_wait(attacher->pid);
	}
	attacher->pid = 0;
}

void attacher_cleanup(struct attacher *attacher)
{
	attacher_reap(attacher);
	fd_cleanup(&attacher->channel);
	fd_cleanup(&attacher->staging);
	fd_cleanup(&attacher->root);
}

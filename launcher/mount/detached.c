#include "launcher/mount/detached.h"

#include <inttypes.h>
#include <linux/mount.h>
#include <sched.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/mount/content.h"
#include "launcher/mount/layer.h"
#include "launcher/mount/overlay.h"

enum {
	WRITABLE = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
	READ_ONLY = WRITABLE | MOUNT_ATTR_RDONLY,
};

static const unsigned flags_of[OP_KIND_COUNT] = {
	[OP_BIND] = WRITABLE,
	[OP_BIND_READ_ONLY] = READ_ONLY,
	[OP_DEVICE] = MOUNT_ATTR_NOSUID,
	[OP_OVERLAY] = WRITABLE,
	[OP_DRAFT] = WRITABLE,
	[OP_DRAFT_READ_ONLY] = READ_ONLY,
	[OP_IMAGE] = WRITABLE,
	[OP_IMAGE_READ_ONLY] = READ_ONLY,
	[OP_TMPFS] = WRITABLE,
	[OP_FILE_MOUNT] = READ_ONLY,
	[OP_LINK_MOUNT] = READ_ONLY,
	[OP_HIDE_FILE] = READ_ONLY,
	[OP_HIDE_DIRECTORY] = READ_ONLY,
	[OP_REBIND_READ_ONLY] = READ_ONLY,
	[OP_DEVPTS] = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC,
	[OP_SEAL] = MOUNT_ATTR_RDONLY,
};

int detached_restrict(int mount, enum op_kind kind)
{
	struct mount_attr change = { .attr_set = flags_of[kind], .propagation = MS_PRIVATE };

	return (int)syscall(SYS_mount_setattr, mount, "",
			    AT_EMPTY_PATH | (kind == OP_SEAL ? 0 : AT_RECURSIVE), &change,
			    sizeof(change));
}

static int clone_at(int directory, const char *name, enum op_kind kind)
{
	const unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | AT_RECURSIVE |
			       AT_SYMLINK_NOFOLLOW;
	AUTO(fd) int mount = (int)syscall(SYS_open_tree, directory, name, flags);

	return mount < 0 || detached_restrict(mount, kind) < 0 ? -1 : fd_steal(&mount);
}

int detached_clone(int fd, enum op_kind kind)
{
	return clone_at(fd, "", kind);
}

int detached_attach(int mount, int target)
{
	return (int)syscall(SYS_move_mount, mount, "", target, "",
			    MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH);
}

int detached_make_root(int mount)
{
	const int detach = 2; /* MNT_DETACH; <sys/mount.h> and <linux/mount.h> don't mix */
	AUTO(fd) int old_proc = fd_open(AT_FDCWD, "/proc", O_PATH);
	AUTO(fd) int proc = old_proc < 0 ? -1 : detached_clone(old_proc, OP_REBIND);

	if (proc < 0 || detached_attach(mount, old_proc) < 0)
		return -1;

	AUTO(fd) int new_proc = fd_open(mount, "proc", O_PATH | O_DIRECTORY);

	if (new_proc < 0 || detached_attach(proc, new_proc) < 0 || fchdir(mount) < 0 ||
	    syscall(SYS_pivot_root, ".", ".") < 0)
		return -1;
	return (int)syscall(SYS_umount2, ".", detach);
}

/* `options` has keys and values in turn, and ends in NULL. A value of NULL makes its key a flag. */
static int make_file_system(const char *type, const char *const *options, enum op_kind kind)
{
	AUTO(fd) int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

	if (context < 0 ||
	    syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, "source", type, 0) < 0)
		return -1;
	for (; options[0]; options += 2)
		if (syscall(SYS_fsconfig, context,
			    options[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG, options[0],
			    options[1], 0) < 0)
			return -1;
	if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, flags_of[kind]);
}

static int make_tmpfs(mode_t mode, uint64_t size)
{
	AUTO(string) char *octal = xasprintf("%o", mode);
	AUTO(string) char *bytes = xasprintf("%" PRIu64, size);
	const char *options[] = { "mode", octal, size == LIMIT_NONE ? NULL : "size", bytes, NULL };

	return make_file_system("tmpfs", options, OP_TMPFS);
}

/*
 * Before Linux 6.15 nothing can be cloned from a detached mount, so the scratch needs a place. It
 * goes on top of an unbindable mount, which a clone of / or /proc leaves out with all that is on
 * it.
 */
static int make_place_for_scratch(void)
{
	struct mount_attr unbindable = { .propagation = MS_UNBINDABLE };
	AUTO(fd) int directory = fd_open(AT_FDCWD, "/proc/fs", O_PATH);
	AUTO(fd) int place = directory < 0 ? -1 : detached_clone(directory, OP_REBIND);

	if (place < 0 || detached_attach(place, directory) < 0 ||
	    syscall(SYS_mount_setattr, place, "", AT_EMPTY_PATH, &unbindable, sizeof(unbindable)) <
		    0)
		return -1;
	return fd_steal(&place);
}

int detached_enter_staging(struct staging *staging)
{
	*staging = (struct staging){ .scratch = -1 };
	staging->place = unshare(CLONE_NEWNS) < 0 ? -1 : make_place_for_scratch();
	return staging->place < 0 ? -1 : 0;
}

int detached_make_scratch(struct staging *staging)
{
	staging->scratch = make_tmpfs(0755, LIMIT_NONE);
	if (staging->scratch < 0 || mkdirat(staging->scratch, "empty", 0) < 0)
		return -1;
	return detached_attach(staging->scratch, staging->place);
}

/* The file that `pinned` holds in the host's namespace, found in this one. */
static int open_again(int pinned)
{
	AUTO(string) char *path = fd_path(pinned);
	AUTO(fd) int fd = path ? fd_open(AT_FDCWD, path, O_PATH) : -1;
	struct stat was, is;

	if (fd >= 0 && fd_stat(pinned, &was) == 0 && fd_stat(fd, &is) == 0 &&
	    fd_same_file(&was, &is))
		return fd_steal(&fd);
	if (fd >= 0 || errno != EMFILE)
		errno = ESTALE;
	return -1;
}

static int make_bind(const struct attachment *attachment)
{
	AUTO(fd)
	int pinned = attachment->op ? content_open(attachment->op)
				    : open(attachment->text, O_PATH | O_CLOEXEC);
	AUTO(fd)
	int source = pinned < 0 || !attachment->op ? fd_steal(&pinned) : open_again(pinned);

	return source < 0 ? -1 : detached_clone(source, attachment->kind);
}

static char *next_name(struct staging *staging)
{
	return xasprintf("%u", staging->names++);
}

static int make_scratch_directory(struct staging *staging)
{
	AUTO(string) char *name = next_name(staging);

	return mkdirat(staging->scratch, name, 0755) < 0 ? -1
							 : fd_open(staging->scratch, name, O_PATH);
}

struct overlay_layers {
	VEC(int) lower; /* from the top down */
	int upper;      /* or -1, as is the next then */
	int work;
	bool is_volatile;
};

static void overlay_layers_cleanup(struct overlay_layers *layers)
{
	VEC_EACH (layer, &layers->lower)
		fd_cleanup(layer);
	free(layers->lower.items);
	fd_cleanup(&layers->upper);
	fd_cleanup(&layers->work);
}

/* Takes over `fd`, which is -1 after a failure. */
static int add_lower(struct overlay_layers *layers, int fd)
{
	return *VEC_PUSH(&layers->lower, fd);
}

/* Layers are named by descriptor, so the kernel takes the very directories that were compared. */
static int mount_layers(const struct overlay_layers *layers, enum op_kind kind)
{
	AUTO(buffer) struct buffer lower = { 0 };
	AUTO(string) char *upper = xasprintf("/proc/self/fd/%d", layers->upper);
	AUTO(string) char *work = xasprintf("/proc/self/fd/%d", layers->work);

	VEC_EACH (layer, &layers->lower)
		buffer_printf(&lower, "%s/proc/self/fd/%d", lower.length ? ":" : "", *layer);

	/* What is about to vanish is never synced: an unmount would sync the whole disk. */
	const char *options[] = { "userxattr",
				  NULL,
				  "lowerdir",
				  lower.data,
				  layers->upper < 0 ? NULL : "upperdir",
				  upper,
				  "workdir",
				  work,
				  layers->is_volatile ? "volatile" : NULL,
				  NULL,
				  NULL };

	return make_file_system("overlay", options, kind);
}

/* A volatile mount spoils its work directory, so each attempt at a sandbox makes its own. */
static int mount_on_disk(struct overlay_layers *layers, const struct source *source,
			 enum op_kind kind)
{
	AUTO(fd) int layer = open_again(source->layer.fd);
	AUTO(string) char *work = xasprintf("%s/%d", LAYER_WORK, getpid());

	if (layer < 0 || mkdirat(layer, work, 0700) < 0)
		return -1;
	layers->upper = fd_open(layer, LAYER_UPPER, O_PATH);
	layers->work = fd_open(layer, work, O_PATH);
	layers->is_volatile = true;
	return layers->upper < 0 || layers->work < 0 ? -1 : mount_layers(layers, kind);
}

static int make_overlay(struct staging *staging, const struct source *source, enum op_kind kind)
{
	const struct draft_layers *draft = &source->draft;
	bool is_kept = draft->use == DRAFT_CHANGE;
	AUTO(overlay_layers) struct overlay_layers layers = { .upper = -1, .work = -1 };

	if ((draft->use && !is_kept && add_lower(&layers, open_again(draft->upper.fd)) < 0) ||
	    (draft->snapshot.path && add_lower(&layers, open_again(draft->snapshot.fd)) < 0) ||
	    add_lower(&layers, open_again(source->fd)) < 0 ||
	    (draft->mountpoints.path && add_lower(&layers, open_again(draft->mountpoints.fd)) < 0))
		return -1;
	if (kind == OP_DRAFT_READ_ONLY)
		return mount_layers(&layers, kind);
	if (source->layer.path)
		return mount_on_disk(&layers, source, kind);
	layers.upper = is_kept ? open_again(draft->upper.fd) : make_scratch_directory(staging);
	layers.work = is_kept ? open_again(draft->work.fd) : make_scratch_directory(staging);
	return layers.upper < 0 || layers.work < 0 ? -1 : mount_layers(&layers, kind);
}

static int make_image(struct staging *staging, const struct plan *plan, enum op_kind kind)
{
	const struct image *image = &plan->sources->image;
	AUTO(overlay_layers) struct overlay_layers layers = { .upper = -1, .work = -1 };

	if (add_lower(&layers, open_again(image->tree->fd)) < 0 ||
	    add_lower(&layers, make_scratch_directory(staging)) < 0 ||
	    overlay_fill(layers.lower.items[1], plan, image->tree) != NULL)
		return -1;
	return kind == OP_IMAGE ? mount_on_disk(&layers, image->tree, kind)
				: mount_layers(&layers, kind);
}

int detached_write_file(int directory, const char *name, int content, const struct stat *status)
{
	AUTO(fd) int file = fd_create(directory, name, O_WRONLY, status->st_mode & ACCESSPERMS);
	ssize_t count = file < 0 ? -1 : 1;

	for (off_t offset = 0; count > 0;)
		count = sendfile(file, content, &offset, INT32_MAX / 2);
	if (count < 0 || status->st_mtime == 0)
		return (int)count;
	return futimens(file, (struct timespec[]){ status->st_mtim, status->st_mtim });
}

/*
 * A hidden file is a socket that nobody listens on: it can't be opened, git won't add it, cp and
 * tar get past it, and no write to another file wakes a program that watches it.
 */
static int make_from_scratch(struct staging *staging, const struct attachment *attachment)
{
	AUTO(string) char *name = next_name(staging);
	const struct source *source = attachment->op ? attachment->op->source : NULL;
	int made;

	if (source && attachment->kind == OP_FILE_MOUNT)
		made = detached_write_file(staging->scratch, name, source->fd, &source->status);
	else if (source && attachment->kind == OP_LINK_MOUNT)
		made = symlinkat(source->link, staging->scratch, name);
	else if (attachment->is_directory)
		made = mkdirat(staging->scratch, name, 0755);
	else
		made = mknodat(staging->scratch, name, S_IFSOCK, 0);
	return made < 0 ? -1 : clone_at(staging->scratch, name, attachment->kind);
}

/* Nothing can reach an anchor, so they all share one directory, and need no flags. */
static int clone_empty_directory(const struct staging *staging)
{
	return (int)syscall(SYS_open_tree, staging->scratch, "empty",
			    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
}

bool detached_is_clone(const struct attachment *attachment)
{
	enum op_kind kind = attachment->kind;

	return !attachment->made_by_bwrap &&
	       (kind == OP_BIND || kind == OP_BIND_READ_ONLY || kind == OP_DEVICE);
}

bool detached_is_needed(const struct attachment *attachment)
{
	enum op_kind kind = attachment->kind;

	return !attachment->made_by_bwrap && kind != OP_LINK && kind != OP_SEAL &&
	       kind != OP_REBIND && kind != OP_REBIND_READ_ONLY;
}

int detached_make(struct staging *staging, const struct attachments *attachments,
		  const struct attachment *attachment)
{
	static const char *const devpts[] = { "ptmxmode", "666", "mode", "620", NULL };

	switch (attachment->kind) {
	case OP_BIND:
	case OP_BIND_READ_ONLY:
	case OP_DEVICE:
		return make_bind(attachment);
	case OP_OVERLAY:
	case OP_DRAFT:
	case OP_DRAFT_READ_ONLY:
		return make_overlay(staging, attachment->op->source, attachment->kind);
	case OP_IMAGE:
	case OP_IMAGE_READ_ONLY:
		return make_image(staging, attachments->plan, attachment->kind);
	case OP_TMPFS:
		return make_tmpfs(op_tmpfs_mode(attachment->target), attachments->plan->tmp_size);
	case OP_DEVPTS:
		return make_file_system("devpts", devpts, OP_DEVPTS);
	case OP_ANCHOR:
		return clone_empty_directory(staging);
	case OP_FILE:
		/* What pinwrap generated is open for reading already. */
		return fcntl(attachment->op->source->fd, F_GETFL) & O_PATH
			       ? fd_reopen(attachment->op->source->fd, O_RDONLY)
			       : fd_duplicate(attachment->op->source->fd);
	case OP_DEV:
	case OP_DIRECTORY: /* files in /dev would take memory that no limit counts */
		return clone_at(staging->scratch, attachment->target + 1, OP_SEAL);
	case OP_FILE_MOUNT:
	case OP_LINK_MOUNT:
	case OP_HIDE_FILE:
	case OP_HIDE_DIRECTORY:
		return make_from_scratch(staging, attachment);
	default:
		errno = EINVAL;
		return -1;
	}
}

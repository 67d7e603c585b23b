#include "launcher/rename/operands.h"

#include <linux/audit.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "base/fd.h"
#include "base/path.h"

/* Arguments count from 1, so that 0 is none. Of each pair, the source is first. */
static const struct shape {
	const char *name;
	int number;
	unsigned directories[2];
	unsigned paths[2];
	unsigned flags;
} shapes[] = {
#ifdef SYS_rename
	{ "rename", SYS_rename, { 0, 0 }, { 1, 2 }, 0 },
#else
	{ "rename", -1, { 0, 0 }, { 1, 2 }, 0 },
#endif
	{ "renameat", SYS_renameat, { 1, 3 }, { 2, 4 }, 0 },
	{ "renameat2", SYS_renameat2, { 1, 3 }, { 2, 4 }, 5 },
};

/* One of the call's two paths. */
struct side {
	char *written;
	const char *name;
	int parent;
	struct statx above;
	mode_t type; /* 0 if nothing has the name */
	bool is_mount_point;
};

static bool is_writable_overlay(const struct mount_op *op)
{
	return op->kind == OP_OVERLAY || op->kind == OP_DRAFT || op->kind == OP_IMAGE;
}

bool overlays_are_planned(const struct plan *plan)
{
	VEC_EACH (op, &plan->ops)
		if (is_writable_overlay(op))
			return true;
	return false;
}

void overlays_find(struct overlays *overlays, const struct plan *plan, int root)
{
	overlays->root = root;
	VEC_EACH (op, &plan->ops) {
		AUTO(fd)
		int top = is_writable_overlay(op) ? fd_open_in_root(root, op->target, O_PATH) : -1;
		struct stat status;

		if (top >= 0 && fstat(top, &status) == 0)
			VEC_PUSH(&overlays->devices, status.st_dev);
	}
}

/* Only a 32-bit program needs libseccomp, which its filter has loaded already. */
static const struct shape *shape_of(const struct seccomp_data *data)
{
	for (const struct shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++)
		if (data->nr ==
		    (data->arch & __AUDIT_ARCH_64BIT
			     ? shape->number
			     : seccomp_syscall_resolve_name_arch(data->arch, shape->name)))
			return shape;
	return NULL;
}

static void side_cleanup(struct side *side)
{
	free(side->written);
	fd_cleanup(&side->parent);
}

static int look(int parent, const char *name, struct statx *status)
{
	return statx(parent, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
		     STATX_TYPE | STATX_MNT_ID, status);
}

static bool is_in_overlay(const struct overlays *overlays, const struct statx *directory)
{
	VEC_EACH (device, &overlays->devices)
		if (*device == makedev(directory->stx_dev_major, directory->stx_dev_minor))
			return true;
	return false;
}

/* Whether the path is a name in a directory of an overlay. */
static bool locate(struct side *side, const struct overlays *overlays)
{
	char *path = side->written;
	struct statx status;

	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	side->name = path_name(path);
	if (!side->name[0] || strcmp(side->name, ".") == 0 || strcmp(side->name, "..") == 0)
		return false;

	/* Not cleaned: after a link, ".." is not the parent by its spelling. */
	AUTO(string) char *parent = xasprintf("%.*s", (int)(side->name - path), path);

	side->parent = fd_open_in_root(overlays->root, parent, O_PATH | O_DIRECTORY);
	if (side->parent < 0 || look(side->parent, "", &side->above) < 0 ||
	    !is_in_overlay(overlays, &side->above))
		return false;
	if (look(side->parent, side->name, &status) < 0)
		return errno == ENOENT;
	side->type = status.stx_mode & S_IFMT;
	side->is_mount_point = status.stx_mnt_id != side->above.stx_mnt_id;
	return true;
}

static bool read_side(struct side *side, const struct overlays *overlays,
		      const struct seccomp_notif *request, const struct shape *shape, size_t which)
{
	const __u64 *arguments = request->data.args;
	unsigned directory = shape->directories[which];
	char name[PATH_MAX] = "";

	if (notification_peek(request, arguments[shape->paths[which] - 1], name, PATH_MAX - 1) > 0)
		side->written = notification_path(
			request, directory ? (int)arguments[directory - 1] : AT_FDCWD, name);
	return side->written && locate(side, overlays) && !side->is_mount_point;
}

static char *real_path(const struct side *side)
{
	AUTO(string) char *parent = fd_path(side->parent);

	return path_join(parent ? parent : "/", side->name);
}

/* The kernel makes these checks before it asks the overlay, and a copy would be in vain. */
static bool reaches_overlay(const struct side *from, const struct side *to, uint32_t flags)
{
	AUTO(string) char *source = real_path(from);
	AUTO(string) char *destination = real_path(to);
	struct statvfs mount;

	if (!from->type || from->above.stx_mnt_id != to->above.stx_mnt_id ||
	    path_within(destination, source) || path_within(source, destination) ||
	    fstatvfs(from->parent, &mount) < 0 || (mount.f_flag & ST_RDONLY))
		return false;
	if (flags == RENAME_EXCHANGE)
		return to->type != 0;
	return flags == RENAME_NOREPLACE ? !to->type : !flags && (!to->type || S_ISDIR(to->type));
}

static void add(struct operands *operands, struct side *side)
{
	if (!S_ISDIR(side->type))
		return;

	char *path = real_path(side);

	VEC_PUSH(&operands->list, (struct operand){ fd_steal(&side->parent), path });
}

/* The command can rewrite a path once it was read. Then its call fails as it would have. */
void operands_find(struct operands *operands, const struct overlays *overlays,
		   const struct notification *call)
{
	const struct seccomp_notif *request = &call->request;
	const struct shape *shape = shape_of(&request->data);
	uint32_t flags = shape && shape->flags ? (uint32_t)request->data.args[shape->flags - 1] : 0;
	AUTO(side) struct side from = { .parent = -1 };
	AUTO(side) struct side to = { .parent = -1 };

	if (!shape || !read_side(&from, overlays, request, shape, 0) ||
	    (!S_ISDIR(from.type) && flags != RENAME_EXCHANGE) ||
	    !read_side(&to, overlays, request, shape, 1) || !reaches_overlay(&from, &to, flags) ||
	    !notification_is_pending(call))
		return;
	add(operands, &from);
	if (flags == RENAME_EXCHANGE)
		add(operands, &to);
}

void operands_cleanup(struct operands *operands)
{
	VEC_EACH (operand, &operands->list) {
		fd_cleanup(&operand->parent);
		free(operand->path);
	}
	free(operands->list.items);
}

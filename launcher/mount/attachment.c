#include "launcher/mount/attachment.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

/* What bwrap's --dev makes. */
static const struct dev_entry {
	enum op_kind kind;
	const char *target;
	const char *text;
} dev_entries[] = {
	{ OP_DEVICE, "/dev/null", "/dev/null" },
	{ OP_DEVICE, "/dev/zero", "/dev/zero" },
	{ OP_DEVICE, "/dev/full", "/dev/full" },
	{ OP_DEVICE, "/dev/random", "/dev/random" },
	{ OP_DEVICE, "/dev/urandom", "/dev/urandom" },
	{ OP_DEVICE, "/dev/tty", "/dev/tty" },
	{ OP_DEVPTS, "/dev/pts", NULL },
	{ OP_LINK, "/dev/ptmx", "pts/ptmx" },
	{ OP_LINK, "/dev/core", "/proc/kcore" },
	{ OP_LINK, "/dev/fd", "/proc/self/fd" },
	{ OP_LINK, "/dev/stdin", "/proc/self/fd/0" },
	{ OP_LINK, "/dev/stdout", "/proc/self/fd/1" },
	{ OP_LINK, "/dev/stderr", "/proc/self/fd/2" },
};

static struct attachment *add(struct attachments *attachments, enum op_kind kind,
			      const char *target)
{
	return VEC_PUSH(&attachments->list,
			(struct attachment){
				.kind = kind, .target = target, .top = AT_FDCWD, .path = target });
}

static struct attachment *add_op(struct attachments *attachments, const struct mount_op *op)
{
	struct attachment *attachment = add(attachments, op->kind, op->target);

	attachment->op = op;
	attachment->text = op->source->link;
	attachment->is_directory = op_is_directory(op);
	attachment->may_create = !op->protects && !source_writes_host(op_parent_source(op));
	return attachment;
}

static void add_dev_entries(struct attachments *attachments)
{
	for (size_t i = 0; i < ARRAY_SIZE(dev_entries); i++) {
		const struct dev_entry *entry = &dev_entries[i];
		struct attachment *attachment = add(attachments, entry->kind, entry->target);

		attachment->text = entry->text;
		attachment->is_directory = entry->kind == OP_DEVPTS;
		attachment->may_create = true;
	}
}

/*
 * The kernel refuses to rename a directory that any mount in the namespace sits on, even a mount
 * that another one covers. So the anchors go under a second bind of the tree: they hold, and yet
 * rename() across them stays within one mount.
 */
static void add_anchors(struct attachments *attachments, const struct mount_op *op)
{
	for (size_t i = op->anchors.count; i-- > 0;)
		add(attachments, OP_ANCHOR, op->anchors.items[i]);
	if (op->anchors.count > 0)
		add_op(attachments, op);
}

static void add_attached(struct attachments *attachments, const struct mount_op *op)
{
	if (op->kind == OP_DIRECTORY)
		return;
	if (op->kind == OP_DEV)
		add_dev_entries(attachments);
	else if (op->attached)
		add_op(attachments, op);
	else if (op->kind == OP_BIND || op->kind == OP_BIND_READ_ONLY)
		add_op(attachments, op)->made_by_bwrap = true;
	if (!op_is_image(op))
		add_anchors(attachments, op);
}

/* A root has no second bind, so these are in plain sight. */
static void add_image_anchors(struct attachments *attachments, const struct mount_op *root)
{
	for (size_t i = root->anchors.count; i-- > 0;)
		add(attachments, OP_REBIND, root->anchors.items[i]);
}

/* A device works on a read-only mount, and there its owner can't change the host's node. */
static void seal_devices(struct attachments *attachments, const struct mount_op *op)
{
	struct stat null;

	if (op->kind == OP_DEVICE && op->source->status.st_uid == getuid())
		add(attachments, OP_SEAL, op->target);
	if (op->kind != OP_DEV || stat("/dev/null", &null) < 0 || null.st_uid != getuid())
		return;
	for (size_t i = 0; i < ARRAY_SIZE(dev_entries); i++)
		if (dev_entries[i].kind == OP_DEVICE)
			add(attachments, OP_SEAL, dev_entries[i].target);
}

/* Most small things lie in two directories. Each is filled while bwrap works, and is then one
 * mount. */
static void stage(struct attachments *attachments, enum op_kind kind, const char *directory)
{
	VEC_EACH (op, &attachments->plan->ops)
		if (path_within(op->target, directory) && op->kind != kind &&
		    (!op->attached || strcmp(op->target, directory) == 0))
			return;
	VEC_EACH (attachment, &attachments->list)
		attachment->staged |= path_within(attachment->target, directory);

	struct attachment *whole = add(attachments, kind, directory);

	whole->is_directory = whole->may_create = true;
}

void attachments_from_plan(struct attachments *attachments, const struct plan *plan,
			   enum mount_method method)
{
	bool attaches = method == MOUNTS_ATTACHED;

	*attachments = (struct attachments){ .plan = plan, .makes_private = attaches };
	VEC_EACH (op, &plan->ops) {
		if (attaches)
			add_attached(attachments, op);
		else if (op->kind == OP_REBIND) /* bwrap can't mount on a symlink */
			add_op(attachments, op);
	}
	VEC_EACH (op, &plan->ops)
		seal_devices(attachments, op);

	const struct mount_op *root = plan_deciding(plan, "/");

	if (root)
		add_image_anchors(attachments, root);
	if (!attaches)
		return;
	stage(attachments, OP_DEV, "/dev");
	VEC_EACH (op, &plan->ops)
		if (op->kind == OP_DIRECTORY)
			stage(attachments, OP_DIRECTORY, op->target);
	if (root)
		return;
	stage(attachments, OP_DIRECTORY, "/etc");
	add(attachments, OP_SEAL, "/");
}

bool attachment_is_root(const struct attachment *attachment)
{
	return attachment->op && strcmp(attachment->target, "/") == 0;
}

bool attachments_change_root(const struct attachments *attachments)
{
	return attachments->list.count > 0 && attachment_is_root(&attachments->list.items[0]);
}

void attachments_cleanup(struct attachments *attachments)
{
	free(attachments->list.items);
	*attachments = (struct attachments){ 0 };
}

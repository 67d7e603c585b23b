#include "launcher/bwrap/mounts.h"

#include <inttypes.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/bwrap/locate.h"
#include "launcher/mount/content.h"
#include "launcher/mount/layer.h"

/* A directory that only a real run would make has no descriptor. */
static void add_source_fd(struct bwrap_call *call, const char *prefix, const struct mount_op *op)
{
	if ((op->protects ? op->protection->fd : op->source->fd) < 0)
		strings_take(&call->argv, xasprintf("%sN", prefix));
	else
		bwrap_call_add_fd(call, prefix, content_open(op));
}

static void add_bind(struct bwrap_call *call, const struct mount_op *op, bool writable)
{
	BWRAP_CALL_ADD(call, writable ? "--bind-fd" : "--ro-bind-fd");
	add_source_fd(call, "", op);
	BWRAP_CALL_ADD(call, op->target);
}

/* As in attachment.c. */
static void add_anchors(struct bwrap_call *call, const struct mount_op *op)
{
	for (size_t i = op->anchors.count; i-- > 0;)
		BWRAP_CALL_ADD(call, "--tmpfs", op->anchors.items[i]);
	if (op->anchors.count > 0)
		add_bind(call, op, true);
}

/* bwrap checks the identity of a bind but not of a lower directory, so a bind goes first. */
static void add_overlay(struct bwrap_call *call, const struct mount_op *op)
{
	const struct draft_layers *draft = &op->source->draft;
	const char *layer = op->source->layer.path;

	add_bind(call, op, false);
	if (draft->mountpoints.path)
		BWRAP_CALL_ADD(call, "--overlay-src", draft->mountpoints.path);
	BWRAP_CALL_ADD(call, "--overlay-src");
	add_source_fd(call, "/proc/self/fd/", op);
	if (draft->snapshot.path)
		BWRAP_CALL_ADD(call, "--overlay-src", draft->snapshot.path);
	if (draft->use == DRAFT_CHANGE) {
		BWRAP_CALL_ADD(call, "--overlay", draft->upper.path, draft->work.path, op->target);
		return;
	}
	if (draft->use)
		BWRAP_CALL_ADD(call, "--overlay-src", draft->upper.path);
	if (layer || op->kind == OP_IMAGE) {
		BWRAP_CALL_ADD(call, "--overlay");
		strings_take(&call->argv, path_join(layer ? layer : "LAYER", LAYER_UPPER));
		strings_take(&call->argv, path_join(layer ? layer : "LAYER", LAYER_WORK));
	} else {
		BWRAP_CALL_ADD(call,
			       op->kind == OP_DRAFT_READ_ONLY ? "--ro-overlay" : "--tmp-overlay");
	}
	BWRAP_CALL_ADD(call, op->target);
}

static void add_permissions(struct bwrap_call *call, mode_t mode)
{
	BWRAP_CALL_ADD(call, "--perms");
	strings_take(&call->argv, xasprintf("%04o", mode));
}

static void add_tmpfs(struct bwrap_call *call, const char *target, uint64_t size)
{
	add_permissions(call, op_tmpfs_mode(target));
	if (size != LIMIT_NONE) {
		BWRAP_CALL_ADD(call, "--size");
		strings_take(&call->argv, xasprintf("%" PRIu64, size));
	}
	BWRAP_CALL_ADD(call, "--tmpfs", target);
}

static void add_copy(struct bwrap_call *call, const struct mount_op *op)
{
	add_permissions(call, op->source->status.st_mode & ACCESSPERMS);
	BWRAP_CALL_ADD(call, op->kind == OP_FILE ? "--file" : "--ro-bind-data");
	bwrap_call_add_fd(call, "", fd_reopen(op->source->fd, O_RDONLY));
	BWRAP_CALL_ADD(call, op->target);
}

/* A socket, as in detached.c; or else a device that can't be opened there and is seldom written. */
static void add_hidden_file(struct bwrap_call *call, const char *target, int placeholders)
{
	AUTO(string) char *name = xasprintf("%zu", call->argv.count);

	if (placeholders == BWRAP_PLACEHOLDERS_PLANNED) {
		BWRAP_CALL_ADD(call, "--ro-bind-fd", "N");
	} else if (placeholders >= 0 && mknodat(placeholders, name, S_IFSOCK, 0) == 0) {
		BWRAP_CALL_ADD(call, "--ro-bind-fd");
		bwrap_call_add_fd(call, "", fd_open(placeholders, name, O_PATH));
	} else {
		BWRAP_CALL_ADD(call, "--ro-bind", "/dev/full");
	}
	BWRAP_CALL_ADD(call, target);
}

static void add_op(struct bwrap_call *call, const struct bwrap_request *request,
		   const struct mount_op *op)
{
	switch (op->kind) {
	case OP_BIND:
	case OP_BIND_READ_ONLY:
		add_bind(call, op, op->kind == OP_BIND);
		break;
	case OP_DEVICE: /* a bind by descriptor is always nodev; verify_mounts() compares this one
			 */
		BWRAP_CALL_ADD(call, "--dev-bind", op->source->path, op->target);
		break;
	case OP_OVERLAY:
	case OP_DRAFT:
	case OP_DRAFT_READ_ONLY:
	case OP_IMAGE:
	case OP_IMAGE_READ_ONLY:
		add_overlay(call, op);
		break;
	case OP_DIRECTORY:
		BWRAP_CALL_ADD(call, "--tmpfs", op->target);
		break;
	case OP_TMPFS:
		add_tmpfs(call, op->target, request->plan->tmp_size);
		break;
	case OP_PROC:
	case OP_DEV:
		BWRAP_CALL_ADD(call, op->kind == OP_PROC ? "--proc" : "--dev", op->target);
		break;
	case OP_FILE:
	case OP_FILE_MOUNT:
	case OP_LINK_MOUNT:
		add_copy(call, op);
		break;
	case OP_LINK:
		BWRAP_CALL_ADD(call, "--symlink", op->source->link, op->target);
		break;
	case OP_HIDE_FILE:
		add_hidden_file(call, op->target, request->placeholders);
		break;
	case OP_HIDE_DIRECTORY:
		BWRAP_CALL_ADD(call, "--tmpfs", op->target, "--remount-ro", op->target);
		break;
	default: /* attached in any case */
		break;
	}
}

static bool is_cache(const struct mount_op *op)
{
	return op->kind == OP_OVERLAY && op->source->best_effort && !op->source->draft.use;
}

static bool must_forgo_caches(const struct bwrap_request *request)
{
	VEC_EACH (op, &request->plan->ops)
		if (is_cache(op))
			return !locate_has_option(request->program, "--tmp-overlay");
	return false;
}

static void spell_out(struct bwrap_call *call, const struct bwrap_request *request)
{
	/* With a bwrap that has no overlays, a tool starts with an empty cache. */
	bool forgoes_caches = must_forgo_caches(request);

	VEC_EACH (op, &request->plan->ops) {
		if (forgoes_caches && is_cache(op))
			add_tmpfs(call, op->target, request->plan->tmp_size);
		else
			add_op(call, request, op);
		if (!op_is_image(op))
			add_anchors(call, op);
	}
	VEC_EACH (op, &request->plan->ops)
		if (op->kind == OP_DEV || op->kind == OP_DIRECTORY ||
		    op->kind == OP_IMAGE_READ_ONLY)
			BWRAP_CALL_ADD(call, "--remount-ro", op->target);
	if (!request->plan->sources->image.tree)
		BWRAP_CALL_ADD(call, "--remount-ro", "/");
}

void bwrap_mounts_add(struct bwrap_call *call, const struct bwrap_request *request)
{
	if (request->method == MOUNTS_SPELLED_OUT) {
		spell_out(call, request);
		return;
	}
	VEC_EACH (op, &request->plan->ops)
		if (!op->attached)
			add_op(call, request, op);
}

char *bwrap_mounts_summary(const char *program, const struct plan *plan)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "%s", program);
	VEC_EACH (op, &plan->ops)
		if (!op->attached)
			buffer_printf(&text, "//%d %ju %ju %s", op->kind,
				      (uintmax_t)op->source->status.st_dev,
				      (uintmax_t)op->source->status.st_ino, op->target);
	return buffer_take(&text);
}

#include "launcher/mount/layer.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/user.h"

static bool is_needed(const struct image *image)
{
	return image->tree && image->tree->mode == MOUNT_OVERLAY;
}

static int refuse(const char *state, const char *cause, struct error *error)
{
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "can't keep the image's writes in %s: %s",
		  state ? state : "a state directory", cause);
	return error_hint(error, "set XDG_STATE_HOME to a directory of yours on a local disk, "
				 "or add --set system.mode=ro");
}

static int check_state(struct error *error)
{
	AUTO(string) char *state = user_state_directory();
	AUTO(string) char *existing = state ? xstrdup(state) : NULL;
	struct statfs status = { 0 };

	if (!state)
		return refuse(NULL, "there is no home", error);
	while (statfs(existing, &status) < 0 && errno == ENOENT) {
		AUTO(string) char *missing = existing;

		existing = path_parent(missing);
	}
	if (status.f_type == NFS_SUPER_MAGIC || status.f_type == OVERLAYFS_SUPER_MAGIC)
		return refuse(state, "the kernel takes no layer on NFS or on an overlay", error);
	return access(existing, W_OK) < 0 ? refuse(state, "it is not writable", error) : 0;
}

int layer_check(const struct image *image, struct error *error)
{
	return is_needed(image) ? check_state(error) : 0;
}

static int make(struct scratch *layer, struct error *error)
{
	if (check_state(error) < 0 || scratch_create(layer, error) < 0)
		return -1;
	/* The upper directory is the one that shows as the top. */
	if (mkdirat(layer->fd, LAYER_UPPER, 0700) < 0 ||
	    fchmodat(layer->fd, LAYER_UPPER, 0755, 0) < 0 ||
	    mkdirat(layer->fd, LAYER_WORK, 0700) < 0)
		return error_errno(error, ERROR_IO, "can't make the image's layer in %s",
				   layer->path);
	return 0;
}

static bool tmpfs_lacks_attributes(void)
{
	AUTO(fd) int file = fd_from_bytes("", 0);

	return fsetxattr(file, "user.overlay.opaque", "y", 1, 0) < 0 && errno == EOPNOTSUPP;
}

static bool vanishes(const struct plan *plan, const struct source *source)
{
	if (source->mode != MOUNT_OVERLAY)
		return false;
	VEC_EACH (op, &plan->ops)
		if (op->kind == OP_OVERLAY && op->source == source)
			return true;
	return false;
}

int layers_make(const struct plan *plan, struct sources *sources, struct error *error)
{
	VEC_EACH (source, &sources->mounts) {
		AUTO(error) struct error done_without = { 0 };
		struct scratch *layer = &(*source)->layer;

		if (!vanishes(plan, *source))
			continue;
		if (!tmpfs_lacks_attributes())
			break;
		/* The kernel takes no upper directory within a lower one. */
		if (make(layer, &done_without) < 0 || path_within(layer->path, (*source)->path))
			scratch_cleanup(layer);
	}
	return is_needed(&sources->image) ? make(&sources->image.tree->layer, error) : 0;
}

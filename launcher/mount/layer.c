#include "launcher/mount/layer.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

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

int layer_check(const struct image *image, struct error *error)
{
	if (!is_needed(image))
		return 0;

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

int layer_make(struct image *image, struct error *error)
{
	struct scratch *layer = &image->layer;

	if (!is_needed(image))
		return 0;
	if (layer_check(image, error) < 0 || scratch_create(layer, error) < 0)
		return -1;
	/* The upper directory is the one that shows as "/". */
	if (mkdirat(layer->fd, LAYER_UPPER, 0700) < 0 ||
	    fchmodat(layer->fd, LAYER_UPPER, 0755, 0) < 0 ||
	    mkdirat(layer->fd, LAYER_WORK, 0700) < 0)
		return error_errno(error, ERROR_IO, "can't make the image's layer in %s",
				   layer->path);
	return 0;
}

#include "launcher/mount/mirror.h"

#include <string.h>

#include "base/fd.h"

/* Copying this much takes about as long as a bind. */
enum {
	LARGEST_COPY = 16 * 1024
};

static bool is_visible_as_on_host(const struct sources *sources, const struct source *asking,
				  const char *path)
{
	const struct source *source = sources_deciding(sources, path);

	return source && source != asking && source->kind == SOURCE_HOST &&
	       strcmp(source->path, source->target) == 0;
}

/* The text by which a link at the target leads, inside, where it does on the host; or NULL. */
static char *working_link(const struct sources *sources, const struct source *source)
{
	if (source->crossed.count == 0 || !is_visible_as_on_host(sources, source, source->path))
		return NULL;
	for (size_t i = 1; i < source->crossed.count; i++)
		if (!is_visible_as_on_host(sources, source, source->crossed.items[i]))
			return xstrdup(source->path);
	/* Programs read a name from the text itself, as the time zone from /etc/localtime. */
	if (strcmp(source->crossed.items[0], source->target) == 0)
		return fd_read_link(AT_FDCWD, source->target);
	return xstrdup(source->path);
}

void mirror_settle(const struct sources *sources, struct source *source)
{
	const struct source *parent_mount = sources_parent(sources, source->target);

	source->mode = MOUNT_RO;
	if (parent_mount && parent_mount->kind == SOURCE_HOST)
		return;
	source->link = working_link(sources, source);
	if (source->link) {
		source->kind = SOURCE_LINK;
		fd_cleanup(&source->fd);
	} else if (S_ISREG(source->status.st_mode) && source->status.st_size <= LARGEST_COPY) {
		source->kind = SOURCE_COPY;
	}
}

#include "launcher/mount/mirror.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/protect.h"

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

/* Hides what not everyone may read in one directory, and adds the directories that are left. */
static int hide_private_in(struct sources *sources, const char *directory, struct strings *pending,
			   struct error *error)
{
	AUTO(fd) int fd = fd_open(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY);
	struct fd_entries entries = { .fd = fd };
	struct stat status;

	for (const struct dirent64 *entry; fd >= 0 && (entry = fd_entries_next(&entries));) {
		if (entry->d_type == DT_LNK ||
		    fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0)
			continue;

		AUTO(string) char *path = path_join(directory, entry->d_name);

		if (status.st_mode & S_IROTH) {
			if (S_ISDIR(status.st_mode))
				strings_take(pending, STEAL(path));
		} else if (!sources_find(sources, path) &&
			   protect_hide(sources, path, "not every user may read it",
					(struct provenance){ 0 }, error) < 0) {
			return -1;
		}
	}
	return 0;
}

/* Only root can read the rest of /etc's secrets. Fedora's keys are often a group's too. */
static bool may_hold_secrets(const struct source *source)
{
	return source->mode == MOUNT_MIRROR && source->from.built_in &&
	       source_is_directory(source) &&
	       path_within(source->path, getuid() == 0 ? "/etc" : "/etc/pki/tls");
}

int mirror_hide_private(struct sources *sources, struct error *error)
{
	AUTO(strings) struct strings pending = { 0 };

	if (sources_deciding(sources, "/etc"))
		return 0;
	VEC_EACH (item, &sources->mounts)
		if (may_hold_secrets(*item))
			strings_add(&pending, (*item)->path);
	for (size_t i = 0; i < pending.count; i++)
		if (hide_private_in(sources, pending.items[i], &pending, error) < 0)
			return -1;
	return 0;
}

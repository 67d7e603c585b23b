#include "launcher/mount/image.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/overlay.h"
#include "launcher/mount/protect.h"
#include "launcher/mount/rule.h"

enum {
	LARGEST_FILE = 16 << 20,
	/* Of the search for a program, in an image that has none of the usual directories. */
	MAX_ENTRIES = 2000,
};

mode_t image_type_at(const struct sources *sources, const char *inside)
{
	AUTO(fd) int fd = fd_open_in_root(sources->image.tree->fd, inside, O_PATH);
	struct stat status;

	return fd < 0 || fstat(fd, &status) < 0 ? 0 : status.st_mode & S_IFMT;
}

int image_read_file(const struct sources *sources, const char *inside, struct buffer *content)
{
	AUTO(fd) int pinned = fd_open_in_root(sources->image.tree->fd, inside, O_PATH);
	struct stat status;

	if (pinned < 0 || fstat(pinned, &status) < 0)
		return -1;
	errno = EINVAL;

	AUTO(fd) int file = S_ISREG(status.st_mode) ? fd_reopen(pinned, O_RDONLY) : -1;

	return file < 0 ? -1 : fd_read_all(file, LARGEST_FILE, content);
}

static bool is_program(int top, const char *path)
{
	AUTO(fd) int file = fd_open_file(top, path);
	char magic[SELFMAG];
	struct stat status;

	return file >= 0 && fstat(file, &status) == 0 && (status.st_mode & S_IXUSR) &&
	       read(file, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

/* Breadth first. */
static bool holds_program(int top)
{
	AUTO(strings) struct strings paths = { 0 };

	strings_add(&paths, ".");
	for (size_t i = 0; i < paths.count; i++) {
		AUTO(fd) int directory = fd_open(top, paths.items[i], O_RDONLY | O_DIRECTORY);
		struct fd_entries entries = { .fd = directory };
		const struct dirent64 *entry;

		if (directory < 0 && is_program(top, paths.items[i]))
			return true;
		while (directory >= 0 && paths.count < MAX_ENTRIES &&
		       (entry = fd_entries_next(&entries)))
			strings_take(&paths, path_join(paths.items[i], entry->d_name));
	}
	return false;
}

static bool has_system(int top, const char *below)
{
	static const char *const names[] = { "usr", "bin", "sbin", "rootfs" };

	for (size_t i = 0; i < ARRAY_SIZE(names) - (below[0] == '.'); i++) {
		AUTO(string) char *path = path_join(below, names[i]);

		if (faccessat(top, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
			return true;
	}
	return false;
}

/* The name of an entry that is an image itself, or NULL. */
static char *find_inner_image(int top)
{
	AUTO(fd) int directory = fd_reopen(top, O_RDONLY);
	struct fd_entries entries = { .fd = directory };

	for (const struct dirent64 *entry; directory >= 0 && (entry = fd_entries_next(&entries));) {
		AUTO(string) char *etc = path_join(entry->d_name, "etc");
		AUTO(string) char *config = path_join(entry->d_name, "config.json");

		if (entry->d_type != DT_LNK && has_system(top, entry->d_name) &&
		    (faccessat(top, etc, F_OK, AT_SYMLINK_NOFOLLOW) == 0 ||
		     faccessat(top, config, F_OK, AT_SYMLINK_NOFOLLOW) == 0))
			return xstrdup(entry->d_name);
	}
	return NULL;
}

static int check_is_image(const struct sources *sources, struct error *error)
{
	const struct source *tree = sources->image.tree;

	if (strcmp(tree->path, "/") == 0) {
		error_set(error, ERROR_SOURCE_TYPE, "the host's own root is no image");
		return error_hint(error, "without a root, the sandbox has the host's programs");
	}
	if (has_system(tree->fd, "."))
		return 0;

	AUTO(string) char *inner = find_inner_image(tree->fd);

	if (!inner && holds_program(tree->fd))
		return 0;
	error_set(error, ERROR_SOURCE_TYPE, "%s is no image: it has no /usr, /bin or program",
		  tree->path);

	AUTO(string) char *meant = path_join(tree->path, inner ? inner : ".");
	AUTO(string) char *word = text_quote(meant);

	if (inner)
		return error_hint(error, "name an image in it, such as %s", word);
	if (image_type_at(sources, "/oci-layout"))
		return error_hint(error,
				  "unpack it first: umoci unpack --rootless --image %s:TAG BUNDLE",
				  word);
	return error_hint(error, "name an unpacked root file system, or an OCI bundle");
}

/* The bundle stays pinned, as its digest is the one that counts. */
static int enter_bundle(struct sources *sources, struct error *error)
{
	struct image *image = &sources->image;
	struct source *bundle = image->tree;
	AUTO(resolved)
	struct resolved root = { .path = path_join(bundle->path, image->bundle.root),
				 .fd = fd_open(bundle->fd, image->bundle.root,
					       O_PATH | O_DIRECTORY) };

	if (root.fd < 0 || fstat(root.fd, &root.status) < 0) {
		error_errno(error, errno == ELOOP ? ERROR_SOURCE_SYMLINK : ERROR_SOURCE_UNAVAILABLE,
			    "can't open the bundle's root %s", root.path);
		return error_hint(error, "it must be a directory, with no symlink on the way");
	}
	image->named = sources_take(sources, bundle);
	image->tree = rule_adopt(sources, &root, "/", bundle->mode);
	image->tree->rule = bundle->rule;
	image->tree->from = bundle->from;
	image->tree->crossed = bundle->crossed;
	bundle->crossed = (struct strings){ 0 };
	return 0;
}

/* Only one user and one group have a number inside. Most images have a shadow of another group. */
static void warn_of_other_owners(struct sources *sources)
{
	static const char *const samples[] = { "/", "/etc/shadow" };
	const struct source *tree = sources->image.tree;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		AUTO(fd) int fd = fd_open_in_root(tree->fd, samples[i], O_PATH);
		struct stat status;

		if (fd < 0 || fstat(fd, &status) < 0 ||
		    (status.st_uid == getuid() && status.st_gid == getgid()))
			continue;
		strings_take(
			&sources->warnings,
			xasprintf(
				"%s has files of another user or group, which the sandbox's root can't change; unpack it as yourself, with \"tar --no-same-owner\" or \"umoci unpack --rootless\"",
				tree->path));
		return;
	}
}

/* A copy, as under another overlay, would make a launch as slow as the image is large. */
static void warn_of_frozen(struct sources *sources)
{
	strings_take(&sources->warnings,
		     xasprintf("%s is frozen, so only the emulated root can write in it; add "
			       "--as-root or --set system.mode=ro, or thaw it",
			       sources->image.tree->path));
}

/* Its mount points are made in the image itself. */
static int check_writable(const struct image *image, struct error *error)
{
	const struct source *tree = image->tree;

	if (tree->mode != MOUNT_RW || faccessat(tree->fd, ".", W_OK, AT_EACCESS) == 0)
		return 0;

	bool is_closed = errno == EACCES && tree->status.st_uid == geteuid();

	error_errno(error, ERROR_SOURCE_UNAVAILABLE, "mode rw needs to write in %s", tree->path);

	AUTO(string) char *word = text_quote((image->named ? image->named : tree)->path);

	if (!is_closed)
		return error_hint(error, "set up a copy of your own, or use the mode overlay");
	return error_hint(error, "run \"%s %s\", or use the mode overlay",
			  tree->is_frozen ? "pinwrap thaw" : "chmod -R u+rwX", word);
}

static int examine(struct sources *sources, struct error *error)
{
	struct image *image = &sources->image;

	if (bundle_read(image->tree->fd, image->tree->path, &image->bundle, error) < 0 ||
	    (image->bundle.root && enter_bundle(sources, error) < 0) ||
	    check_is_image(sources, error) < 0 || check_writable(image, error) < 0)
		return -1;
	return overlay_check_lower(image->tree, error);
}

int image_pin(struct sources *sources, const struct system_policy *system, struct error *error)
{
	if (!system->root.source)
		return 0;
	if (rule_pin(sources, &system->root, error) < 0)
		return -1;
	sources->image.tree = sources_find(sources, "/");
	if (examine(sources, error) < 0) {
		error_path(error, sources->image.tree->path);
		sources_remove(sources, sources->image.tree);
		return error_at(error, system->root.from.origin);
	}
	if (system->user == SYSTEM_USER_ROOT && system->root.mode != MOUNT_RO)
		warn_of_other_owners(sources);
	if (system->user != SYSTEM_USER_ROOT && system->root.mode == MOUNT_OVERLAY &&
	    sources->image.tree->is_frozen)
		warn_of_frozen(sources);
	sources_add(sources, SOURCE_DIRECTORY, SOURCES_OWN_DIRECTORY)->reason = "pinwrap's files";
	return 0;
}

int image_protect(struct sources *sources, struct error *error)
{
	const struct image *image = &sources->image;
	size_t first = sources->protections.count;

	if (!image->tree || image->tree->mode == MOUNT_RW)
		return 0;
	if (protect_exactly(sources, (image->named ? image->named : image->tree)->path, "the image",
			    image->tree->from, error) < 0)
		return -1;
	for (size_t i = first; i < sources->protections.count; i++)
		sources->protections.items[i].is_of_image = true;
	return 0;
}

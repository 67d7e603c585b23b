#include "launcher/git/checkout.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/config.h"
#include "launcher/git/split-index.h"

bool git_checkout_is_here(const struct git_layout *layout, const struct sources *sources,
			  const struct git_directory *directory)
{
	return strcmp(directory->path, layout->own) == 0 ||
	       (directory->work_tree &&
		path_within(directory->work_tree, sources->workspace->path));
}

const char *git_checkout_relative(const struct git_layout *layout, const struct sources *sources,
				  const struct git_directory *checkout, const char *path)
{
	if (!checkout->work_tree || !path_within(checkout->work_tree, sources->workspace->path) ||
	    !path_within(path, checkout->work_tree))
		return NULL;

	const char *relative = path_below(path, checkout->work_tree);
	AUTO(string) char *enclosed = xasprintf("/%s/", relative);

	if (strstr(enclosed, "/.git/") || (path_within(path, layout->common) &&
					   !path_within(checkout->work_tree, layout->common)))
		return NULL;
	/* Submodules nest. */
	VEC_EACH (other, &layout->directories)
		if (other->work_tree && path_within(path, other->work_tree) &&
		    !path_within(checkout->work_tree, other->work_tree))
			return NULL;
	return relative;
}

static size_t id_bytes_of(const struct git_directory *checkout)
{
	AUTO(string) char *path = path_join(checkout->common, "config");
	AUTO(git_config) struct git_config config = { 0 };

	git_config_read(&config, path);

	const char *format = git_config_get(&config, "extensions.objectformat");

	return format && strcmp(format, "sha256") == 0 ? GIT_SHA256_BYTES : GIT_SHA1_BYTES;
}

bool git_checkout_find_tracked(const struct git_directory *checkout, const struct strings *paths,
			       struct git_entries *tracked)
{
	AUTO(fd) int directory = fd_open(AT_FDCWD, checkout->path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };
	size_t id_bytes = id_bytes_of(checkout);

	if (directory < 0)
		return false;

	int index = fd_open_file(directory, "index");

	/* A new repository has none. */
	if (index < 0)
		return errno == ENOENT;
	if (!git_index_find(index, id_bytes, paths, tracked))
		return false;
	/* The index itself tells whether it is split only after its last entry. */
	fd_list(directory, &names);
	VEC_EACH (name, &names)
		if (text_starts_with(*name, "sharedindex."))
			return git_split_index_find(directory, id_bytes, paths, tracked);
	return true;
}

bool git_checkout_list_gitlinks(const struct git_directory *checkout, struct strings *paths)
{
	AUTO(fd) int directory = fd_open(AT_FDCWD, checkout->path, O_PATH | O_DIRECTORY);
	AUTO(strings) struct strings names = { 0 };
	size_t id_bytes = id_bytes_of(checkout);

	if (directory < 0 || fd_list(directory, &names) < 0)
		return false;
	/* A split index has most of its entries in a second file. */
	VEC_EACH (name, &names)
		if ((strcmp(*name, "index") == 0 || text_starts_with(*name, "sharedindex.")) &&
		    !git_index_list_gitlinks(fd_open_file(directory, *name), id_bytes,
					     GIT_MAX_DIRECTORIES, paths))
			return false;
	return true;
}

struct git_objects git_checkout_objects(const struct git_directory *checkout)
{
	AUTO(string) char *path = path_join(checkout->common, "objects");

	return git_objects_open(fd_open(AT_FDCWD, path, O_PATH | O_DIRECTORY),
				id_bytes_of(checkout));
}

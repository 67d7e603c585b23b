#include "launcher/mount/sources.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"

struct source *sources_add(struct sources *sources, enum source_kind kind, const char *target)
{
	struct source *source = xcalloc(1, sizeof(*source));

	*source = (struct source){
		.kind = kind,
		.mode = kind == SOURCE_TMPFS ? MOUNT_TMPFS : MOUNT_RO,
		.target = xstrdup(target),
		.fd = -1,
	};
	VEC_PUSH(&sources->mounts, source);
	return source;
}

static void layer_directory_cleanup(struct layer_directory *layer)
{
	if (layer->path)
		fd_cleanup(&layer->fd);
	free(layer->path);
}

static void source_free(struct source *source)
{
	layer_directory_cleanup(&source->draft.upper);
	layer_directory_cleanup(&source->draft.work);
	layer_directory_cleanup(&source->draft.snapshot);
	scratch_cleanup(&source->draft.mountpoints);
	scratch_cleanup(&source->layer);
	fd_cleanup(&source->fd);
	strings_cleanup(&source->crossed);
	free(source->path);
	free(source->target);
	free(source->link);
	free(source->digest);
	free(source);
}

struct source *sources_take(struct sources *sources, struct source *source)
{
	size_t kept = 0;

	VEC_EACH (item, &sources->mounts)
		if (*item != source)
			sources->mounts.items[kept++] = *item;
	sources->mounts.count = kept;
	if (sources->workspace == source)
		sources->workspace = NULL;
	if (sources->image.tree == source)
		sources->image.tree = NULL;
	return source;
}

void sources_remove(struct sources *sources, struct source *source)
{
	source_free(sources_take(sources, source));
}

int sources_add_text(struct sources *sources, const char *target, const struct buffer *content,
		     const char *reason, struct error *error)
{
	if (sources_find(sources, target))
		return 0;

	int fd = fd_from_bytes(content->data, content->length);

	if (fd < 0)
		return error_errno(error, ERROR_IO, "can't make the sandbox's %s", target);

	struct source *source = sources_add(sources, SOURCE_COPY, target);

	source->fd = fd;
	source->status.st_mode = S_IFREG | 0644;
	source->reason = reason;
	source->best_effort = true;
	return 0;
}

struct source *sources_find(const struct sources *sources, const char *path)
{
	VEC_EACH (source, &sources->mounts)
		if (strcmp((*source)->target, path) == 0)
			return *source;
	return NULL;
}

struct source *sources_deciding(const struct sources *sources, const char *path)
{
	struct source *deepest = NULL;

	VEC_EACH (source, &sources->mounts)
		if (path_within(path, (*source)->target) &&
		    (!deepest || path_within((*source)->target, deepest->target)))
			deepest = *source;
	return deepest;
}

struct source *sources_parent(const struct sources *sources, const char *path)
{
	AUTO(string) char *parent = path_parent(path);

	return strcmp(path, "/") == 0 ? NULL : sources_deciding(sources, parent);
}

bool sources_is_own(const struct sources *sources, const char *path)
{
	const struct source *holder = sources_deciding(sources, path);

	return !holder || holder->kind == SOURCE_DIRECTORY;
}

bool source_is_directory(const struct source *source)
{
	if (source->kind == SOURCE_HOST)
		return S_ISDIR(source->status.st_mode);
	return source->kind != SOURCE_COPY && source->kind != SOURCE_LINK;
}

char *source_host_path(const struct source *source, const char *inside)
{
	return path_join(source->path, path_below(inside, source->target));
}

bool source_is_in_place(const struct source *source, const struct source *parent_mount)
{
	if (!source->path || !parent_mount || parent_mount->kind != SOURCE_HOST)
		return false;

	AUTO(string) char *shown = source_host_path(parent_mount, source->target);

	return strcmp(shown, source->path) == 0;
}

bool source_needs_thaw(const struct source *source)
{
	/* Nobody asked for a profile's cache, and an image is too large to copy. */
	return source->is_frozen && source->mode == MOUNT_OVERLAY && !source->best_effort &&
	       strcmp(source->target, "/") != 0 && !(source->rule && source->rule->freeze);
}

bool source_is_live(const struct source *source)
{
	return source && source->kind == SOURCE_HOST && !(source->rule && source->rule->freeze) &&
	       !source_needs_thaw(source);
}

bool source_writes_host(const struct source *source)
{
	return source_is_live(source) && source->mode == MOUNT_RW;
}

const struct source *sources_writer(const struct sources *sources, const char *path)
{
	VEC_EACH (source, &sources->mounts)
		if (source_writes_host(*source) && path_within(path, (*source)->path))
			return *source;
	return NULL;
}

void sources_free(struct sources *sources)
{
	VEC_EACH (source, &sources->mounts)
		source_free(*source);
	VEC_EACH (protection, &sources->protections) {
		fd_cleanup(&protection->fd);
		free(protection->path);
		free(protection->reason);
	}
	VEC_EACH (watched, &sources->watched) {
		free(watched->path);
		strings_cleanup(&watched->writable);
	}
	if (sources->image.named)
		source_free(sources->image.named);
	bundle_cleanup(&sources->image.bundle);
	free(sources->mounts.items);
	free(sources->protections.items);
	free(sources->watched.items);
	fd_cleanup(&sources->home_lock);
	strings_cleanup(&sources->variables);
	free(sources->home);
	free(sources->user);
	free(sources->directory);
	strings_cleanup(&sources->warnings);
	free(sources);
}

void sources_add_link(struct sources *sources, const char *target, const char *text,
		      const char *reason)
{
	struct source *source = sources_add(sources, SOURCE_LINK, target);

	source->link = xstrdup(text);
	source->reason = reason;
	source->best_effort = true;
}

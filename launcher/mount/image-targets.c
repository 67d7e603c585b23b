#include "launcher/mount/image-targets.h"

#include <string.h>

#include "base/path.h"
#include "launcher/mount/resolve.h"

/* The kernel's mounts and pinwrap's own have their places, so a link there is refused. */
static bool may_move(const struct source *source)
{
	return source->kind != SOURCE_PROC && source->kind != SOURCE_DEV &&
	       source->kind != SOURCE_DIRECTORY;
}

/* NULL if the target goes through no link. */
static char *resolved_target(const struct sources *sources, const struct source *source)
{
	const struct source *image = sources->image.tree;
	AUTO(string) char *on_host = source_host_path(image, source->target);
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	resolve_in_root(image->path, on_host, &resolved);
	if (resolved.links.count == 0)
		return NULL;
	return path_join("/", path_below(resolved.path, image->path));
}

static const struct source *find_obstacle(const struct sources *sources,
					  const struct source *source, const char *target)
{
	const struct source *holder = sources_deciding(sources, target);

	if (holder != sources->image.tree && holder->kind != SOURCE_TMPFS)
		return holder;
	VEC_EACH (other, &sources->mounts) {
		bool is_below = path_within((*other)->target, target);

		if (is_below && (source->kind != SOURCE_TMPFS || !source_is_directory(*other) ||
				 strcmp((*other)->target, target) == 0 || !may_move(*other)))
			return *other;
	}
	return NULL;
}

static void move(struct sources *sources, const struct source *source, const char *target)
{
	AUTO(string) char *old = xstrdup(source->target);

	VEC_EACH (other, &sources->mounts) {
		const char *below = path_below((*other)->target, old);

		if (!below)
			continue;

		char *moved = path_join(target, below);

		free((*other)->target);
		(*other)->target = moved;
	}
}

static int refuse(const struct source *source, const char *target, const struct source *obstacle,
		  struct error *error)
{
	error_set(error, ERROR_TARGET_INVALID,
		  "a symlink in the image leads mount target %s to %s, where it meets %s",
		  source->target, target, obstacle->target);
	error_hint(error, "remove the link from the image, or choose another target");
	error_path(error, source->target);
	return error_at(error, source->from.origin);
}

static int settle(struct sources *sources, struct source *source, struct error *error)
{
	AUTO(string) char *target = resolved_target(sources, source);
	const struct source *obstacle = target ? find_obstacle(sources, source, target) : NULL;

	if (target && !obstacle)
		move(sources, source, target);
	if (!obstacle)
		return 0;

	/* As when /var/tmp is a link to /tmp. A file that must cover the image's is needed. */
	int result = source->best_effort && !source->replaces
			     ? 0
			     : refuse(source, target, obstacle, error);

	sources_remove(sources, source);
	return result;
}

int image_targets_resolve(struct sources *sources, struct error *error)
{
	int result = 0;

	for (size_t i = sources->mounts.count; sources->image.tree && i-- > 0;) {
		struct source *source = sources->mounts.items[i];

		if (may_move(source) &&
		    sources_parent(sources, source->target) == sources->image.tree)
			result |= settle(sources, source, error);
	}
	return result;
}

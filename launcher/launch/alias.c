#include "launcher/launch/alias.h"

#include <string.h>

#include "base/path.h"
#include "launcher/mount/resolve.h"

static char *behind(const char *target, const char *link, const char *real)
{
	const char *below = path_below(target, link);

	return below ? path_join(real, below) : NULL;
}

/* Whether a source that is named through the link can be mounted behind it instead. */
static bool can_move(const struct sources *sources, const struct source *source, const char *target)
{
	const struct source *other = sources_find(sources, target);

	if (source == sources->workspace || source->kind != SOURCE_HOST)
		return false;
	return !other || source->best_effort ||
	       (other->path && strcmp(other->path, source->path) == 0 &&
		other->mode == source->mode);
}

/* Nothing can be mounted below a link. Returns false, with nothing moved, if something must stay.
 */
static bool make_room(struct sources *sources, const char *link, const char *real)
{
	VEC_EACH (source, &sources->mounts) {
		AUTO(string) char *target = behind((*source)->target, link, real);

		if (target && !can_move(sources, *source, target))
			return false;
	}
	for (size_t i = sources->mounts.count; i-- > 0;) {
		struct source *source = sources->mounts.items[i];
		AUTO(string) char *target = behind(source->target, link, real);

		if (target && sources_find(sources, target)) {
			sources_remove(sources, source);
		} else if (target) {
			free(source->target);
			source->target = STEAL(target);
		}
	}
	return true;
}

static void add_link(struct sources *sources, const char *link, const char *reason)
{
	const struct source *holder = sources_deciding(sources, link);
	AUTO(string) char *real = realpath(link, NULL);

	/* A tree of the host has the link already, or is no place to leave one in. */
	if (!real ||
	    (holder && (holder->kind != SOURCE_TMPFS || strcmp(holder->target, link) == 0)))
		return;
	if (make_room(sources, link, real))
		sources_add_link(sources, link, real, reason);
}

static void add_links(struct sources *sources, const char *name, const char *real,
		      const char *reason)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (!name || !real || name[0] != '/' || strcmp(name, real) == 0)
		return;
	/* A program that changes directory need not update $PWD. */
	if (resolve_path(name, &resolved) < 0 || strcmp(resolved.path, real) != 0)
		return;
	VEC_EACH (link, &resolved.links)
		add_link(sources, *link, reason);
}

void alias_pin(struct sources *sources, const struct policy *policy)
{
	add_links(sources, getenv("HOME"), policy->home, "a link on the way to the home");
	if (sources->workspace && strcmp(sources->workspace->path, sources->workspace->target) == 0)
		add_links(sources, getenv("PWD"), policy->directory,
			  "a link on the way to the current directory");
}

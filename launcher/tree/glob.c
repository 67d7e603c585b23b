#include "launcher/tree/glob.h"

#include <inttypes.h>

#include "base/path.h"
#include "launcher/tree/pseudo-fs.h"

static int descend(struct walk *walk, struct omissions *omissions, struct error *error)
{
	if (walk->depth == 0)
		return walk_enter(walk, error);

	AUTO(fd) int pinned = fd_open(walk->parent, walk->name, O_PATH | O_DIRECTORY);
	int is_pseudo = pinned < 0 ? -1 : pseudo_fs_holds(pinned);

	if (is_pseudo < 0)
		return walk_fail(walk, "read", error);
	return is_pseudo || omissions_consider(omissions, walk, 0) ? 0 : walk_enter(walk, error);
}

static int refuse_many(const struct glob_request *request, struct error *error)
{
	error_set(error, ERROR_LIMIT_EXCEEDED,
		  "a pattern matches more than %" PRIu64 " paths in %s", request->max_matches,
		  request->top.shown);
	return error_hint(error, "write a narrower one");
}

int glob_expand(const struct glob_request *request, struct strings *matches,
		struct omissions *omissions, struct error *error)
{
	const struct place *top = &request->top;
	AUTO(walk) struct walk walk = walk_start(top->parent, top->name, top->shown, 0);
	AUTO(string) char *spelled = pattern_path(request->pattern);
	uint64_t count = 0;
	int more;

	while ((more = walk_next(&walk, error)) > 0) {
		bool is_top = walk.depth == 0, is_directory = walk.type == S_IFDIR;

		if (walk.leaving)
			continue;
		if (!is_top && pattern_matches(request->pattern, walk.path, is_directory)) {
			if (++count > request->max_matches)
				return refuse_many(request, error);
			strings_add(matches, walk.path);
		} else if (walk.type == S_IFLNK && path_within(spelled, walk.path)) {
			omissions_consider(omissions, &walk, 0);
		} else if (is_directory &&
			   (is_top || pattern_may_match_below(request->pattern, walk.path)) &&
			   descend(&walk, omissions, error) < 0) {
			return -1;
		}
	}
	return more;
}

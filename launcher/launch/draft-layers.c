#include "launcher/launch/draft-layers.h"

#include "base/path.h"
#include "launcher/draft/protected.h"
#include "launcher/draft/stale.h"
#include "launcher/git/snapshot.h"
#include "launcher/mount/overlay.h"

static void add_below(struct strings *paths, const struct source *workspace, const char *path)
{
	const char *below = path_below(path, workspace->path);

	if (below && !path_within(below, ".git"))
		strings_add(paths, below);
}

static int record_protected(const struct draft *draft, const struct sources *sources,
			    struct error *error)
{
	AUTO(protected_paths) struct protected_paths paths = { 0 };

	VEC_EACH (protection, &sources->protections)
		add_below(protection->kind == PROTECT_HIDE ? &paths.hidden : &paths.read_only,
			  sources->workspace, protection->path);
	VEC_EACH (watched, &sources->watched)
		add_below(&paths.read_only, sources->workspace, watched->path);
	return protected_add(draft, &paths, error);
}

static int make_layers(const char *directory, struct error *error)
{
	static const char *const names[] = { ".", "upper", "work" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO(string) char *path = path_join(directory, names[i]);

		if (mkdir(path, 0755) < 0 && errno != EEXIST)
			return error_errno(error, ERROR_IO, "can't make %s", path);
	}
	return 0;
}

static bool hides_edits(const void *draft)
{
	return stale_hides_edits(draft);
}

int draft_layers_update(const struct draft *draft, const struct sources *sources,
			const struct git *git, struct error *error)
{
	VEC_EACH (source, &sources->mounts) {
		if (!(*source)->draft.use)
			continue;

		bool is_repository = *source != sources->workspace;
		AUTO(string) char *directory = draft_layers_path(draft, is_repository);
		const struct git_snapshot_draft target = { directory, hides_edits, draft };

		if ((is_repository && make_layers(directory, error) < 0) ||
		    (!draft->is_shared &&
		     git_snapshot_update(git, sources, *source, &target, error) < 0))
			return -1;
	}
	return draft->is_shared ? 0 : record_protected(draft, sources, error);
}

void draft_layers_pin(const struct draft *draft, struct sources *sources)
{
	VEC_EACH (source, &sources->mounts) {
		if (!(*source)->draft.use)
			continue;

		AUTO(string)
		char *directory = draft_layers_path(draft, *source != sources->workspace);

		overlay_pin(&(*source)->draft, directory, GIT_SNAPSHOT_LAYER);
	}
	if (draft_is_changing(draft))
		strings_add(
			&sources->warnings,
			"a command is running in the draft, so files may change under this view");
}

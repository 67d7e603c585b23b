#include "launcher/tree/frozen.h"

#include <string.h>
#include <unistd.h>

#include "launcher/tree/fault.h"
#include "launcher/tree/manifest.h"
#include "launcher/tree/walk.h"

bool frozen_has_mode(const struct stat *status)
{
	return S_ISDIR(status->st_mode) && (status->st_mode & ACCESSPERMS) == (S_IRUSR | S_IXUSR);
}

void frozen_cleanup(struct frozen *frozen)
{
	manifest_cleanup(&frozen->manifest);
	free(frozen->manifest_shown);
	free(frozen->digest);
}

static int open_manifest(struct frozen *frozen, struct error *error)
{
	AUTO(string) char *name = xasprintf("%s" MANIFEST_SUFFIX, frozen->place.name);

	frozen->manifest_shown = xasprintf("%s" MANIFEST_SUFFIX, frozen->place.shown);
	frozen->manifest = manifest_open(frozen->place.parent, name);
	if (frozen->manifest || errno == ENOENT || errno == ENAMETOOLONG)
		return 0;
	if (errno != EINVAL)
		return fault_errno("read", frozen->manifest_shown, error);
	error_set(error, ERROR_SOURCE_TYPE, "the manifest is not a regular file: %s",
		  frozen->manifest_shown);
	return error_path(error, frozen->manifest_shown);
}

static int nothing_to_compare(const struct frozen *frozen, struct error *error)
{
	if (frozen->is_tree) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE, "there is no manifest: %s",
			  frozen->manifest_shown);
		error_path(error, frozen->manifest_shown);
	} else {
		error_set(error, ERROR_USAGE, "a single file has no manifest: %s",
			  frozen->place.shown);
	}
	return error_hint(error, "give the digest that freeze printed, with --digest");
}

int frozen_open(struct frozen *frozen, const struct place *place, const char *digest,
		struct error *error)
{
	struct stat status;

	*frozen = (struct frozen){ .place = *place };
	if (fstatat(place->parent, place->name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return fault_errno("read", place->shown, error);
	frozen->is_tree = S_ISDIR(status.st_mode);
	if (frozen->is_tree && open_manifest(frozen, error) < 0)
		return -1;
	if (!frozen->manifest) {
		frozen->digest = digest ? xstrdup(digest) : NULL;
		return digest ? 0 : nothing_to_compare(frozen, error);
	}
	/* So a damaged one is refused before the tree is read. */
	frozen->digest = manifest_read_digest(frozen->manifest, frozen->manifest_shown, error);
	if (!frozen->digest)
		return -1;
	if (!digest || strcmp(digest, frozen->digest) == 0)
		return 0;
	fault_mismatch(frozen->manifest_shown, digest, frozen->digest, error);
	return error_hint(error, "this manifest is not of the tree that has that digest");
}

static int thaw_entry(struct walk *walk, struct error *error)
{
	if (walk->type == S_IFDIR)
		return walk_enter(walk, error);
	return walk->type == S_IFREG ? walk_grant(walk, S_IRUSR | S_IWUSR, error) : 0;
}

/* Which files of an ordinary tree were read-only could not be told afterwards. */
static int check_frozen(const struct place *top, struct error *error)
{
	AUTO(string) char *name = xasprintf("%s" MANIFEST_SUFFIX, top->name);
	struct stat status;

	if (fstatat(top->parent, top->name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return fault_errno("read", top->shown, error);
	if (!S_ISDIR(status.st_mode) || !(status.st_mode & S_IWUSR) ||
	    faccessat(top->parent, name, F_OK, 0) == 0)
		return 0;
	error_set(error, ERROR_SOURCE_TYPE,
		  "%s is not a frozen tree: it is writable, and has no manifest", top->shown);
	error_path(error, top->shown);
	return error_hint(error, "name the DEST of a freeze, or use \"chmod -R u+w\"");
}

int frozen_thaw(const struct place *top, struct observer *observer, struct error *error)
{
	AUTO(walk) struct walk walk = walk_start(top->parent, top->name, top->shown, WALK_UNLOCK);
	struct progress progress = { .activity = "thawing" };
	int more;

	if (check_frozen(top, error) < 0)
		return -1;
	while ((more = walk_next(&walk, error)) > 0) {
		if (walk.leaving)
			continue;
		if (thaw_entry(&walk, error) < 0 || observer_report(observer, progress, error) < 0)
			return -1;
		progress.entries++;
	}
	return more;
}

#include "launcher/tree/publish.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/signals.h"
#include "launcher/tree/claim.h"
#include "launcher/tree/fault.h"
#include "launcher/tree/manifest.h"
#include "launcher/tree/scan.h"

enum {
	RETRY_NANOSECONDS = 20 * MILLISECOND,
	MAX_WAIT_SECONDS = 30,
};

struct stage {
	const struct scan_spec *spec;
	const struct place *destination;
	int parent; /* open for reading, which a sync needs */
	struct claim claim;
	struct place copy; /* where it is made */
	int enclosure;     /* a directory under the claim that holds it, or -1 */
	bool is_tree;
	char *manifest_name; /* NULL if there is to be none */
	char *manifest_shown;
	char *digest;
	/* What a failure has to take back. */
	bool placed_manifest;
	bool placed_copy;
};

static void stage_cleanup(struct stage *stage)
{
	/* One rename, so that a kill during the removal leaves no part under the real name. */
	if (stage->placed_copy)
		stage->placed_copy = renameat(stage->parent, stage->destination->name,
					      stage->parent, stage->claim.content_name) < 0;
	if (stage->placed_manifest && !stage->placed_copy)
		unlinkat(stage->parent, stage->manifest_name, 0);
	fd_cleanup(&stage->enclosure);
	claim_cleanup(&stage->claim);
	fd_cleanup(&stage->parent);
	free(stage->manifest_name);
	free(stage->manifest_shown);
	free(stage->digest);
}

static int exists(const char *shown, struct error *error)
{
	error_set(error, ERROR_DESTINATION_EXISTS, "%s exists already", shown);
	error_path(error, shown);
	return error_hint(error, "choose another name, or remove it; a frozen tree needs "
				 "\"pinwrap thaw\" first");
}

static int check_free(const struct stage *stage, struct error *error)
{
	struct stat status;

	if (fstatat(stage->parent, stage->destination->name, &status, AT_SYMLINK_NOFOLLOW) == 0)
		return exists(stage->destination->shown, error);
	return errno == ENOENT ? 0 : fault_write(stage->destination->shown, error);
}

/* A stale manifest is replaced. Anything else, another program's mtree too, is the user's. */
static int check_manifest_name(const struct stage *stage, struct error *error)
{
	AUTO(manifest) FILE *file = manifest_open(stage->parent, stage->manifest_name);

	if (!file && errno != EINVAL)
		return errno == ENOENT ? 0 : fault_write(stage->manifest_shown, error);

	AUTO(error) struct error damage = { 0 };
	const char *shown = stage->manifest_shown;
	AUTO(string) char *digest = file ? manifest_read_digest(file, shown, &damage) : NULL;

	return digest ? 0 : exists(shown, error);
}

/* Not destination-exists: the other process may yet fail, and leave nothing there. */
static int refuse_locked(const char *shown, struct error *error)
{
	error_set(error, ERROR_IO,
		  "another process is still writing %s, after a wait of %d seconds", shown,
		  MAX_WAIT_SECONDS);
	error_path(error, shown);
	return error_hint(error, "let that pinwrap finish or end it, or choose another name");
}

static int acquire_claim(struct stage *stage, struct error *error)
{
	const struct progress waiting = { .activity = "waiting for another pinwrap" };
	const uint64_t deadline = clock_now() + MAX_WAIT_SECONDS * SECOND;
	struct observer *observer = stage->spec->observer;

	while (claim_take(&stage->claim, stage->parent, stage->destination->name) < 0) {
		if (errno != EWOULDBLOCK)
			return fault_write(stage->destination->shown, error);
		if (observer_report(observer, waiting, error) < 0)
			return -1;
		if (!observer && signals_pending_fatal())
			return error_set(error, ERROR_IO, "interrupted while waiting to write %s",
					 stage->destination->shown);
		if (clock_now() >= deadline)
			return refuse_locked(stage->destination->shown, error);
		nanosleep(&(struct timespec){ .tv_nsec = RETRY_NANOSECONDS }, NULL);
	}
	return 0;
}

static int prepare(struct stage *stage, struct error *error)
{
	const struct place *source = &stage->spec->source;
	const struct place *destination = stage->destination;
	struct stat status;

	stage->parent = fd_open(destination->parent, ".", O_RDONLY | O_DIRECTORY);
	if (stage->parent < 0)
		return fault_write(destination->shown, error);
	if (acquire_claim(stage, error) < 0)
		return -1;
	claim_sweep(stage->parent);
	if (fstatat(source->parent, source->name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0)
		return fault_errno("read", source->shown, error);
	stage->is_tree = S_ISDIR(status.st_mode);
	if (check_free(stage, error) < 0)
		return -1;
	if (!stage->is_tree || stage->spec->writable)
		return 0;
	stage->manifest_name = xasprintf("%s" MANIFEST_SUFFIX, destination->name);
	stage->manifest_shown = xasprintf("%s" MANIFEST_SUFFIX, destination->shown);
	return check_manifest_name(stage, error);
}

/* The copy is made in a directory of our own, as the destination's may need more rights. */
static int scan_confined(struct stage *stage, const struct publication *publication,
			 struct scan_spec spec, struct listing *listing, struct error *error)
{
	const char *name = stage->claim.content_name;

	if (mkdirat(stage->parent, name, S_IRWXU) == 0)
		stage->enclosure = fd_open(stage->parent, name, O_PATH | O_DIRECTORY);
	if (stage->enclosure < 0)
		return fault_write(stage->destination->shown, error);
	stage->copy.parent = stage->enclosure;
	if (publication->confine(true, error) < 0)
		return -1;

	int result = scan_tree(&spec, listing, error);

	return result | publication->confine(false, error);
}

static int scan_addition(const struct stage *stage, struct addition addition,
			 const struct listing *earlier, struct error *error)
{
	struct scan_spec spec = *addition.spec;
	struct criteria rest = *spec.criteria;

	rest.max_size -= earlier->bytes;
	rest.max_entries -= earlier->count;
	spec.criteria = &rest;
	spec.copy = &stage->copy;
	spec.merges = true;
	spec.staging = &stage->claim;
	return scan_tree(&spec, addition.listing, error);
}

static int stage_copy(struct stage *stage, const struct publication *publication,
		      struct listing *listing, struct error *error)
{
	const char *expected = publication->digest;
	struct scan_spec spec = *stage->spec;

	stage->copy = (struct place){ stage->parent, stage->claim.content_name,
				      stage->destination->shown };
	spec.copy = &stage->copy;
	/* The destination may lie in the source. */
	if (spec.omissions)
		spec.staging = &stage->claim;
	if ((publication->confine ? scan_confined(stage, publication, spec, listing, error)
				  : scan_tree(&spec, listing, error)) < 0)
		return -1;
	if (publication->addition.spec &&
	    scan_addition(stage, publication->addition, listing, error) < 0)
		return -1;
	stage->digest = manifest_digest(listing);
	if (expected && strcmp(expected, stage->digest) != 0)
		return fault_mismatch(spec.source.shown, expected, stage->digest, error);
	if (!stage->manifest_name)
		return 0;

	AUTO(fd) int fd = fd_create(stage->parent, stage->claim.manifest_name, O_WRONLY, S_IRUSR);

	if (fd < 0 || manifest_write(listing, fd) < 0 || close(fd_steal(&fd)) < 0)
		return fault_write(stage->manifest_shown, error);
	return 0;
}

/* One sync of the file system costs far less than one for each file of a tree. */
static int sync_copy(const struct stage *stage, struct error *error)
{
	AUTO(fd) int file = -1;

	if (observer_report(stage->spec->observer, (struct progress){ .activity = "syncing" },
			    error) < 0)
		return -1;
	if (!stage->is_tree)
		file = fd_open(stage->copy.parent, stage->copy.name, O_RDONLY | O_NONBLOCK);
	if (stage->is_tree ? syncfs(stage->parent) < 0 : file < 0 || fsync(file) < 0)
		return fault_write(stage->destination->shown, error);
	return observer_report(stage->spec->observer, (struct progress){ .activity = "syncing" },
			       error);
}

static int sync_names(const struct stage *stage)
{
	return stage->spec->will_sync ? fsync(stage->parent) : 0;
}

static int rename_without_replacing(const struct stage *stage)
{
	const struct place *from = &stage->copy;
	const char *to = stage->destination->name;
	int parent = stage->parent;

	if (renameat2(from->parent, from->name, parent, to, RENAME_NOREPLACE) == 0)
		return 0;
	if (errno != EINVAL)
		return -1;
	/* NFS lacks the flag. A directory can replace only an empty one, and a link nothing. */
	return stage->is_tree ? renameat(from->parent, from->name, parent, to)
			      : linkat(from->parent, from->name, parent, to, 0);
}

static int commit(struct stage *stage, struct error *error)
{
	int parent = stage->parent;

	/* With the claim held and the tree still absent, a manifest there is stale. */
	if (check_free(stage, error) < 0)
		return -1;
	if (stage->manifest_name) {
		stage->placed_manifest = renameat(parent, stage->claim.manifest_name, parent,
						  stage->manifest_name) == 0;
		if (!stage->placed_manifest || sync_names(stage) < 0)
			return fault_write(stage->manifest_shown, error);
	}
	stage->placed_copy = rename_without_replacing(stage) == 0;
	if (!stage->placed_copy && (errno == EEXIST || errno == ENOTEMPTY))
		return exists(stage->destination->shown, error);
	if (!stage->placed_copy || sync_names(stage) < 0)
		return fault_write(stage->destination->shown, error);
	return 0;
}

static int read_back(const struct stage *stage, struct listing *listing, struct error *error)
{
	struct criteria criteria = criteria_unlimited();
	struct scan_spec spec = { .source = *stage->destination,
				  .criteria = &criteria,
				  .observer = stage->spec->observer };

	listing_cleanup(listing);
	if (scan_tree(&spec, listing, error) < 0)
		return -1;

	AUTO(string) char *digest = manifest_digest(listing);

	if (strcmp(digest, stage->digest) == 0)
		return 0;
	fault_mismatch(stage->destination->shown, stage->digest, digest, error);
	return error_hint(error, "the copy did not read back as it was written, and was removed");
}

int publish_copy(const struct scan_spec *spec, const struct publication *publication,
		 struct listing *listing, struct error *error)
{
	const struct place *destination = &publication->destination;
	AUTO(stage)
	struct stage stage = {
		.spec = spec, .destination = destination, .parent = -1, .enclosure = -1
	};

	if (prepare(&stage, error) < 0 || stage_copy(&stage, publication, listing, error) < 0)
		return -1;
	if (spec->will_sync && sync_copy(&stage, error) < 0)
		return -1;
	if (commit(&stage, error) < 0 || (spec->will_sync && read_back(&stage, listing, error) < 0))
		return -1;
	stage.placed_copy = false;
	stage.placed_manifest = false;
	return 0;
}

int publish_empty(const struct place *destination, struct error *error)
{
	if (mkdirat(destination->parent, destination->name, S_IRWXU) == 0)
		return 0;
	return errno == EEXIST ? exists(destination->shown, error)
			       : fault_write(destination->shown, error);
}

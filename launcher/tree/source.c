#include "launcher/tree/source.h"

#include "launcher/tree/digest-cache.h"
#include "launcher/tree/fault.h"
#include "launcher/tree/manifest.h"
#include "launcher/tree/scan.h"

char *source_digest(int fd, const char *shown, bool as_for_copy, struct observer *observer,
		    struct error *error)
{
	AUTO(listing) struct listing listing = { 0 };
	struct criteria criteria = as_for_copy ? criteria_default() : criteria_unlimited();
	struct scan_spec spec = { .source = { fd, "", shown },
				  .criteria = &criteria,
				  .observer = observer };

	criteria.any_link = true;
	return scan_tree(&spec, &listing, error) < 0 ? NULL : manifest_digest(&listing);
}

char *source_digest_cached(int fd, const char *path, bool may_store, struct observer *observer,
			   struct error *error)
{
	AUTO(stat_index) struct stat_index old = { 0 };
	AUTO(stat_index) struct stat_index new = { 0 };
	AUTO(stat_index_update) struct stat_index_update update = { .old = &old };
	AUTO(listing) struct listing listing = { 0 };
	struct criteria criteria = criteria_unlimited();
	struct scan_spec spec = { .source = { fd, "", path },
				  .criteria = &criteria,
				  .observer = observer,
				  .index = &update };
	char *digest = NULL;

	digest_cache_load(fd, &old);
	if (stat_index_digest(&old, fd, observer, &digest, error) < 0 || digest)
		return digest;
	if (scan_tree(&spec, &listing, error) < 0)
		return NULL;
	digest = manifest_digest(&listing);
	stat_index_build(&new, &update, &listing, digest);
	if (may_store && !stat_index_equal(&old, &new))
		digest_cache_store(fd, path, &new);
	return digest;
}

int source_copy_make(struct source_copy *copy, int fd, const char *shown, unsigned flags,
		     struct observer *observer, struct error *error)
{
	*copy = (struct source_copy){ .fd = -1 };
	if (scratch_create(&copy->scratch, error) < 0)
		return -1;

	AUTO(listing) struct listing listing = { 0 };
	AUTO(string) char *path = xasprintf("%s/copy", copy->scratch.path);
	struct place place = { copy->scratch.fd, "copy", path };
	struct criteria criteria =
		flags & SOURCE_COPY_UNLIMITED ? criteria_unlimited() : criteria_default();
	struct scan_spec spec = { { fd, "", shown },
				  &criteria,
				  &place,
				  .writable = flags & SOURCE_COPY_WRITABLE,
				  .observer = observer };

	criteria.any_link = true;
	if (scan_tree(&spec, &listing, error) < 0)
		return -1;
	copy->fd = fd_open(place.parent, place.name, O_PATH);
	if (copy->fd < 0)
		return fault_write(path, error);
	copy->digest = manifest_digest(&listing);
	return 0;
}

void source_copy_cleanup(struct source_copy *copy)
{
	if (copy->digest)
		fd_cleanup(&copy->fd);
	free(STEAL(copy->digest));
	scratch_cleanup(&copy->scratch);
}

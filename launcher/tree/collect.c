#include "launcher/tree/collect.h"

#include "base/path.h"
#include "launcher/tree/publish.h"

static bool is_omitted(const struct omissions *omissions, const char *path)
{
	VEC_EACH (omission, &omissions->list)
		if (path_within(path, omission->path))
			return true;
	return false;
}

static void describe(const struct listing *listing, const struct strings *wanted,
		     struct collected *collected)
{
	AUTO(strings) struct strings found = { 0 };

	for (const struct entry *entry = listing->top; entry; entry = entry->next) {
		AUTO(string) char *path = entry_path(entry);

		if (strings_contain(wanted, path))
			strings_add(&found, path);
		if (!S_ISREG(entry->mode))
			continue;

		char *digest = hash_digest_text(&entry->hash, false);

		VEC_PUSH(&collected->files,
			 (struct collected_file){ STEAL(path), entry->size, digest });
	}
	VEC_EACH (path, wanted)
		if (!strings_contain(&found, *path) && !is_omitted(&collected->omissions, *path))
			omissions_add(&collected->omissions, *path, "it does not exist");
}

int collect_paths(struct place source, const struct strings *paths, uint64_t max_size,
		  struct place destination, struct collected *collected, struct error *error)
{
	AUTO(criteria) struct criteria criteria = criteria_default();
	AUTO(listing) struct listing listing = { 0 };
	struct scan_spec spec = { .source = source,
				  .criteria = &criteria,
				  .writable = true,
				  .omissions = &collected->omissions };
	struct publication publication = { .destination = destination };

	if (max_size < criteria.max_size)
		criteria.max_size = max_size;
	criteria.only_may_be_missing = true;
	VEC_EACH (path, paths)
		if (criteria_add_path(&criteria.only, *path, ERROR_PATH_OUTSIDE_WORKSPACE, error) <
		    0)
			return -1;
	if (publish_copy(&spec, &publication, &listing, error) < 0)
		return -1;
	describe(&listing, &criteria.only, collected);
	return 0;
}

void collected_cleanup(struct collected *collected)
{
	VEC_EACH (file, &collected->files) {
		free(file->path);
		free(file->digest);
	}
	free(collected->files.items);
	omissions_cleanup(&collected->omissions);
	*collected = (struct collected){ 0 };
}

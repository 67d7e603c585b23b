#include "launcher/tree/collect.h"

#include <unistd.h>

#include "launcher/tree/glob.h"
#include "launcher/tree/publish.h"

struct copy {
	struct criteria criteria;
	struct listing listing;
	struct scan_spec spec;
};

static void copy_cleanup(struct copy *copy)
{
	criteria_cleanup(&copy->criteria);
	listing_cleanup(&copy->listing);
}

static int choose_matches(struct collection *source, const char *text, struct criteria *criteria,
			  struct error *error)
{
	AUTO(string) char *anchored = xasprintf("./%s", text);
	AUTO(pattern) struct pattern pattern = { 0 };
	struct glob_request request = { source->top, &pattern, criteria->max_entries };
	size_t before = criteria->only.count;

	if (pattern_compile(anchored, &pattern, error) < 0 ||
	    glob_expand(&request, &criteria->only, &source->omissions, error) < 0)
		return -1;
	if (criteria->only.count == before)
		omissions_add(&source->omissions, text, "nothing matches it");
	return 0;
}

static int choose(struct collection *source, struct criteria *criteria, struct error *error)
{
	bool is_closed = source->wanted.count > 0 &&
			 faccessat(source->top.parent, ".", R_OK | X_OK, AT_EACCESS) < 0 &&
			 errno == EACCES;

	VEC_EACH (text, &source->wanted) {
		if (is_closed)
			omissions_add(&source->omissions, *text, "the workspace can't be read");
		else if (!pattern_is_meant(*text))
			strings_add(&criteria->only, *text);
		else if (choose_matches(source, *text, criteria, error) < 0)
			return -1;
	}
	return 0;
}

static void describe(const struct listing *listing, struct collection *source)
{
	for (const struct entry *entry = listing->top; entry; entry = entry->next)
		if (S_ISREG(entry->mode))
			VEC_PUSH(&source->files,
				 (struct collected_file){ entry_path(entry), entry->size,
							  hash_digest_text(&entry->hash, false) });
	/* Each pattern, and then the copy, may have met the same obstacle. */
	omissions_sort(&source->omissions);
}

static int prepare(struct collection *source, uint64_t max_size, struct copy *copy,
		   struct error *error)
{
	copy->criteria = criteria_default();
	if (max_size < copy->criteria.max_size)
		copy->criteria.max_size = max_size;
	copy->spec = (struct scan_spec){ .source = source->top,
					 .criteria = &copy->criteria,
					 .writable = true,
					 .is_live = true,
					 .omissions = &source->omissions };
	return choose(source, &copy->criteria, error);
}

int collect_paths(struct collection sources[COLLECT_SOURCES], uint64_t max_size,
		  struct place destination, struct error *error)
{
	AUTO(copy) struct copy first = { 0 };
	AUTO(copy) struct copy second = { 0 };
	struct publication publication = { .destination = destination };

	if (prepare(&sources[0], max_size, &first, error) < 0 ||
	    prepare(&sources[1], max_size, &second, error) < 0)
		return -1;

	bool has_first = first.criteria.only.count > 0, has_second = second.criteria.only.count > 0;
	struct copy *leading = has_first ? &first : &second;

	if (has_first && has_second)
		publication.addition = (struct addition){ &second.spec, &second.listing };
	if ((has_first || has_second
		     ? publish_copy(&leading->spec, &publication, &leading->listing, error)
		     : publish_empty(&destination, error)) < 0)
		return -1;
	describe(&first.listing, &sources[0]);
	describe(&second.listing, &sources[1]);
	return 0;
}

void collection_cleanup(struct collection *collection)
{
	VEC_EACH (file, &collection->files) {
		free(file->path);
		free(file->digest);
	}
	free(collection->files.items);
	strings_cleanup(&collection->wanted);
	omissions_cleanup(&collection->omissions);
}

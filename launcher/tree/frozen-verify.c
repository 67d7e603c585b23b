/* The listing and the manifest are in one order, so they are compared in one pass. */
#include "launcher/tree/frozen.h"

#include <string.h>

#include "launcher/tree/manifest.h"
#include "launcher/tree/scan.h"

void comparison_cleanup(struct comparison *comparison)
{
	VEC_EACH (difference, &comparison->differences)
		free(difference->path);
	free(comparison->differences.items);
	free(comparison->digest);
}

static void add_difference(struct comparison *comparison, enum difference_kind kind,
			   const char *aspect, const char *path)
{
	VEC_PUSH(&comparison->differences, (struct difference){ kind, aspect, xstrdup(path) });
}

static const char *changed_aspect(const struct manifest_line *was, const struct manifest_line *is)
{
	if (was->type != is->type)
		return "type";
	if (was->link && is->link && strcmp(was->link, is->link) != 0)
		return "link";
	if (was->size != is->size || !hash_equal(&was->hash, &is->hash))
		return "content";
	return was->executable != is->executable ? "executable" : NULL;
}

static bool is_writable(const struct entry *entry)
{
	return !S_ISLNK(entry->mode) && (entry->mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

static void compare_entry(const struct manifest_line *was, const struct manifest_line *is,
			  const struct entry *entry, struct comparison *comparison)
{
	const char *aspect = changed_aspect(was, is);

	if (aspect)
		add_difference(comparison, DIFFERENCE_CHANGED, aspect, is->path);
	else if (is_writable(entry))
		add_difference(comparison, DIFFERENCE_WRITABLE, NULL, is->path);
}

static int compare(const struct frozen *frozen, const struct entry *entry,
		   struct comparison *comparison, struct error *error)
{
	FILE *file = frozen->manifest;
	const char *shown = frozen->manifest_shown;
	AUTO(manifest_reader) struct manifest_reader reader = { .file = file, .shown = shown };
	int more = fseek(file, 0, SEEK_SET) < 0
			   ? error_errno(error, ERROR_IO, "can't read %s", shown)
			   : manifest_read(&reader, error);

	while (more > 0 || (more == 0 && entry)) {
		AUTO(manifest_line)
		struct manifest_line is =
			entry ? manifest_line_of(entry) : (struct manifest_line){ 0 };
		int order = !entry ? -1 : !more ? 1 : manifest_compare(reader.record.path, is.path);

		if (order < 0)
			add_difference(comparison, DIFFERENCE_REMOVED, NULL, reader.record.path);
		else if (order > 0)
			add_difference(comparison, DIFFERENCE_ADDED, NULL, is.path);
		else
			compare_entry(&reader.record, &is, entry, comparison);
		if (order >= 0)
			entry = entry->next;
		if (order <= 0)
			more = manifest_read(&reader, error);
	}
	return more;
}

static bool has_special_file(const struct listing *listing)
{
	for (const struct entry *entry = listing->top; entry; entry = entry->next)
		if (!S_ISREG(entry->mode) && !S_ISDIR(entry->mode) && !S_ISLNK(entry->mode))
			return true;
	return false;
}

int frozen_verify(const struct frozen *frozen, struct observer *observer,
		  struct comparison *comparison, struct error *error)
{
	AUTO(listing) struct listing listing = { 0 };
	struct criteria criteria = criteria_unlimited();
	struct scan_spec spec = { .source = frozen->place,
				  .criteria = &criteria,
				  .observer = observer };

	criteria.any_type = frozen->manifest != NULL;
	if (scan_tree(&spec, &listing, error) < 0)
		return -1;
	comparison->digest = has_special_file(&listing) ? NULL : manifest_digest(&listing);
	comparison->is_intact =
		comparison->digest && strcmp(comparison->digest, frozen->digest) == 0;
	if (frozen->manifest)
		return compare(frozen, listing.top, comparison, error);
	if (!frozen->is_tree && !comparison->is_intact)
		add_difference(comparison, DIFFERENCE_CHANGED, "content", ".");
	else if (!frozen->is_tree && is_writable(listing.top))
		add_difference(comparison, DIFFERENCE_WRITABLE, NULL, ".");
	return 0;
}

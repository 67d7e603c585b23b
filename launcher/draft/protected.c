#include "launcher/draft/protected.h"

#include <string.h>

#include "launcher/draft/record.h"

static const char file[] = "protected";

static int compare_to_item(const void *path, const void *item)
{
	return strcmp(path, *(char *const *)item);
}

static bool has(const struct strings *sorted, const char *path)
{
	return sorted->count > 0 &&
	       bsearch(path, sorted->items, sorted->count, sizeof(char *), compare_to_item);
}

static int parse(const struct draft *draft, const struct buffer *content,
		 struct protected_paths *paths, struct error *error)
{
	for (const char *record = NULL; (record = record_next(content, record));) {
		const char *path = record;
		bool is_hidden;

		if (!record_take_flag(&path, &is_hidden) || !record_is_path(path))
			return store_damaged(draft, file, error);
		strings_add(is_hidden ? &paths->hidden : &paths->read_only, path);
	}
	strings_sort(&paths->hidden);
	strings_sort(&paths->read_only);
	return 0;
}

static void add_new(struct buffer *content, bool is_hidden, const struct strings *paths,
		    const struct strings *known)
{
	VEC_EACH (path, paths)
		if (record_is_path(*path) && !has(known, *path))
			record_add(content, "%d %s", is_hidden, *path);
}

int protected_add(const struct draft *draft, const struct protected_paths *paths,
		  struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };
	AUTO(protected_paths) struct protected_paths known = { 0 };
	int found = store_read(draft, file, &content, error);
	size_t length = content.length;

	if (found < 0 || parse(draft, &content, &known, error) < 0)
		return -1;
	add_new(&content, true, &paths->hidden, &known.hidden);
	add_new(&content, false, &paths->read_only, &known.read_only);
	return found && content.length == length
		       ? 0
		       : store_write(draft, draft->directory, file, &content, false, error);
}

int protected_load(const struct draft *draft, struct protected_paths *paths, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };
	int found = store_read(draft, file, &content, error);

	return found < 0 || parse(draft, &content, paths, error) < 0 ? -1 : found;
}

bool protected_covers(const struct protected_paths *paths, const char *path)
{
	AUTO(string) char *above = xstrdup(path);

	for (char *end = above + strlen(above); end; end = strrchr(above, '/')) {
		*end = '\0';
		if (has(&paths->hidden, above) || has(&paths->read_only, above))
			return true;
	}
	return false;
}

void protected_paths_cleanup(struct protected_paths *paths)
{
	strings_cleanup(&paths->hidden);
	strings_cleanup(&paths->read_only);
}

#include "launcher/tree/criteria.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "policy/units.h"

struct criteria criteria_default(void)
{
	return (struct criteria){
		.max_entries = 1000000,
		.max_file_size = UINT64_MAX,
		.max_size = UINT64_C(16) << 30,
	};
}

struct criteria criteria_unlimited(void)
{
	return (struct criteria){
		.any_link = true,
		.max_entries = UINT64_MAX,
		.max_file_size = UINT64_MAX,
		.max_size = UINT64_MAX,
	};
}

void criteria_cleanup(struct criteria *criteria)
{
	strings_cleanup(&criteria->only);
	strings_cleanup(&criteria->links_under);
	VEC_EACH (pattern, &criteria->exclude)
		pattern_cleanup(pattern);
	free(criteria->exclude.items);
}

int criteria_add_path(struct strings *list, const char *path, enum error_code code,
		      struct error *error)
{
	if (!path[0] || path[0] == '/' || path_has_dotdot(path)) {
		error_set(error, code, "\"%s\" is not a path inside the tree", path);
		error_path(error, path);
		return error_hint(error, "name it from the top of the tree, without \"..\"");
	}
	strings_take(list, path_clean(path));
	return 0;
}

int criteria_add_exclusion(struct criteria *criteria, const char *pattern, struct error *error)
{
	return pattern_compile(pattern, VEC_PUSH(&criteria->exclude, (struct pattern){ 0 }), error);
}

static bool is_within_any(const char *path, const struct strings *directories)
{
	VEC_EACH (directory, directories)
		if (path_within(path, *directory))
			return true;
	return false;
}

bool criteria_excludes(const struct criteria *criteria, const char *path, bool is_directory)
{
	VEC_EACH (pattern, &criteria->exclude)
		if (strcmp(path, ".") != 0 && pattern_matches(pattern, path, is_directory))
			return true;
	return false;
}

static const char *special_name(mode_t mode)
{
	return S_ISFIFO(mode) ? "FIFO" : S_ISSOCK(mode) ? "socket" : "device";
}

enum violation {
	VIOLATION_NONE,
	VIOLATION_TYPE,
	VIOLATION_LINK,
	VIOLATION_PATH,
	VIOLATION_ENTRIES,
	VIOLATION_FILE_SIZE,
	VIOLATION_SIZE,
};

static enum violation find_violation(const struct criteria *criteria, const struct listing *listing,
				     const char *path)
{
	mode_t mode = listing->last->mode;

	if (!criteria->any_type && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode))
		return VIOLATION_TYPE;
	if (S_ISLNK(mode) && !criteria->any_link && !is_within_any(path, &criteria->links_under))
		return VIOLATION_LINK;
	if (strlen(path) > CRITERIA_MAX_PATH)
		return VIOLATION_PATH;
	if (listing->count > criteria->max_entries)
		return VIOLATION_ENTRIES;
	if (listing->last->size > criteria->max_file_size)
		return VIOLATION_FILE_SIZE;
	return listing->bytes > criteria->max_size ? VIOLATION_SIZE : VIOLATION_NONE;
}

static int refuse_size(const char *what, uint64_t limit, const char *shown, const char *flag,
		       struct error *error)
{
	AUTO(string) char *size = units_size_text(limit);

	error_set(error, ERROR_LIMIT_EXCEEDED, "%s over the limit of %s: %s", what, size, shown);
	return error_hint(error, "leave something out; freeze and digest also take %s", flag);
}

static int refuse(enum violation violation, const struct criteria *criteria,
		  const struct entry *entry, const char *shown, struct error *error)
{
	switch (violation) {
	case VIOLATION_TYPE:
		error_set(error, ERROR_TREE_SPECIAL_FILE, "a %s has no content to pin: %s",
			  special_name(entry->mode), shown);
		return error_hint(error, "remove it, or leave it out");
	case VIOLATION_LINK:
		error_set(error, ERROR_TREE_SYMLINK, "a symlink is not copied: %s -> %s", shown,
			  entry->link);
		return error_hint(
			error,
			"leave it out; freeze also takes --links-under DIRECTORY, or --keep-links");
	case VIOLATION_PATH:
		error_set(error, ERROR_LIMIT_EXCEEDED, "a path is longer than %d bytes: %s",
			  CRITERIA_MAX_PATH, shown);
		return error_hint(error, "shorten it, or leave it out");
	case VIOLATION_ENTRIES:
		error_set(error, ERROR_LIMIT_EXCEEDED,
			  "the tree has more than %" PRIu64 " entries, at %s",
			  criteria->max_entries, shown);
		return error_hint(error,
				  "leave something out; freeze and digest also take --max-entries");
	case VIOLATION_FILE_SIZE:
		return refuse_size("a file is", criteria->max_file_size, shown, "--max-file-size",
				   error);
	default:
		return refuse_size("this file takes the total", criteria->max_size, shown,
				   "--max-size", error);
	}
}

int criteria_check(const struct criteria *criteria, const struct listing *listing, const char *path,
		   const struct place *top, struct error *error)
{
	enum violation violation = find_violation(criteria, listing, path);

	if (violation == VIOLATION_NONE)
		return 0;

	AUTO(string) char *shown = entry_shown(listing->last, top);

	refuse(violation, criteria, listing->last, shown, error);
	return error_path(error, shown);
}

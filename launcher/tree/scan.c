#include "launcher/tree/scan.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/tree/chosen.h"
#include "launcher/tree/cursor.h"
#include "launcher/tree/fault.h"
#include "launcher/tree/links.h"
#include "launcher/tree/pool.h"
#include "launcher/tree/pseudo-fs.h"
#include "launcher/tree/walk.h"

struct scan {
	const struct scan_spec *spec;
	struct listing *listing;
	struct walk walk;
	const struct entry *directory; /* that the walk is in */
	struct cursor copy;
	struct stat copy_status;
	int earlier_copy; /* its top, if the scan merges */
	struct chosen chosen;
	struct pool *pool;
};

static void scan_cleanup(struct scan *scan)
{
	pool_free(scan->pool);
	walk_cleanup(&scan->walk);
	cursor_cleanup(&scan->copy);
	fd_cleanup(&scan->earlier_copy);
	chosen_cleanup(&scan->chosen);
}

static int refuse(const struct scan *scan, enum error_code code, const char *what, const char *hint,
		  struct error *error)
{
	AUTO(string) char *shown = walk_shown(&scan->walk);

	error_set(error, code, "%s: %s", what, shown);
	error_path(error, shown);
	return error_hint(error, "%s", hint);
}

static int make_entry(const struct scan_spec *spec, const struct entry *entry, int parent,
		      const char *name)
{
	if (!S_ISDIR(entry->mode))
		return symlinkat(entry->link, parent, name);
	return mkdirat(parent, name, S_IRWXU) < 0 && !(spec->merges && errno == EEXIST) ? -1 : 0;
}

/* The pool copies files. Their directories are made here, before it gets them. */
static int copy_entry(struct scan *scan, const struct entry *entry, struct error *error)
{
	const struct scan_spec *spec = scan->spec;

	if (!spec->copy || S_ISREG(entry->mode))
		return 0;
	if (entry->parent && fd_same_file(&scan->walk.status, &scan->copy_status)) {
		error_set(error, ERROR_TARGET_INVALID, "%s can't be copied into itself, to %s",
			  spec->source.shown, spec->copy->shown);
		error_path(error, spec->copy->shown);
		return error_hint(error, "copy it elsewhere, or leave that directory out");
	}

	int parent = cursor_parent(&scan->copy, entry);
	const char *name = cursor_name(&scan->copy, entry);

	if (parent < 0 || make_entry(spec, entry, parent, name) < 0 ||
	    (!entry->parent && fstatat(parent, name, &scan->copy_status, AT_SYMLINK_NOFOLLOW) < 0))
		return cursor_write_failed(&scan->copy, entry, error);
	return 0;
}

static int take_entry(struct scan *scan, bool is_ancestor_only, struct error *error)
{
	struct walk *walk = &scan->walk;
	struct entry *entry =
		listing_add(scan->listing, scan->directory, walk->name, &walk->status);

	entry->is_ancestor_only = is_ancestor_only;
	if (scan->spec->index)
		stat_index_visit(scan->spec->index, walk, entry);
	if (walk->type == S_IFLNK) {
		entry->link = fd_read_link(walk->parent, walk->name);
		if (!entry->link && errno == EINVAL)
			errno = ESTALE;
		if (!entry->link)
			return walk_fail(walk, "read", error);
	}
	if (criteria_check(scan->spec->criteria, scan->listing, walk->path, &scan->spec->source,
			   error) < 0 ||
	    copy_entry(scan, entry, error) < 0)
		return -1;
	if (walk->type == S_IFDIR) {
		if (walk_enter(walk, error) < 0)
			return -1;
		scan->directory = entry;
	}
	return pool_add(scan->pool, scan->listing, error);
}

/* Whether the copy had something else than a directory to share at this path before the scan. */
static bool is_taken(const struct scan *scan)
{
	const struct walk *walk = &scan->walk;
	struct stat status;

	return scan->spec->merges &&
	       fstatat(scan->earlier_copy, walk->path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	       !(S_ISDIR(status.st_mode) && walk->type == S_IFDIR);
}

/* Omissions take memory too, so past the limit on entries the next one is refused after all. */
static bool omits(const struct scan *scan)
{
	const struct criteria *criteria = scan->spec->criteria;
	struct omissions *omissions = scan->spec->omissions;

	if (!omissions || scan->walk.depth == 0 || omissions->list.count >= criteria->max_entries)
		return false;
	if (!is_taken(scan))
		return omissions_consider(omissions, &scan->walk,
					  criteria->max_size - scan->listing->bytes);
	omissions_add(omissions, scan->walk.path, "another result has taken its path");
	return true;
}

/* 1 if the present entry is left out for its file system. */
static int omits_pseudo_fs(const struct scan *scan, struct error *error)
{
	const struct walk *walk = &scan->walk;

	if (!scan->spec->is_live || !scan->directory ||
	    walk->status.st_dev == scan->directory->stamp.device)
		return 0;

	AUTO(fd) int pinned = fd_open(walk->parent, walk->name, O_PATH | O_NOFOLLOW);
	struct stat status;

	if (pinned < 0 || fstat(pinned, &status) < 0)
		return walk_fail(walk, "read", error);
	errno = ESTALE;

	int is_pseudo = fd_same_file(&status, &walk->status) ? pseudo_fs_holds(pinned) : -1;

	if (is_pseudo > 0)
		omissions_add(scan->spec->omissions, walk->path,
			      "it is a file system of the kernel's");
	return is_pseudo < 0 ? walk_fail(walk, "read", error) : is_pseudo;
}

/* An image that root unpacked has them, and one that a user unpacked can't. 0:0 anyone can make. */
static bool is_image_device(const struct walk *walk)
{
	return (walk->type == S_IFCHR || walk->type == S_IFBLK) && walk->status.st_rdev != 0 &&
	       (text_starts_with(walk->path, "dev/") ||
		text_starts_with(walk->path, "rootfs/dev/"));
}

static int visit(struct scan *scan, struct error *error)
{
	struct walk *walk = &scan->walk;

	if (criteria_excludes(scan->spec->criteria, walk->path, walk->type == S_IFDIR))
		return 0;

	enum choice choice = chosen_meet(&scan->chosen, walk->path);

	if (scan->directory && !scan->directory->is_ancestor_only)
		choice = CHOICE_TAKE;
	/* No stat of what is skipped: it may come and go as it likes. */
	if (choice == CHOICE_SKIP ||
	    (scan->spec->staging && claim_has_name(scan->spec->staging, walk->name)))
		return 0;
	if (walk_stat(walk, error) < 0)
		return -1;

	int omitted = omits(scan) ? 1 : omits_pseudo_fs(scan, error);

	if (omitted != 0)
		return omitted < 0 ? -1 : 0;
	if (is_image_device(walk))
		return 0;
	if (walk->depth == 0 && walk->type == S_IFLNK)
		return refuse(scan, ERROR_SOURCE_SYMLINK, "this is a symlink",
			      "name what it leads to", error);
	if (choice == CHOICE_PASS_THROUGH && walk->type == S_IFLNK)
		return refuse(scan, ERROR_TREE_SYMLINK, "a chosen path goes through a symlink",
			      "name the path that it leads to", error);
	if (choice == CHOICE_PASS_THROUGH && walk->type != S_IFDIR && walk->depth > 0)
		return 0;
	return take_entry(scan, choice == CHOICE_PASS_THROUGH, error);
}

static int list_entries(struct scan *scan, struct error *error)
{
	int more;

	while ((more = walk_next(&scan->walk, error)) > 0) {
		if (scan->walk.leaving && scan->directory)
			scan->directory = scan->directory->parent;
		else if (visit(scan, error) < 0)
			return -1;
	}
	return more;
}

static bool is_omitted(const struct omissions *omissions, const char *path)
{
	VEC_EACH (omission, &omissions->list)
		if (path_within(path, omission->path))
			return true;
	return false;
}

static int check_found(const struct scan *scan, struct error *error)
{
	struct omissions *omissions = scan->spec->omissions;

	VEC_EACH (chosen, &scan->chosen.paths) {
		if (chosen->was_found || (omissions && is_omitted(omissions, chosen->path)))
			continue;
		if (omissions) {
			omissions_add(omissions, chosen->path, "it does not exist");
			continue;
		}

		AUTO(string) char *shown = fault_path(scan->spec->source.shown, chosen->path);

		error_set(error, ERROR_SOURCE_UNAVAILABLE,
			  "a chosen path is missing or excluded: %s", shown);
		error_path(error, shown);
		return error_hint(error, "paths are named from the top of the source");
	}
	return 0;
}

/* Last of all, so that a name that came or went at any time during the scan shows. */
static int check_directories(const struct scan *scan, struct error *error)
{
	AUTO(cursor) struct cursor cursor = { .top = &scan->spec->source };

	for (const struct entry *entry = scan->listing->top; entry; entry = entry->next) {
		if (!S_ISDIR(entry->mode) || entry->is_ancestor_only)
			continue;

		int parent = cursor_parent(&cursor, entry);
		struct stat status;

		if (parent < 0 || fstatat(parent, cursor_name(&cursor, entry), &status,
					  AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0)
			return cursor_read_failed(&cursor, entry, error);
		if (!stamp_matches(&entry->stamp, &status)) {
			errno = ESTALE;
			return cursor_read_failed(&cursor, entry, error);
		}
	}
	return 0;
}

static int seal_directories(struct scan *scan, struct error *error)
{
	for (const struct entry *entry = scan->listing->top; entry; entry = entry->next) {
		if (!S_ISDIR(entry->mode))
			continue;

		int parent = cursor_parent(&scan->copy, entry);
		const char *name = cursor_name(&scan->copy, entry);
		AUTO(fd) int fd = parent < 0 ? -1 : fd_open(parent, name, O_RDONLY | O_DIRECTORY);

		if (fd < 0 || fchmod(fd, S_IRUSR | S_IXUSR) < 0)
			return cursor_write_failed(&scan->copy, entry, error);
	}
	return 0;
}

int scan_tree(const struct scan_spec *spec, struct listing *listing, struct error *error)
{
	AUTO(scan)
	struct scan scan = {
		.spec = spec,
		.listing = listing,
		.walk = walk_start(spec->source.parent, spec->source.name, spec->source.shown, 0),
		.copy.top = spec->copy,
		.earlier_copy = -1,
		.chosen = chosen_from(&spec->criteria->only),
		.pool = pool_new(spec),
	};

	if (spec->merges)
		scan.earlier_copy =
			fd_open(spec->copy->parent, spec->copy->name, O_PATH | O_DIRECTORY);
	if (spec->merges && scan.earlier_copy < 0)
		return fault_write(spec->copy->shown, error);
	if (list_entries(&scan, error) < 0 || check_found(&scan, error) < 0)
		return -1;
	if (!spec->criteria->any_link && links_check(listing, &spec->source, error) < 0)
		return -1;
	if (pool_finish(scan.pool, listing, error) < 0 || check_directories(&scan, error) < 0)
		return -1;
	return spec->copy && !spec->writable ? seal_directories(&scan, error) : 0;
}

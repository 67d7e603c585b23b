#include "launcher/draft/upper.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/draft/record.h"
#include "launcher/tree/walk.h"

static const char modes_file[] = "modes";
static const char opaque_mark[] = "user.overlay.opaque";

struct true_mode {
	const char *path;
	mode_t mode;
};

struct modes {
	struct buffer content;      /* owns the paths */
	VEC(struct true_mode) list; /* by path_compare() */
	int log;                    /* the file, once something was added to it */
};

struct scan {
	const struct draft *draft;
	struct upper *upper;
	struct modes modes;
	struct strings closed_files;
	size_t git_depth; /* of the .git that the walk is in, or 0 */
	bool saw_object;
	bool saw_reference;
};

static int compare_modes(const void *one, const void *other)
{
	return path_compare(((const struct true_mode *)one)->path,
			    ((const struct true_mode *)other)->path);
}

static void modes_cleanup(struct modes *modes)
{
	buffer_cleanup(&modes->content);
	free(modes->list.items);
	fd_cleanup(&modes->log);
}

static int modes_load(const struct draft *draft, struct modes *modes, struct error *error)
{
	if (store_read(draft, modes_file, &modes->content, error) < 0)
		return -1;
	for (const char *record = NULL; (record = record_next(&modes->content, record));) {
		struct true_mode entry = { .path = record };

		/* One that was cut short was never acted on. */
		if (record_take_mode(&entry.path, &entry.mode) && record_is_path(entry.path))
			VEC_PUSH(&modes->list, entry);
	}
	if (modes->list.count > 0)
		qsort(modes->list.items, modes->list.count, sizeof(struct true_mode),
		      compare_modes);
	return 0;
}

static int modes_add(const struct draft *draft, struct modes *modes, const char *path, mode_t mode)
{
	AUTO(buffer) struct buffer record = { 0 };

	if (modes->log < 0) {
		const char *end = modes->content.data
					  ? memrchr(modes->content.data, 0, modes->content.length)
					  : NULL;

		modes->log = openat(draft->directory, modes_file,
				    O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
		if (modes->log < 0 ||
		    ftruncate(modes->log, end ? end + 1 - modes->content.data : 0) < 0)
			return -1;
	}
	record_add(&record, "%o %s", mode, path);
	return fd_write_all(modes->log, record.data, record.length);
}

/*
 * Has the present entry made readable, and gives `status` the mode that the command left. Returns
 * 1 if it has to stay closed.
 */
static int open_up(struct scan *scan, const struct walk *walk, struct stat *status,
		   struct error *error)
{
	const struct true_mode key = { .path = walk->path };
	const struct true_mode *known =
		scan->modes.list.count == 0
			? NULL
			: bsearch(&key, scan->modes.list.items, scan->modes.list.count, sizeof(key),
				  compare_modes);
	mode_t needed = walk->type == S_IFDIR ? S_IRUSR | S_IXUSR : S_IRUSR;
	mode_t mode = status->st_mode & ALLPERMS;

	if (known)
		status->st_mode = walk->type | known->mode;
	if ((mode & needed) == needed || (walk->type != S_IFDIR && walk->type != S_IFREG))
		return 0;
	if (scan->draft->is_shared)
		return 1;
	if (!known && modes_add(scan->draft, &scan->modes, walk->path, mode) < 0)
		return store_write_failed(scan->draft, error);
	if (walk->type == S_IFDIR)
		return walk_grant(walk, needed, error);
	strings_add(&scan->closed_files, walk->path);
	return 0;
}

static int set_mode(const struct draft *draft, const char *path, mode_t mode, struct error *error)
{
	AUTO(fd) int pinned = fd_open(draft->upper, path, O_PATH);

	/* An interrupted attempt has been below a closed directory. A user may remove files. */
	if (pinned < 0 ? errno != EACCES && errno != ENOENT : fd_chmod(pinned, mode) < 0)
		return error_errno(error, ERROR_IO, "can't set the mode of %s/%s",
				   draft->upper_path, path);
	return 0;
}

/* Only after the walk, which must see the true mode under each name of a hard-linked file. */
static int open_files(const struct scan *scan, struct error *error)
{
	VEC_EACH (path, &scan->closed_files)
		if (set_mode(scan->draft, *path, S_IRUSR, error) < 0)
			return -1;
	return 0;
}

int upper_is_opaque(int directory)
{
	char value = 0;

	return fgetxattr(directory, opaque_mark, &value, 1) < 0 && errno != ENODATA ? -1
										    : value == 'y';
}

static int read_opaque(const struct walk *walk, bool *opaque, struct error *error)
{
	AUTO(fd) int directory = fd_open(walk->parent, walk->name, O_RDONLY | O_DIRECTORY);
	int mark = directory < 0 ? -1 : upper_is_opaque(directory);

	*opaque = mark == 1;
	return mark < 0 ? walk_fail(walk, "read the overlay's marks on", error) : 0;
}

static int add_entry(struct scan *scan, const struct walk *walk, const struct stat *status,
		     struct error *error)
{
	bool is_whiteout = walk->type == S_IFCHR && status->st_rdev == 0;
	struct upper_entry entry = {
		.node = is_whiteout ? NODE_NOTHING : node_of(status),
		.is_opaque = true,
	};

	if (walk->type == S_IFDIR && read_opaque(walk, &entry.is_opaque, error) < 0)
		return -1;
	entry.path = xstrdup(walk->path);
	VEC_PUSH(&scan->upper->entries, entry);
	return 0;
}

static bool has_references(int top, const char *repository)
{
	static const char *const names[] = { "HEAD", "refs", "packed-refs", "reftable" };
	AUTO(fd) int directory = fd_open(top, repository, O_PATH | O_DIRECTORY);

	for (size_t i = 0; directory >= 0 && i < ARRAY_SIZE(names); i++)
		if (faccessat(directory, names[i], F_OK, AT_SYMLINK_NOFOLLOW) == 0)
			return true;
	return false;
}

/* An object is REPOSITORY/objects/XX/NAME, or in a pack at that depth. */
static void note_repository(struct scan *scan, int top, const char *path)
{
	struct strings *others = &scan->upper->other_repositories;
	AUTO(string) char *above = path_parent(path);
	AUTO(string) char *objects = path_parent(above);
	AUTO(string) char *repository = path_parent(objects);

	if (strcmp(path_name(objects), "objects") != 0 ||
	    strcmp(repository, top == scan->draft->upper ? ".git" : ".") == 0 ||
	    (others->count > 0 && strcmp(others->items[others->count - 1], repository) == 0))
		return;
	if (has_references(top, repository))
		strings_add(others, repository);
}

/* `git add` writes only objects and `git branch` only references; a commit writes both. */
static void note_git_file(struct scan *scan, int top, const struct walk *walk)
{
	if (walk->type != S_IFREG)
		return;

	AUTO(string) char *path = xasprintf("/%s", walk->path);

	note_repository(scan, top, walk->path);
	scan->saw_object |= strstr(path, "/objects/") != NULL;
	scan->saw_reference |= strstr(path, "/refs/") || strstr(path, "/reftable/") ||
			       strcmp(walk->name, "HEAD") == 0 ||
			       strcmp(walk->name, "packed-refs") == 0;
}

static int visit(struct scan *scan, struct walk *walk, struct error *error)
{
	struct stat status = walk->status;

	if (walk->depth <= scan->git_depth)
		scan->git_depth = 0;
	if (strlen(walk->path) > DRAFT_MAX_PATH) {
		if (!scan->upper->too_long && !scan->git_depth)
			scan->upper->too_long = path_parent(walk->path);
		return 0;
	}

	int is_closed = open_up(scan, walk, &status, error);

	if (is_closed > 0)
		strings_add(&scan->upper->closed, walk->path);
	if (is_closed != 0)
		return is_closed < 0 ? -1 : 0;
	if (scan->git_depth)
		note_git_file(scan, scan->draft->upper, walk);
	else if (add_entry(scan, walk, &status, error) < 0)
		return -1;
	if (!scan->git_depth && upper_is_git(walk->name))
		scan->git_depth = walk->depth;
	return walk->type == S_IFDIR ? walk_enter(walk, error) : 0;
}

static int scan_all(struct scan *scan, struct error *error)
{
	const struct draft *draft = scan->draft;
	AUTO(walk) struct walk walk = walk_start(draft->upper, "", draft->upper_path, WALK_STAT);

	/* The top's own mode is never applied, and each run sets it anew. */
	if (walk_next(&walk, error) < 0 ||
	    (!draft->is_shared && walk_grant(&walk, S_IRWXU, error) < 0) ||
	    walk_enter(&walk, error) < 0)
		return -1;
	for (int more = 1; more != 0;) {
		AUTO(error) struct error failure = { 0 };

		more = walk_next(&walk, &failure);
		if (more > 0 && !walk.leaving && visit(scan, &walk, &failure) < 0)
			more = -1;
		if (more < 0 &&
		    !(draft->is_shared && failure.faults.items[0].code == ERROR_SOURCE_CHANGED))
			return error_move(error, &failure);
	}
	return open_files(scan, error);
}

/* What can't be read may be a commit. */
static void scan_repository(struct scan *scan)
{
	AUTO(fd) int top = fd_open(scan->draft->directory, STORE_REPOSITORY "/upper", O_PATH);
	AUTO(walk) struct walk walk = walk_start(top, "", "", 0);
	AUTO(error) struct error error = { 0 };
	int more;

	while (top >= 0 && (more = walk_next(&walk, &error)) != 0) {
		if (more > 0 && walk.type == S_IFDIR && !walk.leaving)
			walk_enter(&walk, &error);
		else if (more > 0)
			note_git_file(scan, top, &walk);
	}
	if (error.faults.count > 0)
		scan->saw_object = scan->saw_reference = true;
}

int upper_scan(const struct draft *draft, struct upper *upper, struct error *error)
{
	struct scan scan = { .draft = draft, .upper = upper, .modes.log = -1 };
	int result = modes_load(draft, &scan.modes, error) < 0 ? -1 : scan_all(&scan, error);

	scan_repository(&scan);
	upper->holds_commits = scan.saw_object && scan.saw_reference;
	modes_cleanup(&scan.modes);
	strings_cleanup(&scan.closed_files);
	return result;
}

int upper_check_marks(const struct draft *draft, struct error *error)
{
	if (fgetxattr(draft->directory, opaque_mark, NULL, 0) >= 0 || errno != ENOTSUP)
		return 0;
	error_set(error, ERROR_DRAFT_REFUSED,
		  "the file system of %s has no extended attributes, which a draft needs",
		  draft->path);
	error_path(error, draft->path);
	return error_hint(error, "set XDG_STATE_HOME to a directory on a local disk");
}

int upper_restore_modes(const struct draft *draft, struct error *error)
{
	AUTO(modes) struct modes modes = { .log = -1 };

	if (modes_load(draft, &modes, error) < 0)
		return -1;
	for (size_t i = modes.list.count; i-- > 0;)
		if (set_mode(draft, modes.list.items[i].path, modes.list.items[i].mode, error) < 0)
			return -1;
	if (modes.content.data && unlinkat(draft->directory, modes_file, 0) < 0)
		return store_write_failed(draft, error);
	return 0;
}

bool upper_is_opened_up(const struct draft *draft)
{
	return faccessat(draft->directory, modes_file, F_OK, 0) == 0;
}

void upper_cleanup(struct upper *upper)
{
	VEC_EACH (entry, &upper->entries)
		free(entry->path);
	free(upper->entries.items);
	strings_cleanup(&upper->closed);
	strings_cleanup(&upper->other_repositories);
	free(upper->too_long);
}

/* The invisible characters that HFS+ and Unicode case folding pass over. */
static bool starts_ignorable(const char *text)
{
	return (text_starts_with(text, "\xe2\x80") || text_starts_with(text, "\xe2\x81") ||
		text_starts_with(text, "\xef\xbb")) &&
	       text[2];
}

bool upper_is_git(const char *name)
{
	AUTO(buffer) struct buffer folded = { 0 };

	/* NTFS and FAT drop final dots and spaces, and NTFS has streams after a colon. */
	while (*name && *name != ':' && *name != '\\') {
		if (starts_ignorable(name))
			name += 3;
		else
			buffer_append(&folded, name++, 1);
	}
	while (folded.length > 0 && strchr(". ", folded.data[folded.length - 1]))
		buffer_truncate(&folded, folded.length - 1);
	return folded.data &&
	       (strcasecmp(folded.data, ".git") == 0 || strcasecmp(folded.data, "git~1") == 0);
}

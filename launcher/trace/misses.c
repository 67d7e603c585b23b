#include "launcher/trace/misses.h"

#include <search.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/view.h"
#include "launcher/trace/executable.h"
#include "policy/system.h"

enum {
	MAX_BYTES = 8 << 20,
	BYTES_BESIDE_PATH = 128,
	MAX_INTERPRETERS = 5, /* as in the kernel */
};

/* The plan does not know what the command made in a tmpfs or an overlay; the sandbox does. */
static int open_inside(const struct misses *misses, const char *path, bool follows)
{
	return fd_open_in_root(misses->root, path, O_PATH | (follows ? 0 : O_NOFOLLOW));
}

static bool is_absent(const struct misses *misses, const char *path)
{
	AUTO(fd) int fd = open_inside(misses, path, true);

	return fd < 0 && errno == ENOENT;
}

/* In a sandbox within the sandbox, paths mean something else. */
static bool has_own_root(const struct misses *misses, pid_t caller)
{
	AUTO(string) char *link = xasprintf("/proc/%d/root", caller);
	struct stat ours, theirs;

	return fstat(misses->root, &ours) == 0 && stat(link, &theirs) == 0 &&
	       !fd_same_file(&ours, &theirs);
}

static int compare_paths(const void *one, const void *other)
{
	return strcmp(((const struct miss *)one)->path, ((const struct miss *)other)->path);
}

static struct miss *find(const struct misses *misses, const struct miss *like)
{
	struct miss **found = tfind(like, &misses->by_path, compare_paths);

	return found ? *found : NULL;
}

static void record(struct misses *misses, const struct miss *seen)
{
	struct miss *miss = find(misses, seen);

	if (!miss && misses->bytes > MAX_BYTES) {
		misses->overflowed = true;
		return;
	}
	if (!miss) {
		miss = *VEC_PUSH(&misses->all, (struct miss *)xcalloc(1, sizeof(*miss)));
		miss->path = xstrdup(seen->path);
		misses->bytes += strlen(miss->path) + BYTES_BESIDE_PATH;
		if (!tsearch(miss, &misses->by_path, compare_paths))
			memory_exhausted();
	}
	if (miss->kind == MISS_NONE || seen->use >= miss->use) {
		miss->kind = seen->kind;
		miss->use = seen->use;
	}
	miss->time = seen->time;
}

/* As view_look(), but a final symlink is left alone where the call changes the name itself. */
static void look(const struct plan *plan, const struct path_use *path_use, struct view *view)
{
	if (path_use->use < USE_MAKE_DIRECTORY) {
		view_look(plan, path_use->path, view);
		return;
	}

	AUTO(string) char *clean = path_clean(path_use->path);
	AUTO(string) char *parent = path_parent(clean);

	view_look(plan, parent, view);

	AUTO(string) char *resolved = view->path;

	view->path = path_join(resolved, path_name(clean));

	const struct mount_op *own = plan_deciding(plan, view->path);

	if (own && own->protection) {
		view->op = own;
		view->if_made = op_hides(own) ? VIEW_HIDDEN : VIEW_READ_ONLY;
	}
}

bool misses_shows_host(const struct mount_op *op)
{
	return op && op->source->kind == SOURCE_HOST && !op->source->in_state;
}

static bool is_of_a_process(const char *path)
{
	return path_within(path, "/proc") || path_within(path, "/dev/fd") ||
	       path_within(path, "/dev/pts") || text_starts_with(path, "/dev/std");
}

/* The host's system is of no use in an image, but its other files may be. */
static bool could_be_mounted(const struct view *view)
{
	return op_is_image(view->op) ? !system_holds(view->path) : !misses_shows_host(view->op);
}

static enum miss_kind classify(const struct misses *misses, const struct view *view, enum use use,
			       bool exists)
{
	AUTO(string) char *parent = path_parent(view->path);

	if (is_of_a_process(view->path) || (exists && use == USE_MAKE_DIRECTORY))
		return MISS_NONE;
	if (view->if_made == VIEW_HIDDEN)
		return MISS_HIDDEN;
	if (!exists && (use < USE_CREATE || is_absent(misses, parent)))
		return could_be_mounted(view) ? MISS_ABSENT : MISS_NONE;
	return use >= USE_WRITE && view->if_made == VIEW_READ_ONLY ? MISS_READ_ONLY : MISS_NONE;
}

/* Returns the interpreter of a file that is executed, or NULL. */
static char *record_path(struct misses *misses, const struct path_use *path_use, pid_t caller,
			 uint64_t time)
{
	AUTO(fd) int fd = open_inside(misses, path_use->path, path_use->follows);
	AUTO(view) struct view view = { 0 };
	struct executable executable = { 0 };

	if (fd < 0 ? errno != ENOENT : path_use->use == USE_LOOK)
		return NULL;
	look(misses->plan, path_use, &view);
	if (fd >= 0 && path_use->use == USE_EXECUTE)
		executable = executable_read(fd);

	struct miss seen = { view.path, classify(misses, &view, path_use->use, fd >= 0),
			     path_use->use, time };
	struct miss *earlier = path_use->use >= USE_CREATE ? find(misses, &seen) : NULL;

	if (executable.is_32_bit && !misses->multiarch)
		seen.kind = MISS_32_BIT;
	if (seen.kind != MISS_NONE && !has_own_root(misses, caller))
		record(misses, &seen);
	else if (earlier && earlier->kind == MISS_ABSENT)
		earlier->kind = MISS_NONE;
	return executable.interpreter;
}

void misses_record(struct misses *misses, const struct path_use *path_use, pid_t caller,
		   uint64_t time)
{
	AUTO(string) char *interpreter = record_path(misses, path_use, caller, time);

	for (unsigned depth = 0; interpreter && depth < MAX_INTERPRETERS; depth++) {
		AUTO(string) char *path = interpreter;

		interpreter = record_path(misses, &(struct path_use){ path, USE_EXECUTE, true },
					  caller, time);
	}
}

static void miss_free(void *miss)
{
	free(((struct miss *)miss)->path);
	free(miss);
}

void misses_cleanup(struct misses *misses)
{
	tdestroy(misses->by_path, miss_free);
	free(misses->all.items);
}

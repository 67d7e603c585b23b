/*
 * It starts with F_NOTIFY, which does not say what name changed. inotify does, but closing its
 * descriptor waits for a grace period that outlasts a whole launch, and a user has only 128 of them
 * for all runs and editors together. So a run changes over once it proves busy, if it can.
 */
#include "launcher/mount/notify.h"

#include <signal.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

enum {
	NEWS_SIGNAL = SIGURG, /* it does nothing by default, and nothing else in pinwrap uses it */
	BUSY_WAKEUPS = 16,
	MANY_PATHS = 1000, /* F_NOTIFY takes a descriptor for each directory */
};

static int open_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, NEWS_SIGNAL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Returns inotify's number for the directory, or 0. */
static int watch_directory(struct notify *notify, int top, const char *path, unsigned more_events)
{
	AUTO(fd) int directory = fd_open(top, path, O_RDONLY | O_DIRECTORY);

	if (directory < 0)
		return -1;
	if (notify->by_name) {
		AUTO(string) char *link = xasprintf("/proc/self/fd/%d", directory);

		return inotify_add_watch(notify->fd, link, IN_CREATE | IN_DELETE | IN_MOVE);
	}
	/* These two take in renames. */
	if (fcntl(directory, F_SETSIG, NEWS_SIGNAL) < 0 ||
	    fcntl(directory, F_NOTIFY, DN_CREATE | DN_DELETE | DN_MULTISHOT | more_events) < 0)
		return -1;
	VEC_PUSH(&notify->directories, fd_steal(&directory));
	return 0;
}

/* The watches on the way to the latest path, from its top down. */
struct trail {
	VEC(int) watches;
	struct notify_path latest;
};

static void trail_cleanup(struct trail *trail)
{
	free(trail->watches.items);
}

static int watch_path(struct notify *notify, struct trail *trail, struct notify_path next)
{
	const char *latest = next.top == trail->latest.top ? trail->latest.path : NULL;
	size_t depth = 0;

	trail->latest = next;
	for (const char *name = next.path; *name; depth++) {
		size_t above = (size_t)(name - next.path), length = strcspn(name, "/");

		if (!latest || depth >= trail->watches.count ||
		    strncmp(latest, next.path, above) != 0) {
			AUTO(string)
			char *directory = above ? xstrndup(next.path, above - 1) : xstrdup(".");
			int watch = watch_directory(notify, next.top, directory, 0);

			trail->watches.count = depth;
			if (watch < 0)
				return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0
											     : -1;
			VEC_PUSH(&trail->watches, watch);
		}
		if (notify->by_name)
			VEC_PUSH(&notify->names, (struct notify_name){ trail->watches.items[depth],
								       xstrndup(name, length) });
		name += length + (name[length] == '/');
	}
	trail->watches.count = depth;
	return 0;
}

/* F_NOTIFY hears of a write only through the directory, and so of the neighbours' too. */
static int watch_content(struct notify *notify, const struct notify_path *path)
{
	AUTO(fd) int file = fd_open(path->top, path->path, O_PATH);
	AUTO(string) char *parent = path_parent(path->path);
	AUTO(string) char *link = xasprintf("/proc/self/fd/%d", file);
	struct stat status;
	int watch;

	if (file < 0 || fd_stat(file, &status) < 0)
		return 0;
	if (S_ISDIR(status.st_mode))
		watch = watch_directory(notify, file, ".", 0);
	else if (notify->by_name)
		watch = inotify_add_watch(notify->fd, link, IN_MODIFY);
	else
		watch = watch_directory(notify, path->top, parent, DN_MODIFY);
	if (watch >= 0 && notify->by_name)
		VEC_PUSH(&notify->names, (struct notify_name){ watch, xstrdup("") });
	return watch < 0 && errno != ENOENT ? -1 : 0;
}

static int compare_names(const void *left, const void *right)
{
	const struct notify_name *one = left, *other = right;

	return one->watch != other->watch ? one->watch - other->watch
					  : strcmp(one->name, other->name);
}

/* Returns the path that can't be watched, or NULL. */
static const char *watch_all(struct notify *notify, const struct notify_paths *paths)
{
	AUTO(trail) struct trail trail = { .latest.top = -1 };

	VEC_EACH (path, &paths->list)
		if (notify->fd < 0 || watch_path(notify, &trail, *path) < 0 ||
		    (path->content && watch_content(notify, path) < 0))
			return path->path;
	if (notify->names.count > 1)
		qsort(notify->names.items, notify->names.count, sizeof(struct notify_name),
		      compare_names);
	return NULL;
}

static int compare_watches(const void *left, const void *right)
{
	return ((const struct notify_name *)left)->watch -
	       ((const struct notify_name *)right)->watch;
}

static void remove_stale_watches(const struct notify *old, const struct notify *fresh)
{
	VEC_EACH (name, &old->names)
		if (fresh->names.count == 0 ||
		    !bsearch(name, fresh->names.items, fresh->names.count, sizeof(*name),
			     compare_watches))
			inotify_rm_watch(old->fd, name->watch);
}

/* The old watches go only when the new ones stand. */
static const char *replace(struct notify *notify, bool by_name, const struct notify_paths *paths)
{
	AUTO(notify) struct notify fresh = { .by_name = by_name, .wakeups = notify->wakeups };

	if (notify->fd >= 0 && by_name == notify->by_name)
		fresh.fd = fd_duplicate(notify->fd);
	else
		fresh.fd = by_name ? inotify_init1(IN_CLOEXEC | IN_NONBLOCK) : open_signals();

	const char *failed = watch_all(&fresh, paths);
	struct notify old = *notify;

	if (!failed) {
		remove_stale_watches(&old, &fresh);
		*notify = fresh;
		fresh = old;
	}
	return failed;
}

int notify_watch(struct notify *notify, const struct notify_paths *paths, enum error_code code,
		 struct error *error)
{
	bool wants_names = notify->by_name || notify->wakeups == BUSY_WAKEUPS ||
			   (notify->fd < 0 && paths->list.count > MANY_PATHS);

	if (paths->list.count == 0 || (wants_names && !replace(notify, true, paths)))
		return 0;

	const char *failed = replace(notify, false, paths);

	if (!failed)
		return 0;
	error_errno(error, errno == EMFILE ? ERROR_LIMIT_EXCEEDED : code,
		    "can't watch %s for replacement", failed);
	if (errno == EINVAL)
		error_hint(error, "this takes CONFIG_DNOTIFY, and fs.dir-notify-enable = 1");
	return error_hint(error, "make the directories above it readable");
}

/* An event with no name says that some were lost, or that a directory is gone. */
static bool is_news(const struct notify *notify, struct inotify_event *event)
{
	struct notify_name key = { event->wd, event->name };
	struct notify_name any = { event->wd, (char[]){ "" } };

	return event->len == 0 ||
	       bsearch(&key, notify->names.items, notify->names.count, sizeof(key),
		       compare_names) ||
	       bsearch(&any, notify->names.items, notify->names.count, sizeof(any), compare_names);
}

bool notify_take(struct notify *notify)
{
	_Alignas(struct inotify_event) char bytes[16384];
	bool news = false;

	if (!notify->by_name) {
		news = read(notify->fd, bytes, sizeof(bytes)) > 0;
		notify->wakeups += news;
		return news;
	}

	/* All that waits now, but no more: a busy command would never let the queue run empty. */
	int waiting = 0;

	ioctl(notify->fd, FIONREAD, &waiting);
	for (ssize_t left = waiting, length;
	     left > 0 && (length = read(notify->fd, bytes, sizeof(bytes))) > 0; left -= length) {
		for (ssize_t at = 0; at < length;) {
			struct inotify_event *event = (void *)(bytes + at);

			news |= is_news(notify, event);
			at += (ssize_t)(sizeof(*event) + event->len);
		}
	}
	return news;
}

void notify_cleanup(struct notify *notify)
{
	VEC_EACH (directory, &notify->directories)
		fd_cleanup(directory);
	VEC_EACH (name, &notify->names)
		free(name->name);
	free(notify->directories.items);
	free(notify->names.items);
	fd_cleanup(&notify->fd);
	*notify = NOTIFY_NONE;
}

void notify_paths_cleanup(struct notify_paths *paths)
{
	free(paths->list.items);
}

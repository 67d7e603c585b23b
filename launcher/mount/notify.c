#include "launcher/mount/notify.h"

#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/fd.h"

static bool is_known(const struct notify *notify, int watch, const char *name)
{
	VEC_EACH (known, &notify->names)
		if (known->watch == watch && strcmp(known->name, name) == 0)
			return true;
	return false;
}

static int add_name(struct notify *notify, int directory, const char *name)
{
	AUTO(string) char *link = xasprintf("/proc/self/fd/%d", directory);

	if (notify->fd < 0)
		notify->fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

	int watch =
		notify->fd < 0 ? -1 : inotify_add_watch(notify->fd, link, IN_CREATE | IN_MOVED_TO);

	if (watch >= 0 && !is_known(notify, watch, name))
		VEC_PUSH(&notify->names, (struct notify_name){ watch, xstrdup(name) });
	return watch;
}

int notify_add(struct notify *notify, int top, const char *path, enum error_code code,
	       struct error *error)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int directory = fd_duplicate(top);

	strings_split(&names, path, "/");
	for (size_t i = 0; i < names.count; i++) {
		AUTO(fd) int parent = fd_steal(&directory);

		if (add_name(notify, parent, names.items[i]) < 0) {
			bool is_limit = errno == EMFILE || errno == ENOSPC;

			error_errno(error, code, "can't watch %s for replacement", path);
			if (is_limit)
				error_hint(
					error,
					"raise the sysctls fs.inotify.max_user_instances and max_user_watches");
			return error_hint(error, "make the directories above it readable");
		}
		if (i + 1 < names.count)
			directory = fd_open(parent, names.items[i], O_PATH | O_DIRECTORY);
		if (directory < 0)
			break;
	}
	return 0;
}

bool notify_take(struct notify *notify)
{
	_Alignas(struct inotify_event) char events[16384];
	bool concerns = false;
	/* One read, so that a command which makes files without end can't keep the caller here. */
	ssize_t length = read(notify->fd, events, sizeof(events));

	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const struct inotify_event *)(events + at);

		concerns |= (event->mask & IN_Q_OVERFLOW) ||
			    (event->len > 0 && is_known(notify, event->wd, event->name));
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return concerns;
}

void notify_cleanup(struct notify *notify)
{
	VEC_EACH (known, &notify->names)
		free(known->name);
	free(notify->names.items);
	fd_cleanup(&notify->fd);
}

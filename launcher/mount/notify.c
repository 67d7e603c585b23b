/*
 * F_NOTIFY, not inotify: closing an inotify descriptor waits for a grace period that outlasts a
 * whole launch, and a user has only 128 of them for all runs and editors together.
 */
#include "launcher/mount/notify.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/fd.h"

/* It does nothing by default, and nothing else in pinwrap uses it. */
enum {
	NEWS_SIGNAL = SIGURG
};

static int open_news(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, NEWS_SIGNAL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

static int add_directory(struct notify *notify, int directory)
{
	struct stat status;

	if (fstat(directory, &status) < 0)
		return -1;
	VEC_EACH (known, &notify->directories)
		if (fd_same_file(&known->status, &status))
			return 0;
	if (notify->fd < 0)
		notify->fd = open_news();

	AUTO(fd) int fd = notify->fd < 0 ? -1 : fd_open(directory, ".", O_RDONLY | O_DIRECTORY);

	/* DN_CREATE takes in names that are renamed into place. */
	if (fd < 0 || fcntl(fd, F_SETSIG, NEWS_SIGNAL) < 0 ||
	    fcntl(fd, F_NOTIFY, DN_CREATE | DN_MULTISHOT) < 0)
		return -1;
	VEC_PUSH(&notify->directories, (struct notify_directory){ fd_steal(&fd), status });
	return 0;
}

int notify_add(struct notify *notify, int top, const char *path, enum error_code code,
	       struct error *error)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(fd) int below = -1;

	strings_split(&names, path, "/");
	for (size_t i = 0; i < names.count && (i == 0 || below >= 0); i++) {
		AUTO(fd) int held = fd_steal(&below);
		int directory = i == 0 ? top : held;

		if (add_directory(notify, directory) < 0) {
			bool is_missing = errno == EINVAL;

			error_errno(error, code, "can't watch %s for replacement", path);
			if (is_missing)
				error_hint(
					error,
					"this takes CONFIG_DNOTIFY, and fs.dir-notify-enable = 1");
			return error_hint(error, "make the directories above it readable");
		}
		if (i + 1 < names.count)
			below = fd_open(directory, names.items[i], O_PATH | O_DIRECTORY);
	}
	return 0;
}

bool notify_take(struct notify *notify)
{
	struct signalfd_siginfo news;

	return read(notify->fd, &news, sizeof(news)) > 0;
}

void notify_cleanup(struct notify *notify)
{
	VEC_EACH (directory, &notify->directories)
		fd_cleanup(&directory->fd);
	free(notify->directories.items);
	fd_cleanup(&notify->fd);
}

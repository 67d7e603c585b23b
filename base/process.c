#include "base/process.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

static void arrange_descriptors(const struct process *process, posix_spawn_file_actions_t *actions)
{
	int failed = 0;

	for (int i = 0; i < 3; i++) {
		int fd = process->streams[i];

		failed |= fd < 0 ? posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR,
								    0)
				 : posix_spawn_file_actions_adddup2(actions, fd, i);
	}
	/* Duplicating a descriptor onto itself clears close-on-exec. */
	for (size_t i = 0; i < process->inherited_count; i++)
		failed |= posix_spawn_file_actions_adddup2(actions, process->inherited[i],
							   process->inherited[i]);
	if (failed)
		memory_exhausted();
}

pid_t process_spawn(const struct process *process)
{
	static char *const nothing[] = { NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	arrange_descriptors(process, &actions);
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes,
				 (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
					 (process->own_session ? POSIX_SPAWN_SETSID : 0)));

	int failure = posix_spawn(&pid, process->program, &actions, &attributes, process->argv,
				  process->environment ? process->environment : nothing);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = failure;
	return failure ? -1 : pid;
}

int process_wait(pid_t pid)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 ? -1 : status;
}

char *process_companion(const char *name, struct error *error)
{
	/* Relative to the program, so that a build directory and a moved install both work. */
	static const char *const places[] = { ".", LIBEXEC_FROM_BINDIR };
	AUTO(string) char *self = fd_read_link(AT_FDCWD, "/proc/self/exe");
	AUTO(string) char *directory = path_parent(self ? self : "/");

	for (size_t i = 0; self && i < ARRAY_SIZE(places); i++) {
		AUTO(string) char *place = path_join(directory, places[i]);
		AUTO(string) char *path = path_join(place, name);

		if (access(path, X_OK) == 0)
			return STEAL(path);
	}
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't find %s in %s or in %s from there",
		    name, directory, LIBEXEC_FROM_BINDIR);
	error_hint(error, "install pinwrap whole, with \"meson install\", and mount /proc");
	return NULL;
}

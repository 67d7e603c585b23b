#include "launcher/exec/pipes.h"

#include <ctype.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"

/* Nothing, or as in -f, --file=, if= and data=@. No script or sentence can start like this. */
static bool is_option(const char *start, const char *end)
{
	for (const char *at = start; at < end; at++)
		if (!isalnum((unsigned char)*at) && !strchr("-_.=@:", *at))
			return false;
	return end == start || *start == '-' || strchr("=@:", end[-1]);
}

/* The descriptor that a path names, as bash or zsh spells it, or -1. */
static int number_of(const char *path)
{
	const char *digits = strrchr(path, '/') + 1;
	char *end;

	if (!isdigit((unsigned char)*digits) ||
	    (!text_starts_with(path, "/dev/fd/") && !text_starts_with(path, "/proc/self/fd/")) ||
	    digits != strstr(path, "/fd/") + strlen("/fd/"))
		return -1;

	long number = strtol(digits, &end, 10);

	return *end || number >= INT_MAX ? -1 : (int)number;
}

/* A FIFO with a name is a file of the host, whose mode and times the command could change. */
static bool is_anonymous_pipe(int fd)
{
	struct statfs system;

	return fstatfs(fd, &system) == 0 && system.f_type == PIPEFS_MAGIC &&
	       !(fcntl(fd, F_GETFL) & O_PATH);
}

static bool has(const struct pipes *pipes, int fd)
{
	VEC_EACH (other, &pipes->fds)
		if (*other == fd)
			return true;
	return false;
}

static char *describe_refusal(const char *path, int fd)
{
	struct stat status;
	bool writes = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY;

	if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode))
		return xasprintf(
			"%s is a directory, so the command does not get it; mount it with --ro, and give its path",
			path);
	return xasprintf(
		"%s is not a shell's pipe, so the command does not get it; in its place, write %s&%d)",
		path, writes ? ">(cat >" : "<(cat <", fd);
}

void pipes_find(struct pipes *pipes, const struct strings *argv)
{
	VEC_EACH (argument, argv) {
		const char *path = strchr(*argument, '/');
		int fd = path && is_option(*argument, path) ? number_of(path) : -1;

		if (fd <= STDERR_FILENO || fcntl(fd, F_GETFD) < 0 || has(pipes, fd))
			continue;
		if (is_anonymous_pipe(fd))
			VEC_PUSH(&pipes->fds, fd);
		else
			strings_take(&pipes->warnings, describe_refusal(path, fd));
	}
}

int pipes_pass(struct pipes *pipes, const struct init_client *init, struct error *error)
{
	VEC_EACH (fd, &pipes->fds) {
		if (init_client_pass(init, *fd) < 0)
			return error_errno(error, ERROR_IO, "can't pass on /dev/fd/%d", *fd);
		fd_cleanup(fd);
	}
	return 0;
}

void pipes_cleanup(struct pipes *pipes)
{
	VEC_EACH (fd, &pipes->fds)
		fd_cleanup(fd);
	free(pipes->fds.items);
	strings_cleanup(&pipes->warnings);
}

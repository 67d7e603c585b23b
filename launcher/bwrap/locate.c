#include "launcher/bwrap/locate.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "launcher/mount/resolve.h"

enum {
	LONGEST_HELP = 1 << 20
};

bool locate_is_system(const char *path)
{
	struct stat status;

	return path_within(path, "/usr") && lstat(path, &status) == 0 && status.st_uid == 0;
}

/* An earlier run may have written in the workspace, whatever this one may do there. */
static bool may_be_planted(const struct sources *sources, const char *path)
{
	const struct source *workspace = sources ? sources->workspace : NULL;

	/* With "-w /" everything is in reach, but only what the user owns can be written. */
	if (!sources || (locate_is_system(path) && getuid() != 0))
		return false;
	return sources_writer(sources, path) || (workspace && path_within(path, workspace->path));
}

static char *trusted_program(const struct sources *sources, const char *directory,
			     char **passed_over)
{
	AUTO(string) char *path = path_join(directory, "bwrap");
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (path[0] != '/' || access(path, X_OK) < 0 || resolve_path(path, &resolved) < 0 ||
	    !S_ISREG(resolved.status.st_mode))
		return NULL;

	bool planted = may_be_planted(sources, resolved.path);

	VEC_EACH (link, &resolved.links)
		planted |= may_be_planted(sources, *link);
	if (planted && !*passed_over)
		*passed_over = STEAL(path);
	return planted ? NULL : STEAL(resolved.path);
}

char *locate_bwrap(const struct sources *sources, struct error *error)
{
	const char *search = getenv("PATH");
	AUTO(strings) struct strings directories = { 0 };
	AUTO(string) char *passed_over = NULL;

	strings_split(&directories, search ? search : "/usr/local/bin:/usr/bin:/bin", ":");
	VEC_EACH (directory, &directories) {
		char *program = trusted_program(sources, *directory, &passed_over);

		if (program)
			return program;
	}
	if (passed_over)
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "%s lies where the sandbox may write",
			  passed_over);
	else
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "bwrap is not on PATH");
	error_hint(error, passed_over ? "install bubblewrap elsewhere, or mount less"
				      : "install the package \"bubblewrap\"");
	return NULL;
}

bool locate_has_option(const char *program, const char *option)
{
	AUTO(fd) int output = fd_from_bytes("", 0);
	AUTO(buffer) struct buffer help = { 0 };
	struct process process = { .program = program,
				   .argv = (char *const[]){ "bwrap", "--help", NULL },
				   .streams = { -1, output, -1 } };
	pid_t pid = output < 0 ? -1 : process_spawn(&process);

	return pid > 0 && process_wait(pid) == 0 && lseek(output, 0, SEEK_SET) == 0 &&
	       fd_read_all(output, LONGEST_HELP, &help) == 0 && strstr(help.data, option);
}

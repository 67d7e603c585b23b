/*
 * Stands in for pinwrap, so that the tests of `run` try `exec`: "run OPTIONS COMMAND" starts a
 * sandbox that lasts as long as this process, which then becomes "exec" in it.
 */
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MAX_OPTIONS = 64
};

static bool is_for_exec(const char *flag)
{
	return strcmp(flag, "--timeout") == 0 || strcmp(flag, "--memory") == 0 ||
	       strcmp(flag, "--report") == 0 || strcmp(flag, "-e") == 0;
}

/* Returns its wait status. Not by posix_spawn(), which leaves two of glibc's signals ignored. */
static int start(char *const *argv)
{
	int status;
	pid_t pid = fork();

	if (pid == 0 && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0)
		execv(argv[0], argv);
	if (pid <= 0 || waitpid(pid, &status, 0) < 0)
		err(2, "can't run %s", argv[0]);
	return status;
}

int main(int argc, char **argv)
{
	char *pinwrap = getenv("PINWRAP_REAL"), name[32], parent[32];
	char *for_start[MAX_OPTIONS + 6] = { pinwrap, "start", name, "--parent", parent };
	char **for_exec = calloc((size_t)argc + 4, sizeof(char *));
	size_t starts = 5, execs = 0;
	int next = 2;

	if (!pinwrap || !for_exec || argc < 2 || strcmp(argv[1], "run") != 0)
		errx(2, "usage: PINWRAP_REAL=FILE via-exec run [FLAG VALUE]... COMMAND...");
	snprintf(name, sizeof(name), "via-%d", getpid());
	snprintf(parent, sizeof(parent), "%d", getpid());
	for_exec[execs++] = pinwrap;
	for_exec[execs++] = "exec";
	for_exec[execs++] = name;
	while (next + 1 < argc && next < MAX_OPTIONS && argv[next][0] == '-' &&
	       strcmp(argv[next], "--") != 0) {
		const char *flag = argv[next];

		for (int words = strcmp(flag, "--trace") == 0 ? 1 : 2; words > 0; words--)
			if (is_for_exec(flag))
				for_exec[execs++] = argv[next++];
			else
				for_start[starts++] = argv[next++];
	}
	memcpy(for_exec + execs, argv + next, (size_t)(argc - next) * sizeof(char *));
	if (start(for_start) != 0)
		exit(125);
	execv(pinwrap, for_exec);
	err(2, "can't run %s", pinwrap);
}

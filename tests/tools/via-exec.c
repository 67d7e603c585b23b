/*
 * Stands in for pinwrap, so that the tests of `run` try `exec`: "run OPTIONS COMMAND" starts a
 * sandbox that lasts as long as this process, which then becomes "exec" in it.
 */
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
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

/* Returns its exit status. */
static int start(char *const *argv)
{
	posix_spawn_file_actions_t actions;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (posix_spawn(&pid, argv[0], &actions, NULL, argv, environ) != 0 ||
	    waitpid(pid, &status, 0) < 0)
		errx(2, "can't run %s", argv[0]);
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
	for (; next + 1 < argc && next < MAX_OPTIONS && argv[next][0] == '-' &&
	       strcmp(argv[next], "--") != 0;
	     next += 2)
		for (int i = 0; i < 2; i++)
			if (is_for_exec(argv[next]))
				for_exec[execs++] = argv[next + i];
			else
				for_start[starts++] = argv[next + i];
	memcpy(for_exec + execs, argv + next, (size_t)(argc - next) * sizeof(char *));
	if (start(for_start) != 0)
		exit(125);
	execv(pinwrap, for_exec);
	err(2, "can't run %s", pinwrap);
}

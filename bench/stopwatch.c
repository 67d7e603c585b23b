/* stopwatch FILE COMMAND...: appends the command's wall time in milliseconds to FILE. */
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
	pid_t pid;
	int status;

	if (argc < 3)
		errx(2, "usage: stopwatch FILE COMMAND...");

	double start = now();
	errno = posix_spawnp(&pid, argv[2], NULL, NULL, argv + 2, environ);
	if (errno || waitpid(pid, &status, 0) < 0)
		err(1, "%s", argv[2]);
	double elapsed = now() - start;
	if (status != 0)
		errx(1, "%s failed", argv[2]);

	FILE *times = fopen(argv[1], "ae");
	if (!times || fprintf(times, "%.4f\n", elapsed) < 0 || fclose(times) != 0)
		err(1, "%s", argv[1]);
	return 0;
}

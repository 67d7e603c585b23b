/*
 * scramble SEED COUNT: does COUNT random file operations in the current directory. What they are
 * depends on the seed and on the tree's content alone, so equal trees stay equal.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PICK(array) ((array)[roll(seed, sizeof(array) / sizeof((array)[0]))])

enum {
	LONGEST_PATH = 1024
};

static unsigned roll(unsigned *seed, unsigned sides)
{
	*seed = *seed * 1664525U + 1013904223U;
	return (*seed >> 16) % sides;
}

static mode_t type_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

/* Few names, so that operations meet. No path leads through a link. */
static void pick_path(unsigned *seed, char *path)
{
	static const char *const names[] = { "a", "b", "a.c", "two words", "-\"q\"\t\n\\\xff" };
	size_t length = (size_t)snprintf(path, LONGEST_PATH, "./%s", PICK(names));

	while (length < LONGEST_PATH / 2 && type_of(path) == S_IFDIR && roll(seed, 4) > 0)
		length +=
			(size_t)snprintf(path + length, LONGEST_PATH - length, "/%s", PICK(names));
}

/* For what takes more than a system call. Like those, it may fail. */
static void call(char *const *argv)
{
	pid_t pid = fork();

	if (pid == 0) {
		execvp(argv[0], argv);
		_exit(EXIT_FAILURE);
	}
	waitpid(pid, NULL, 0);
}

static int write_file(unsigned *seed, const char *path, int flags)
{
	static const char *const endings[] = { "\n", "\n", "\n", "\r\n", " \n", "" };
	int file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | flags, 0666);

	if (file < 0)
		return -1;
	for (unsigned lines = roll(seed, 6); lines > 0; lines--) {
		unsigned number = roll(seed, 20);

		dprintf(file, "line%c%u%s", number == 0 ? '\0' : ' ', number, PICK(endings));
	}
	return close(file);
}

static int change_mode(unsigned *seed, const char *path)
{
	static const mode_t files[] = { 0644, 0755, 0600, 0664, 0700 };
	static const mode_t directories[] = { 0755, 0700, 0775, 01777 };

	if (type_of(path) == S_IFREG)
		return chmod(path, PICK(files));
	return type_of(path) == S_IFDIR ? chmod(path, PICK(directories)) : 0;
}

/* An overlay answers EXDEV for a directory of its lower layer, and mv then copies. */
static int move(char *from, char *to)
{
	size_t length = strlen(from);

	if (type_of(from) != S_IFDIR)
		return rename(from, to);
	if (!type_of(to) && !(strncmp(from, to, length) == 0 && to[length] == '/'))
		call((char *[]){ "mv", "-T", from, to, NULL });
	return 0;
}

static int operate(unsigned *seed)
{
	static const char *const targets[] = { "a", "b/a", "nowhere", "two words" };
	char path[LONGEST_PATH];
	char other[LONGEST_PATH];

	pick_path(seed, path);
	pick_path(seed, other);

	bool clears_first = roll(seed, 6) == 0;

	if (clears_first)
		call((char *[]){ "rm", "-rf", path, NULL });
	switch (roll(seed, 14)) {
	case 0:
		return remove(path);
	case 1:
	case 2:
		return move(path, other);
	case 3:
		unlink(path);
		return symlink(PICK(targets), path);
	case 4:
		return change_mode(seed, path);
	case 5:
		return utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
	case 6:
	case 7:
	case 8:
	case 9:
		return mkdir(path, 0777);
	default:
		return write_file(seed, path, roll(seed, 2) ? O_APPEND : O_TRUNC);
	}
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fputs("usage: scramble SEED COUNT\n", stderr);
		return EXIT_FAILURE;
	}

	unsigned seed = (unsigned)strtoul(argv[1], NULL, 10);

	for (unsigned long left = strtoul(argv[2], NULL, 10); left > 0; left--)
		operate(&seed);
	return EXIT_SUCCESS;
}

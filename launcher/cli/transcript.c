#include "launcher/cli/transcript.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/user.h"
#include "launcher/cli/print.h"

enum {
	LARGEST = 64 << 20,
	WEEK = 7 * 24 * 60 * 60,
};

static const char directory_name[] = "ended";

int transcript_begin(void)
{
	AUTO(fd) int old = fd_duplicate(STDERR_FILENO);
	AUTO(fd) int file = fd_from_bytes("", 0);

	return old < 0 || dup2(file, STDERR_FILENO) < 0 ? -1 : fd_steal(&old);
}

static void read_lines(int fd, struct strings *lines)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (lseek(fd, 0, SEEK_SET) == 0 && fd_read_all(fd, LARGEST, &text) == 0 && text.data)
		strings_split(lines, text.data, "\n");
}

void transcript_end(int old, struct strings *lines)
{
	if (old < 0)
		return;
	read_lines(STDERR_FILENO, lines);
	dup2(old, STDERR_FILENO);
	close(old);
}

static void sweep(int directory)
{
	AUTO(strings) struct strings names = { 0 };
	struct stat status;

	fd_list(directory, &names);
	VEC_EACH (name, &names)
		if (fstatat(directory, *name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    time(NULL) - status.st_mtime > WEEK)
			unlinkat(directory, *name, 0);
}

void transcript_save(const char *name, const struct strings *lines)
{
	AUTO(error) struct error unheard = { 0 };
	AUTO(fd) int directory = user_state_open(directory_name, &unheard);
	AUTO(string) char *text = strings_join(lines, "\n");

	if (directory < 0)
		return;
	sweep(directory);
	unlinkat(directory, name, 0);

	AUTO(fd) int file = fd_create(directory, name, O_WRONLY, 0600);

	if (file >= 0)
		fd_write_all(file, text, strlen(text));
}

void transcript_print_saved(const char *name, bool forget)
{
	/* `stop` asks also for a name that it has refused, and a path would lead to any file. */
	AUTO(fd) int directory = strchr(name, '/') ? -1 : user_state_find(directory_name);
	AUTO(fd) int file = directory < 0 ? -1 : fd_open_file(directory, name);
	AUTO(strings) struct strings lines = { 0 };

	if (file < 0)
		return;
	read_lines(file, &lines);
	print_notice("the last sandbox named %s has ended, with this to say:", name);
	VEC_EACH (line, &lines)
		print_aside("%s", *line);
	if (forget)
		unlinkat(directory, name, 0);
}

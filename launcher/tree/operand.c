#include "launcher/tree/operand.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/tree/fault.h"

void operand_cleanup(struct operand *operand)
{
	if (operand->name)
		fd_cleanup(&operand->place.parent);
	free(STEAL(operand->name));
	free(STEAL(operand->shown));
}

static int unavailable(const char *path, struct error *error)
{
	if (errno == ELOOP) {
		AUTO(string) char *real = realpath(path, NULL);

		error_set(error, ERROR_SOURCE_SYMLINK, "the path goes through a symlink: %s", path);
		error_hint(error, "name what it leads to%s%s", real ? ": " : "", real ? real : "");
	} else {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't open %s", path);
	}
	return error_path(error, path);
}

/* The shell has put $HOME for "~" as it stands, links and all. */
static char *with_real_home(const char *path)
{
	const char *home = getenv("HOME");
	AUTO(string) char *real = home && home[0] == '/' ? user_home() : NULL;

	if (!real || !text_starts_with(path, home))
		return xstrdup(path);

	const char *rest = path + strlen(home);

	return !rest[0] || rest[0] == '/' ? xasprintf("%s%s", real, rest) : xstrdup(path);
}

int operand_source(struct operand *operand, const char *path, struct error *error)
{
	AUTO(string) char *real = with_real_home(path);
	int fd = fd_open(AT_FDCWD, real, O_PATH);

	if (fd < 0)
		return unavailable(path, error);
	operand->name = xstrdup("");
	operand->shown = xstrdup(path);
	operand->place = (struct place){ fd, operand->name, operand->shown };
	return 0;
}

/* Not path_clean(): after a link, ".." is not the parent by its spelling. */
static int open_parent(struct operand *operand, const char *path)
{
	AUTO(string) char *text = xstrdup(path);

	for (size_t length = strlen(text); length > 1 && text[length - 1] == '/';)
		text[--length] = '\0';

	char *slash = strrchr(text, '/');
	const char *name = slash ? slash + 1 : text;
	bool is_nameless = !name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
	AUTO(string) char *real = is_nameless ? realpath(text, NULL) : NULL;

	if (is_nameless && !real)
		return -1;

	int lead = (int)(name - text);
	AUTO(string) char *parent = real ? path_parent(real) : xasprintf("%.*s.", lead, text);
	int fd = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	operand->name = xstrdup(real ? path_name(real) : name);
	operand->shown = xstrdup(real ? real : text);
	operand->place = (struct place){ fd, operand->name, operand->shown };
	return 0;
}

int operand_new(struct operand *operand, const char *path, struct error *error)
{
	if (open_parent(operand, path) == 0)
		return 0;
	fault_write(path, error);
	return errno == ENOENT ? error_hint(error, "make the directory above it first") : -1;
}

int operand_made(struct operand *operand, const char *path, struct error *error)
{
	if (open_parent(operand, path) < 0)
		return unavailable(path, error);

	AUTO(fd) int fd = fd_open(operand->place.parent, operand->name, O_PATH);

	return fd < 0 ? unavailable(path, error) : 0;
}

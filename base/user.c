#include "base/user.h"

#include <ctype.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

enum {
	LONGEST_NAME = 100
};

static char *canonical(const char *path)
{
	AUTO(string) char *clean = path_clean(path);
	AUTO(fd) int direct = fd_open(AT_FDCWD, clean, O_PATH);

	/* Each launch asks several times, and one call shows that there is no link to resolve. */
	if (direct >= 0 || errno == ENOENT)
		return STEAL(clean);

	AUTO(string) char *existing = xstrdup(clean);

	for (;;) {
		AUTO(string) char *real = realpath(existing, NULL);

		if (real)
			return path_join(real, path_below(clean, existing));
		if (strcmp(existing, "/") == 0)
			return STEAL(clean);

		char *parent = path_parent(existing);

		free(existing);
		existing = parent;
	}
}

/* With its links still in it. */
static const char *named_home(void)
{
	const char *home = getenv("HOME");

	if (!home || home[0] != '/') {
		const struct passwd *account = getpwuid(getuid());

		home = account ? account->pw_dir : NULL;
	}
	return home && home[0] == '/' ? home : NULL;
}

char *user_home(void)
{
	const char *home = named_home();

	return home ? canonical(home) : NULL;
}

static char *own_path(const char *variable, const char *home, const char *in_home)
{
	const char *base = getenv(variable);

	if (base && base[0] == '/')
		return path_join(base, "pinwrap");

	AUTO(string) char *above = home ? path_join(home, in_home) : NULL;

	return above ? path_join(above, "pinwrap") : NULL;
}

/* `*named`, if asked for, is the path with the links below the home still in it. */
static char *own_directory(const char *variable, const char *in_home, char **named)
{
	AUTO(string) char *home = user_home();
	AUTO(string) char *path = own_path(variable, home, in_home);

	if (path && named)
		*named = xstrdup(path);
	return path ? canonical(path) : NULL;
}

char *user_config_directory_named(char **named)
{
	return own_directory("XDG_CONFIG_HOME", ".config", named);
}

char *user_state_directory_named(char **named)
{
	return own_directory("XDG_STATE_HOME", ".local/state", named);
}

char *user_config_directory(void)
{
	return user_config_directory_named(NULL);
}

char *user_state_directory(void)
{
	return user_state_directory_named(NULL);
}

static bool is_own(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_uid == geteuid();
}

int user_state_open(const char *name, struct error *error)
{
	static const char hint[] = "set XDG_STATE_HOME to a directory of your own";
	AUTO(string) char *path = user_state_directory();

	if (!path) {
		error_set(error, ERROR_IO, "there is no home directory to keep state in");
		return error_hint(error, hint);
	}

	AUTO(fd) int state = fd_make_directories(AT_FDCWD, path, 0700);

	if (state >= 0 && !is_own(state)) {
		error_set(error, ERROR_IO, "the state directory is another user's: %s", path);
	} else {
		bool ready = state >= 0 && fchmod(state, 0700) == 0;
		int fd = ready ? fd_make_directories(state, name, 0700) : -1;

		if (fd >= 0)
			return fd;
		error_errno(error, ERROR_IO, "can't make %s/%s", path, name);
	}
	error_path(error, path);
	return error_hint(error, hint);
}

int user_state_find(const char *name)
{
	AUTO(string) char *path = own_path("XDG_STATE_HOME", named_home(), ".local/state");
	AUTO(fd) int state = path ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

	return state >= 0 && is_own(state) ? fd_open(state, name, O_RDONLY | O_DIRECTORY) : -1;
}

int user_check_name(const char *name, const char *what, enum error_code code, struct error *error)
{
	size_t length = 0;

	while (name[length] &&
	       (isalnum((unsigned char)name[length]) || strchr("._-", name[length])))
		length++;
	if (isalnum((unsigned char)name[0]) && name[length] == '\0' && length <= LONGEST_NAME)
		return 0;
	error_set(error, code, "\"%s\" can't be the name of a %s", name, what);
	return error_hint(error,
			  "use up to %d letters, digits, '.', '_' and '-', a letter or digit first",
			  LONGEST_NAME);
}

#include "base/path.h"

#include <string.h>

#include "base/buffer.h"

static bool is_dotdot(const char *name, size_t length)
{
	return length == 2 && name[0] == '.' && name[1] == '.';
}

char *path_clean(const char *path)
{
	char *clean = xcalloc(strlen(path) + 2, 1);
	size_t root = path[0] == '/';
	size_t end = root;
	size_t floor = root; /* ".." can't remove what lies before this */

	clean[0] = '/';
	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		bool up = is_dotdot(path, length);

		if (up && end > floor) {
			while (end > floor && clean[--end] != '/')
				;
		} else if (!(up && root) && !(length == 1 && path[0] == '.')) {
			if (end > root)
				clean[end++] = '/';
			memcpy(clean + end, path, length);
			end += length;
			floor = up ? end : floor;
		}
	}
	if (end == 0)
		clean[end++] = '.';
	clean[end] = '\0';
	return clean;
}

char *path_join(const char *directory, const char *name)
{
	if (name[0] == '/' || directory[0] == '\0')
		return path_clean(name);

	AUTO(string) char *joined = xasprintf("%s/%s", directory, name);

	return path_clean(joined);
}

char *path_parent(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_has_dotdot(const char *path)
{
	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		if (is_dotdot(path, length))
			return true;
	}
	return false;
}

const char *path_below(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	if (strcmp(directory, ".") == 0)
		return path[0] == '/' || is_dotdot(path, strcspn(path, "/")) ? NULL : path;
	if (strncmp(path, directory, length) != 0)
		return NULL;
	if (path[length] == '\0')
		return ".";
	if (strcmp(directory, "/") == 0)
		return path + 1;
	return path[length] == '/' ? path + length + 1 : NULL;
}

bool path_within(const char *path, const char *directory)
{
	return path_below(path, directory) != NULL;
}

static int rank(char byte)
{
	if (byte == '\0')
		return 0;
	return byte == '/' ? 1 : (unsigned char)byte + 1;
}

int path_compare(const char *one, const char *other)
{
	while (*one && *one == *other) {
		one++;
		other++;
	}
	return rank(*one) - rank(*other);
}

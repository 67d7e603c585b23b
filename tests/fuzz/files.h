/* For targets whose input is a file's content. The files are made in the current directory. */
#pragma once

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

static inline void write_file(const char *path, const void *bytes, size_t size)
{
	AUTO(string) char *parent = path_parent(path);
	AUTO(fd) int directory = fd_make_directories(AT_FDCWD, parent, 0700);
	AUTO(fd) int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (directory < 0 || fd_write_all(file, bytes, size) < 0)
		abort();
}

static inline void write_text(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

/* If the input's first line is `name`, gives the rest of it. */
static inline bool is_input_for(const char *name, const uint8_t *data, size_t size,
				struct buffer *content)
{
	size_t length = strlen(name);

	if (size <= length || memcmp(data, name, length) != 0 || data[length] != '\n')
		return false;
	buffer_append(content, data + length + 1, size - length - 1);
	return true;
}

/* Makes `name` the current directory, with the home and the state directory in it. */
static inline void enter_directory(const char *name)
{
	AUTO(fd) int directory = fd_make_directories(AT_FDCWD, name, 0700);
	AUTO(string) char *path = fd_path(directory);
	AUTO(string) char *home = path_join(path, "home");
	AUTO(string) char *state = path_join(path, "state");

	if (fchdir(directory) < 0 || clearenv() < 0 || setenv("HOME", home, 1) < 0 ||
	    setenv("XDG_STATE_HOME", state, 1) < 0 || setenv("PATH", "/usr/bin:/bin", 1) < 0)
		abort();
}

#include "launcher/limits/counter.h"

#include <string.h>

#include "base/fd.h"
#include "base/text.h"

enum {
	MAX_TEXT = 1 << 20
};

char *counter_text(int directory, const char *name)
{
	AUTO(fd) int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	AUTO(buffer) struct buffer text = { 0 };

	return fd < 0 || fd_read_all(fd, MAX_TEXT, &text) < 0 ? NULL : buffer_take(&text);
}

uint64_t counter_find(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (text_starts_with(line, key))
			return strtoull(line + strlen(key), NULL, 10);
	}
	return 0;
}

uint64_t counter_read(int directory, const char *name, const char *key)
{
	AUTO(string) char *text = counter_text(directory, name);

	return counter_find(text, key);
}

int counter_write(int directory, const char *name, const char *text)
{
	AUTO(fd) int fd = openat(directory, name, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

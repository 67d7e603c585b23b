/* Growable bytes and growable lists of strings. Both are empty when zeroed. */
#pragma once

#include <stdbool.h>

#include "base/memory.h"

/* `data` is NULL until the first append, and NUL-terminated from then on. */
struct buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF(2);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Empties the buffer into a string, never NULL, that the caller frees. */
char *buffer_take(struct buffer *buffer);
void buffer_cleanup(struct buffer *buffer);

/* Owns its strings. After the first add, `items` ends in NULL and serves as an argv. */
struct strings {
	char **items;
	size_t count;
	size_t capacity;
};

void strings_add(struct strings *list, const char *text);
/* As strings_add(), but the list takes over `text`. */
void strings_take(struct strings *list, char *text);
bool strings_contain(const struct strings *list, const char *text);
/* Adds the non-empty pieces of `text` between any of the `separators`. */
void strings_split(struct strings *list, const char *text, const char *separators);
/* The caller frees the result. */
char *strings_join(const struct strings *list, const char *separator);
/* By byte. */
void strings_sort(struct strings *list);
void strings_cleanup(struct strings *list);

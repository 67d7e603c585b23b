#include "base/buffer.h"

#include <string.h>

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
	size_t needed = buffer->length + length + 1;

	if (needed > buffer->capacity) {
		buffer->capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
		buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
	}
	if (length > 0)
		memcpy(buffer->data + buffer->length, bytes, length);
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);
	buffer_append(buffer, text, strlen(text));
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	if (length >= buffer->length)
		return;
	buffer->length = length;
	buffer->data[length] = '\0';
}

char *buffer_take(struct buffer *buffer)
{
	char *text = buffer->data ? buffer->data : xstrdup("");

	*buffer = (struct buffer){ 0 };
	return text;
}

void buffer_cleanup(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void strings_take(struct strings *list, char *text)
{
	VEC_PUSH(list, text);
	VEC_PUSH(list, NULL);
	list->count--;
}

void strings_add(struct strings *list, const char *text)
{
	strings_take(list, xstrdup(text));
}

bool strings_contain(const struct strings *list, const char *text)
{
	VEC_EACH (item, list)
		if (strcmp(*item, text) == 0)
			return true;
	return false;
}

void strings_split(struct strings *list, const char *text, const char *separators)
{
	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);

		strings_take(list, xstrndup(text, length));
		text += length;
	}
}

char *strings_join(const struct strings *list, const char *separator)
{
	struct buffer joined = { 0 };

	for (size_t i = 0; i < list->count; i++)
		buffer_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
	return buffer_take(&joined);
}

static int compare_strings(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void strings_sort(struct strings *list)
{
	if (list->count > 1)
		qsort(list->items, list->count, sizeof(*list->items), compare_strings);
}

void strings_cleanup(struct strings *list)
{
	VEC_EACH (item, list)
		free(*item);
	free(list->items);
	*list = (struct strings){ 0 };
}

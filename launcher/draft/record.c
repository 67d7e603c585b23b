#include "launcher/draft/record.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

void record_add(struct buffer *content, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);
	buffer_append(content, text, strlen(text) + 1);
}

const char *record_next(const struct buffer *content, const char *record)
{
	size_t at = record ? (size_t)(record - content->data) + strlen(record) + 1 : 0;

	if (at >= content->length)
		return NULL;
	/* One that is cut short reads as empty, which no parser takes. */
	return memchr(content->data + at, 0, content->length - at)
		       ? content->data + at
		       : content->data + content->length;
}

bool record_take_number(const char **text, int base, unsigned long long *number)
{
	char *end;

	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, &end, base);
	if (errno != 0 || *end != ' ')
		return false;
	*text = end + 1;
	return true;
}

bool record_take_word(const char **text, const char *word)
{
	if (!text_starts_with(*text, word) || (*text)[strlen(word)] != ' ')
		return false;
	*text += strlen(word) + 1;
	return true;
}

bool record_take_flag(const char **text, bool *flag)
{
	*flag = record_take_word(text, "1");
	return *flag || record_take_word(text, "0");
}

bool record_take_mode(const char **text, mode_t *mode)
{
	unsigned long long number;

	if (!record_take_number(text, 8, &number) || number > ALLPERMS)
		return false;
	*mode = (mode_t)number;
	return true;
}

bool record_is_path(const char *path)
{
	AUTO(string) char *clean = path_clean(path);

	return strcmp(clean, path) == 0 && path[0] != '/' && strcmp(path, ".") != 0 &&
	       !path_has_dotdot(path) && strlen(path) <= DRAFT_MAX_PATH;
}

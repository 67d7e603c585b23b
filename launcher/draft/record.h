/*
 * A draft's files are lists of records. Each ends in a NUL and has fields with a space after each,
 * then a path, so that no byte of a name needs escaping.
 */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

enum {
	/* Leaves room within PATH_MAX for a temporary name in place of any component. */
	DRAFT_MAX_PATH = 4000,
};

void record_add(struct buffer *content, const char *format, ...) PRINTF(2);
/* The first record for NULL, and NULL after the last. */
const char *record_next(const struct buffer *content, const char *record);
/* Each reads one field and the space after it, and moves `*text` past them. */
bool record_take_word(const char **text, const char *word);
bool record_take_number(const char **text, int base, unsigned long long *number);
bool record_take_flag(const char **text, bool *flag);
bool record_take_mode(const char **text, mode_t *mode);
/* Whether `path` is clean, relative, below the top, and short enough. */
bool record_is_path(const char *path);

/* The small text files of /proc and of cgroups. */
#pragma once

#include <stdint.h>

/* The text of `name` in `directory`, which the caller frees; NULL if it can't be read. */
char *counter_text(int directory, const char *name);
/* The number after `key` at the start of a line ("" is the first line); 0 if there is none. */
uint64_t counter_find(const char *text, const char *key);
/* Both in one. */
uint64_t counter_read(int directory, const char *name, const char *key);
int counter_write(int directory, const char *name, const char *text);

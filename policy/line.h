/* The white space and comments of one line of a policy. */
#pragma once

#include <stddef.h>

/* How many bytes of white space `text` starts with. No-break and zero-width spaces count. */
size_t line_space(const char *text);
/* Cuts the white space off the end, in place, and returns where the rest starts. */
char *line_trim(char *text);
/* Where the line's comment starts, or else its end. */
const char *line_find_comment(const char *line);

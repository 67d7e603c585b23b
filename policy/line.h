/* The white space and comments of one line of a policy. */
#pragma once

#include <stddef.h>

/* How many bytes of white space `text` starts with. No-break and zero-width spaces count. */
size_t line_space(const char *text);
/* Cuts the white space off the end, in place, and returns where the rest starts. */
char *line_trim(char *text);
/* Ends the line, in place, where its comment starts. */
void line_cut_comment(char *line);

/* What an owner prints for a reader who is not at its standard error, or not there yet. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Puts a file in memory in the place of standard error. Returns the old one, or -1. */
int transcript_begin(void);
/* Adds the lines printed since, and puts back `old`, which it closes. */
void transcript_end(int old, struct strings *lines);

/* Keeps the last lines of a sandbox that ended with nobody there. Drops those over a week old. */
void transcript_save(const char *name, const struct strings *lines);
/* Prints them, if there are any, and then forgets them if asked to. */
void transcript_print_saved(const char *name, bool forget);

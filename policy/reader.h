/* The text of one policy file, as statements. */
#pragma once

#include "policy/statement.h"

enum {
	READER_MAX_FILE = 1 << 20,
	READER_MAX_LINE = 8 << 10,
};

/*
 * `text` has a NUL after its `length` bytes. Each faulty line adds a fault and is left out.
 * `file` becomes the origin of the statements, and must outlive them.
 */
void reader_parse(const char *text, size_t length, const char *file, struct statements *statements,
		  struct error *error);

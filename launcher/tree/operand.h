/* Paths from a command line, opened as places. */
#pragma once

#include "launcher/tree/listing.h"

/* Not open when zeroed. */
struct operand {
	struct place place;
	char *name;
	char *shown;
};

/* Something to read. As in a mount's source, no component may be a link, but for the home's. */
int operand_source(struct operand *operand, const char *path, struct error *error);
/* A name to make, in a directory that exists. */
int operand_new(struct operand *operand, const char *path, struct error *error);
/* What was made under such a name; it must be there, and not be a link. */
int operand_made(struct operand *operand, const char *path, struct error *error);
void operand_cleanup(struct operand *operand);

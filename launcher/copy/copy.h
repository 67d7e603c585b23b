/* What the two directions of a copy between the host and a running sandbox share. */
#pragma once

#include "launcher/copy/inside.h"
#include "launcher/tree/observer.h"
#include "launcher/tree/omission.h"

struct copy_request {
	struct inside inside;
	const char *source; /* both without the sandbox's name */
	const char *destination;
	uint64_t max_size; /* on the way out */
	struct observer *observer;
	/* Takes on the rights of the sandbox's commands, or goes back to the caller's. */
	int (*confine)(bool confined, struct error *error);
};

/* Empty when zeroed. */
struct copy_result {
	char *path; /* of the copy */
	uint64_t files;
	uint64_t bytes;
	struct omissions omissions; /* with paths from the top of the source */
};

/*
 * The copy's path, as for cp: below the destination if that is a directory, unless the source ends
 * in ".". It has no final slash. The caller frees it.
 */
char *copy_choose_path(const struct copy_request *request, bool destination_is_directory);
/* Refuses a source that is neither a file nor a directory. */
int copy_check_source(const char *shown, mode_t mode, struct error *error);
void copy_result_cleanup(struct copy_result *result);

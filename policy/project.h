/*
 * A project's policy, as the bytes of its files. Its layers are parsed from those and never from
 * the disk, so that what was shown and hashed is what applies.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define PROJECT_FILE_NAME "pinwrap.ini"

struct project_file {
	char *path; /* as the policy names it: absolute, links not resolved */
	char *real; /* canonical; the file's relative paths start in its directory */
	struct buffer text;
	bool is_used; /* the policy has asked for it */
};

enum project_use {
	PROJECT_APPLIES,
	PROJECT_OTHER_BASE,
	PROJECT_OTHER_WORKSPACE,
};

struct project {
	char *path; /* of the first file. Its directory is canonical, and is the workspace. */
	VEC(struct project_file) files;
	/*
	 * Called if the project applies, to add the trusted files; no other is then read. If NULL,
	 * each file is read when the policy first names it.
	 */
	int (*read_trusted)(struct project *project, struct error *error);
	enum project_use use; /* set by loading the policy */
};

/*
 * Reads a regular file into `files`. The result is good until the next call. NULL, with errno:
 * EINVAL for another type, EFBIG for one too large to be a policy.
 */
struct project_file *project_read(struct project *project, const char *path);
/* What was read for `path`, or NULL. */
struct project_file *project_find(const struct project *project, const char *path);
/* Adds the fault `policy-untrusted`, which says that the file `path` `predicate`. */
int project_refuse(const struct project *project, const char *path, const char *predicate,
		   struct error *error);
void project_cleanup(struct project *project);

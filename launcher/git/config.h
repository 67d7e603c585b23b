/*
 * Reads git's configuration files. Running git instead would cost a quarter of a launch, and would
 * let it loose on a repository that a sandbox has written.
 */
#pragma once

#include "base/buffer.h"

enum {
	GIT_LARGEST_FILE = 16 << 20
};

struct git_setting {
	char *key; /* "section.Subsection.name", in lower case but for the subsection */
	char *value;
};

struct git_config {
	VEC(struct git_setting) settings; /* in the order of the text */
};

/* Adds the settings in `text`. Lines that git would reject are skipped. */
void git_config_parse(struct git_config *config, const char *text);
/* The same for a regular file, links followed. */
void git_config_read(struct git_config *config, const char *path);
/* The last value, or NULL. */
const char *git_config_get(const struct git_config *config, const char *key);
void git_config_cleanup(struct git_config *config);

/* Appends a line that sets `name`, in git's syntax. */
void git_config_print(struct buffer *text, const char *name, const char *value);
/* Appends the content of a small regular file, links followed. Nothing else is ever opened. */
int git_read_text(const char *path, struct buffer *text);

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
	size_t bytes;                     /* about how much memory parsing them took */
};

/*
 * Adds the settings in `text`; a name alone is "true". Lines that git would reject are skipped.
 * Returns false if it stopped because the keys, spelled out, are far larger than any file.
 */
bool git_config_parse(struct git_config *config, const char *text);
/* The same for a regular file, links followed. Either way of being too large is EFBIG. */
int git_config_read(struct git_config *config, const char *path);
void git_config_add(struct git_config *config, const char *key, const char *value);
/* The last value, or NULL. */
const char *git_config_get(const struct git_config *config, const char *key);
/* Whether `value`, which may be NULL, is one of git's words for true. */
bool git_config_is_true(const char *value);
/* The subsection of a key SECTION.*.NAME, or NULL for another key. A `name` of NULL stands for any.
 * The caller frees it. */
char *git_config_subsection(const char *key, const char *section, const char *name);
void git_config_cleanup(struct git_config *config);

/* Appends a heading and a line that set `key`, which the parser could have given. */
void git_config_print(struct buffer *text, const char *key, const char *value);
/* Appends the content of a small regular file, links followed. Nothing else is ever opened. */
int git_read_text(const char *path, struct buffer *text);

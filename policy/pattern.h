/*
 * Patterns as in .gitignore, with "./" to anchor a name. A pattern also matches the path that is
 * spelled exactly like it, and takes \xNN for a byte that is not printable ASCII. Paths are clean
 * and relative to the top of the tree.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct pattern {
	/* One for each component. A bare name starts with "**"; no "**" is last, or follows one. */
	struct strings parts;
	bool directory_only;
	bool has_wildcard;
	bool is_bare; /* its "**" was not written */
};

/* Where a path or a pattern may stand: whether `text` is to be the latter. */
bool pattern_is_meant(const char *text);
/* A leading "/" anchors too. Refuses "..", "!" and a pattern that names nothing. */
int pattern_compile(const char *text, struct pattern *pattern, struct error *error);
void pattern_cleanup(struct pattern *pattern);

/*
 * The pattern that matches just the clean `path`, which is absolute or relative to the top. It is
 * printable, and fit for a flag's value: text_quote() it for a shell, or expand_quote() it for a
 * file. The caller frees what this and the next two return.
 */
char *pattern_literal(const char *path);
/* The pattern `text`, with all that could pass for a list or another syntax escaped. */
char *pattern_disarm(const char *text);
/* The path that a pattern without a wildcard names; for a bare name, at the top. */
char *pattern_path(const struct pattern *pattern);

/* Whether the pattern names `path` itself, at any depth. */
bool pattern_matches(const struct pattern *pattern, const char *path, bool is_directory);
/* Whether it could name something in the directory `path`. */
bool pattern_may_match_below(const struct pattern *pattern, const char *path);
/* Whether one component of a pattern matches one name. */
bool pattern_part_matches(const char *part, const char *name);

/* Inline, as a scan asks it of every pattern for every name. */
static inline bool pattern_part_is_any_depth(const char *part)
{
	return part[0] == '*' && part[1] == '*' && part[2] == '\0';
}

/* Whether the component can match any name but its own spelling. */
bool pattern_part_is_wild(const char *part);

/*
 * The record of the policies that the user trusts, at most one for a directory. It is one file in
 * the state directory, which no sandbox sees, and reading it takes no library.
 */
#pragma once

#include "launcher/tree/hash.h"
#include "policy/project.h"

struct trust_file {
	char *path; /* as in struct project_file */
	char *real;
	struct hash_hex digest;
};

struct trust_entry {
	char *directory;
	VEC(struct trust_file) files; /* the policy, then its includes; never empty */
};

struct trust {
	VEC(struct trust_entry) entries;
};

/* Without a state directory of the user's own, nothing is trusted. A damaged record is refused. */
int trust_load(struct trust *trust, struct error *error);
/* The entry of the deepest directory that is or holds `path`, or NULL. */
const struct trust_entry *trust_find(const struct trust *trust, const char *path);
/* The path of the entry's policy. */
const char *trust_policy(const struct trust_entry *entry);
void trust_cleanup(struct trust *trust);

struct hash_hex trust_digest(const struct project_file *file);
/* Records the files that were read, in place of any other policy of that directory. */
int trust_grant(const struct project *project, struct error *error);
int trust_revoke(const char *directory, struct error *error);

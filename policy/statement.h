/* A line of a policy, or a flag, once its key is known and before its value is looked at. */
#pragma once

#include "policy/keys.h"

/* What stands between the brackets. */
struct heading {
	const struct section *section;
	char *name; /* of a named section, else NULL */
};

struct statement {
	struct heading heading;
	const struct key *key;
	unsigned flags;
	char *value;  /* as written, quotes included */
	char *target; /* of --ro SOURCE:TARGET, else NULL */
	struct origin origin;
};

struct statements {
	struct statement *items;
	size_t count;
	size_t capacity;
};

/* One file, one profile, or all the flags. */
struct layer {
	struct statements statements;
	char *directory;      /* where its relative paths start */
	const char *built_in; /* the profile's text, if it is one */
	bool literal;         /* for flags: the shell has handled quotes and variables */
};

/* `name` is what follows the section's word, or "". A failure leaves `heading` zeroed. */
int heading_parse(const char *section, const char *name, struct heading *heading,
		  struct error *error);
void heading_cleanup(struct heading *heading);

/* Copies the strings, but for the origin's. Gives the new statement, or NULL with a fault. */
struct statement *statements_add(struct statements *statements, const struct heading *heading,
				 const char *key, const char *value, struct origin origin,
				 struct error *error);
/* Whether a pass over a file has added so many faults that it should stop; then adds a last. */
bool statements_give_up(struct error *error, size_t earlier_faults, struct origin next);
void statements_cleanup(struct statements *statements);

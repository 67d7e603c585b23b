/* The grammar: one table of sections and keys, for reading, --set, explain and "did you mean". */
#pragma once

#include "policy/policy.h"

enum key_type {
	/* Read while the layers are gathered. */
	KEY_BASE,
	KEY_INCLUDE,
	/* Single values. The field is a string... */
	KEY_PATH,
	KEY_TARGET,
	KEY_DIGEST,
	KEY_CPUS,
	KEY_WORD,
	KEY_HOME_NAME,
	/* ...a bool, an enum, or a uint64_t. */
	KEY_BOOLEAN,
	KEY_CHOICE,
	KEY_SIZE,
	KEY_TIME,
	KEY_COUNT,
	/* Lists. The field is a struct rules... */
	KEY_HOST_PATTERNS,
	KEY_HOST_PATHS,
	KEY_WORKSPACE_PATTERNS,
	KEY_WORKSPACE_PATHS,
	KEY_REPLACEMENTS,
	KEY_DIRECTORIES,
	KEY_VARIABLES,
	KEY_ASSIGNMENTS,
	KEY_SYSCALLS,
	KEY_REQUESTS,
	KEY_COMMAND,
	/* ...a struct port_rules, or the policy's only list of the kind. */
	KEY_PORTS,
	KEY_HOSTS,
	KEY_MOUNTS,
	KEY_CREDENTIAL_HOSTS,
};

/* What may follow a key after commas. */
enum key_flag {
	KEY_OPTIONAL = 1 << 0,
	KEY_FOLLOW = 1 << 1,
	KEY_CREATE = 1 << 2,
	KEY_GLOB = 1 << 3,
	KEY_PRIVATE = 1 << 4,
};

enum policy_base {
	BASE_DEFAULT,
	BASE_SYSTEM,
	BASE_NONE
};

struct key {
	const char *name;
	enum key_type type;
	enum mount_mode mode; /* of KEY_MOUNTS */
	/* Offsets in struct policy; in a named section, in its mount_rule or credential_rule. */
	size_t field;
	size_t from;                /* of a single value's provenance */
	const char *const *choices; /* indexed by the field's enum; ends in NULL */
	unsigned flags;             /* those that it takes */
	bool may_be_zero;
	bool names_results; /* of KEY_WORKSPACE_PATHS: patterns too, and absolute paths elsewhere */
};

struct section {
	const char *name;
	const struct key *keys; /* ends in a zeroed row */
	bool named;             /* written with a name, as is [mount NAME] */
};

/* Ends in a zeroed row. */
extern const struct section keys_sections[];
/* Indexed by the number of the flag's bit; ends in NULL. */
extern const char *const keys_flag_names[];

/* These ignore case, and give NULL or -1 with a fault that says what may have been meant. */
const struct section *keys_find_section(const char *name, struct error *error);
/* `text` is a key with its flags: "ro,optional". */
const struct key *keys_find(const struct section *section, const char *text, unsigned *flags,
			    struct error *error);
/* The index of `text` among the key's choices. */
int keys_find_choice(const struct key *key, const char *text, struct error *error);

static inline bool keys_is_list(const struct key *key)
{
	return key->type >= KEY_HOST_PATTERNS;
}

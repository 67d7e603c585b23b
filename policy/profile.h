/* Profiles: policies that have a name, either compiled in or NAME.ini among the user's. */
#pragma once

#include "base/buffer.h"

struct profile_entry {
	char *name;
	char *summary; /* its first comment line, or "" */
	char *path;    /* NULL if it is built in */
};

struct profile_entries {
	struct profile_entry *items;
	size_t count;
	size_t capacity;
};

/* Adds the built-in profiles, but for those that the user's replace, then the user's by name. */
void profile_list(struct profile_entries *entries);
void profile_entries_cleanup(struct profile_entries *entries);

/* The text, or NULL. */
const char *profile_built_in(const char *name);
/* Whether a user's profile of this name is refused. It replaces any other built-in one. */
bool profile_is_reserved(const char *name);
/* The file of the user's profile, or NULL if there is none. The caller frees it. */
char *profile_user_file(const char *name);

/* Adds the patterns that the profile "secrets" hides. */
void profile_secrets(struct strings *patterns);

/* Generated from profiles/. Ends in a zeroed row. */
struct profile_text {
	const char *name;
	const char *text;
};

extern const struct profile_text profile_texts[];

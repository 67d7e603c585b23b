/* The user's directories. Paths are canonical as far as they exist; the caller frees them. */
#pragma once

#include "base/error.h"

/* From $HOME, else from the user database. NULL if neither names an absolute path. */
char *user_home(void);
/* $XDG_CONFIG_HOME/pinwrap and $XDG_STATE_HOME/pinwrap. NULL without those and a home. */
char *user_config_directory(void);
char *user_state_directory(void);
/* The same. Unless the result is NULL, `*named` is set to the path with its links unresolved. */
char *user_config_directory_named(char **named);
char *user_state_directory_named(char **named);

/*
 * Opens `name` in the state directory for reading, making both, owner-only, if they are missing.
 * Refuses a state directory that is someone else's. Returns the descriptor.
 */
int user_state_open(const char *name, struct error *error);
/* The same, but makes nothing and reports nothing: -1 when there is no such directory. */
int user_state_find(const char *name);

/* Checks the name of a thing kept there, such as a draft. `what` is for the message. */
int user_check_name(const char *name, const char *what, enum error_code code, struct error *error);

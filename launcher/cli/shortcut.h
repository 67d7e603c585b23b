/*
 * "pinwrap [OPTIONS] PROFILE [ARGUMENTS]", which stands for a "run" of that profile's command. The
 * command is read from the profile alone, so no project and no option has a say in it.
 */
#pragma once

#include "launcher/cli/command.h"

/* Adds the words that the name starts: none if it is no such profile, or a command has the name. */
void shortcut_command(const char *name, struct strings *words);
/* Adds the names that start something. */
void shortcut_names(struct strings *names);
/* Refuses a name that is no command and starts nothing, and says what may have been meant. */
int shortcut_check(const char *name, struct error *error);
/* `words` follow "pinwrap". Adds those that would follow "pinwrap run". */
int shortcut_expand(char *const *words, struct strings *run_words, struct error *error);

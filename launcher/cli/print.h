/* All that pinwrap says. Each function escapes its whole line, so callers pass names raw. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/json.h"

/* To standard output, with a newline. */
void print_line(const char *format, ...) PRINTF(1);
/*
 * To standard output, which holds one value: only the first call prints. So a command that prints
 * its own before it fails adds the faults itself. Takes over `value`.
 */
void print_json(json_t *value);
void print_help(const struct command *command);
void print_shortcut_help(const char *name, const struct strings *words);
/* `shortcuts` are the profiles that have a command. */
void print_overview(const struct strings *shortcuts);

/* To standard error, after "pinwrap: ". */
void print_notice(const char *format, ...) PRINTF(1);
/* To standard error, with nothing before it. */
void print_aside(const char *format, ...) PRINTF(1);
void print_hint(const char *hint);
void print_error(const struct error *error);

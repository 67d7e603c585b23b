/* What a command is, and its parsed command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
	EXIT_NO = 1,
	EXIT_USAGE = 2,
};

/* A table of these ends in a zeroed row. */
struct flag {
	const char *name;  /* without the dashes */
	char letter;       /* or 0 */
	const char *value; /* its placeholder in the help; NULL if the flag takes none */
	const char *help;
};

struct given_flag {
	const struct flag *flag;
	const char *value;
};

/* Flag values point into argv. */
struct arguments {
	VEC(struct given_flag) flags; /* in the order given */
	struct strings operands;
	bool wants_json; /* --json stood among the options; known also after a usage error */
};

struct command {
	const char *name;
	const char *operands; /* for the usage line */
	const char *summary;
	const char *details; /* more help, or NULL */
	const struct flag *flags[5];
	size_t min_operands;
	size_t max_operands;
	/* The operand after `min_operands` ends the options, and any failure is EXIT_FAILED. */
	bool wraps_command;
	bool defers_libraries; /* as does one that wraps a command */
	/* Returns the exit status, or -1 with a fault for main to print. */
	int (*run)(const struct arguments *arguments, struct error *error);
};

/* Ends in NULL. */
extern const struct command *const commands[];
/* NULL if there is none of that name. */
const struct command *commands_find(const char *name);

/* Parses the words after the command's name. Every command takes --help. */
int arguments_parse(const struct command *command, char *const *words, struct arguments *arguments,
		    struct error *error);
bool arguments_have(const struct arguments *arguments, const char *name);
/* The last value given for the flag, or NULL. */
const char *arguments_value(const struct arguments *arguments, const char *name);
/* Adds every value given for the flag. */
void arguments_values(const struct arguments *arguments, const char *name, struct strings *values);
/* These leave the value as it is if the flag was not given. "none" is UINT64_MAX. */
int arguments_time(const struct arguments *arguments, const char *name, uint64_t *nanoseconds,
		   struct error *error);
int arguments_size(const struct arguments *arguments, const char *name, uint64_t *bytes,
		   struct error *error);
void arguments_cleanup(struct arguments *arguments);

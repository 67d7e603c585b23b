#include "launcher/cli/command.h"

#include <string.h>

extern const struct command command_run;
extern const struct command command_start;
extern const struct command command_exec;
extern const struct command command_cp;
extern const struct command command_allow;
extern const struct command command_ps;
extern const struct command command_stop;
extern const struct command command_check;
extern const struct command command_explain;
extern const struct command command_trust;
extern const struct command command_doctor;
extern const struct command command_digest;
extern const struct command command_freeze;
extern const struct command command_verify;
extern const struct command command_thaw;
extern const struct command command_diff;
extern const struct command command_apply;
extern const struct command command_discard;
extern const struct command command_list;

const struct command *const commands[] = {
	&command_run,    &command_start,  &command_exec,    &command_cp,      &command_allow,
	&command_ps,     &command_stop,   &command_check,   &command_explain, &command_trust,
	&command_doctor, &command_digest, &command_freeze,  &command_verify,  &command_thaw,
	&command_diff,   &command_apply,  &command_discard, &command_list,    NULL,
};

const struct command *commands_find(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

#include "launcher/cli/command.h"

extern const struct command command_diff;
extern const struct command command_apply;
extern const struct command command_discard;

const struct command *const commands[] = {
	&command_diff,
	&command_apply,
	&command_discard,
	NULL,
};

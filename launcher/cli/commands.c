#include "launcher/cli/command.h"

extern const struct command command_digest;
extern const struct command command_freeze;
extern const struct command command_verify;
extern const struct command command_thaw;
extern const struct command command_diff;
extern const struct command command_apply;
extern const struct command command_discard;

const struct command *const commands[] = {
	&command_digest,
	&command_freeze,
	&command_verify,
	&command_thaw,
	&command_diff,
	&command_apply,
	&command_discard,
	NULL,
};

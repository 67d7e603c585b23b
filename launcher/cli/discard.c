#include <stdint.h>

#include "launcher/cli/command.h"
#include "launcher/cli/drafts.h"

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(strings) struct strings notices = { 0 };
	int result = 0;

	drafts_recover();
	VEC_EACH (name, &arguments->operands)
		result |= draft_discard(*name, &notices, error);
	drafts_print_notices(&notices);
	return result;
}

const struct command command_discard = {
	.name = "discard",
	.operands = "DRAFT...",
	.summary = "Drop a draft and all of its changes",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.run = run,
};

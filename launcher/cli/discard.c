#include <stdint.h>

#include "launcher/cli/command.h"
#include "launcher/cli/drafts.h"
#include "launcher/mount/home.h"

static const struct flag flags[] = {
	{ "home", 0, "NAME", "remove a kept home; repeatable" },
	{ 0 },
};

static int run(const struct arguments *arguments, struct error *error)
{
	AUTO(strings) struct strings homes = { 0 };
	AUTO(strings) struct strings notices = { 0 };
	int result = 0;

	arguments_values(arguments, "home", &homes);
	if (homes.count + arguments->operands.count == 0) {
		error_set(error, ERROR_USAGE, "discard needs a DRAFT, or --home NAME");
		return error_hint(error, "\"pinwrap list\" shows the drafts and the kept homes");
	}
	drafts_recover();
	VEC_EACH (name, &arguments->operands)
		result |= draft_discard(*name, &notices, error);
	VEC_EACH (name, &homes)
		result |= home_remove(*name, error);
	drafts_print_notices(&notices);
	return result;
}

const struct command command_discard = {
	.name = "discard",
	.operands = "[DRAFT...]",
	.summary = "Drop a draft and all of its changes, or a kept home",
	.flags = { flags },
	.max_operands = SIZE_MAX,
	.run = run,
};

#include "launcher/cli/launch-flags.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/cli/surroundings.h"

static void print_verdict(const struct launch *launch, const struct strings *warnings,
			  const struct error *error)
{
	json_t *verdict = json_add_faults(json_object(), error);

	json_object_set_new(verdict, "warnings", json_texts(warnings));
	json_object_set_new(verdict, "project", json_text(launch_project(launch)));
	print_json(verdict);
}

static int check(const struct arguments *arguments, struct error *error)
{
	AUTO(launch) struct launch launch = { 0 };
	AUTO(strings) struct strings warnings = { 0 };
	int result = launch_from_arguments(
		&launch, arguments, (struct launch_options){ .purpose = LAUNCH_CHECK }, error);

	if (launch.sources) {
		char *advice = surroundings_repository(&launch);

		surroundings_print_policies(&launch);
		VEC_EACH (warning, &launch.sources->warnings)
			strings_add(&warnings, *warning);
		if (advice)
			strings_take(&warnings, advice);
	}
	if (arguments_have(arguments, "json")) {
		print_verdict(&launch, &warnings, error);
		return result < 0 ? EXIT_NO : 0;
	}
	VEC_EACH (warning, &warnings)
		print_notice("warning: %s", *warning);
	return result;
}

static const struct flag flags[] = {
	{ "json", 0, NULL, "print the faults as JSON" },
	{ 0 },
};

const struct command command_check = {
	.name = "check",
	.summary = "Validate a policy and every source, and run nothing",
	.details = "Lists every fault at once. It says nothing when all is well.\n",
	.flags = { policy_flags, launch_flags, flags },
	.run = check,
};

#include "launcher/cli/advice.h"
#include "launcher/cli/pipeline.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/mount/content.h"

static void print_verdict(const struct pipeline *pipeline, const struct error *error)
{
	json_t *faults = json_array();

	VEC_EACH (fault, &error->faults)
		json_array_append_new(faults, json_fault(fault));
	print_json(json_pack(
		"{s:b, s:o, s:o}", "ok", error->faults.count == 0, "faults", faults, "warnings",
		pipeline->sources ? json_texts(&pipeline->sources->warnings) : json_array()));
}

static int check(const struct arguments *arguments, struct error *error)
{
	AUTO(pipeline) struct pipeline pipeline = { 0 };
	int result = pipeline_rehearse(&pipeline, arguments, error);

	if (pipeline.sources) {
		result |= content_check(pipeline.sources, error);
		advice_warn_of_enclosing_repository(&pipeline);
	}
	if (arguments_have(arguments, "json")) {
		print_verdict(&pipeline, error);
		return result < 0 ? EXIT_NO : 0;
	}
	if (pipeline.sources)
		pipeline_print_warnings(&pipeline);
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
	.flags = { policy_flags, pipeline_flags, flags },
	.run = check,
};

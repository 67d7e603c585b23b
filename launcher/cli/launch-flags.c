#include "launcher/cli/launch-flags.h"

#include <string.h>

#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"

const struct flag launch_flags[] = {
	{ "repo", 'r', NULL, "use the top of the enclosing repository as the workspace" },
	{ "no-project", 0, NULL, "leave out the project's trusted policy" },
	{ "draft", 0, "NAME", "keep the changes to the workspace apart, for review" },
	{ "from", 0, "DRAFT", "start that draft as a copy of this one" },
	{ "report", 0, "FILE", "write how the run ended, as JSON" },
	{ "label", 0, "KEY=VALUE", "add this to the report" },
	{ 0 },
};

int launch_read_labels(const struct arguments *arguments, struct strings *labels,
		       struct error *error)
{
	AUTO(strings) struct strings given = { 0 };
	int result = 0;

	arguments_values(arguments, "label", &given);
	VEC_EACH (label, &given) {
		if (strchr(*label, '=') && **label != '=') {
			strings_add(labels, *label);
		} else {
			error_set(error, ERROR_USAGE, "--label takes KEY=VALUE, not \"%s\"",
				  *label);
			result = error_hint(error, "as in --label task=17");
		}
	}
	return result;
}

static int read_method(enum mount_method *method, struct error *error)
{
	const char *value = getenv("PINWRAP_MOUNTS");

	*method = value && strcmp(value, "bwrap") == 0 ? MOUNTS_SPELLED_OUT : MOUNTS_ATTACHED;
	if (!value || !*value || *method == MOUNTS_SPELLED_OUT)
		return 0;
	error_set(error, ERROR_USAGE, "PINWRAP_MOUNTS is \"%s\"", value);
	return error_hint(error, "set it to \"bwrap\", or unset it");
}

int launch_from_arguments(struct launch *launch, const struct arguments *arguments,
			  struct launch_options options, struct error *error)
{
	options.draft = arguments_value(arguments, "draft");
	options.from = arguments_value(arguments, "from");
	options.report = arguments_value(arguments, "report");
	options.command = options.is_shared ? NULL : &arguments->operands;
	options.trace = arguments_have(arguments, "trace");
	options.no_project = arguments_have(arguments, "no-project");
	options.at_repository = arguments_have(arguments, "repo");

	int result = launch_read_labels(arguments, &options.labels, error);

	if (options.from && !options.draft) {
		error_set(error, ERROR_USAGE, "--from needs --draft");
		result = error_hint(error, "as in --draft NEW --from %s", options.from);
	}
	result |= read_method(&options.method, error);
	result |= policy_flags_read(arguments, &options.statements, error);
	result |= launch_load(launch, options, error);
	if (!launch->policy || (result < 0 && options.purpose == LAUNCH_RUN))
		return -1;
	return result | launch_prepare(launch, error);
}

void launch_print_warnings(const struct launch *launch)
{
	VEC_EACH (warning, &launch->sources->warnings)
		print_notice("warning: %s", *warning);
}

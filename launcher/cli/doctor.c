#include "launcher/doctor/doctor.h"
#include "launcher/cli/print.h"

static const char *const status_names[] = {
	[CHECK_OK] = "ok",
	[CHECK_LIMITED] = "limited",
	[CHECK_FAILED] = "failed",
	[CHECK_SKIPPED] = "skipped",
};

static void print_as_json(const struct check_results *results)
{
	json_t *checks = json_array();

	VEC_EACH (result, &results->list)
		json_array_append_new(checks,
				      json_pack("{s:s, s:s, s:o, s:o}", "name", result->name,
						"status", status_names[result->status], "message",
						json_text(result->message), "hint",
						json_text(result->hint)));

	json_t *verdict = json_pack("{s:b, s:o}", "ok", results->commands_run, "checks", checks);
	AUTO(error) struct error failure = { 0 };

	if (!results->commands_run) {
		error_set(&failure, ERROR_SANDBOX_UNAVAILABLE, "no command runs here");
		json_add_faults(verdict, &failure);
	}
	print_json(verdict);
}

static void print_as_text(const struct check_results *results)
{
	VEC_EACH (result, &results->list) {
		print_line("%-8s %-16s %s", status_names[result->status], result->name,
			   result->message);
		if (result->hint)
			print_line("%-25s hint: %s", "", result->hint);
	}
}

static int doctor(const struct arguments *arguments, struct error *error)
{
	AUTO(check_results) struct check_results results = { 0 };
	AUTO(strings) struct strings policies = { 0 };

	(void)error;
	arguments_values(arguments, "policy", &policies);
	doctor_run_checks(&policies, &results);
	if (arguments_have(arguments, "json"))
		print_as_json(&results);
	else
		print_as_text(&results);
	return results.commands_run ? 0 : EXIT_NO;
}

static const struct flag flags[] = {
	{ "policy", 'p', "FILE_OR_PROFILE",
	  "also set up this policy's sandbox, and run nothing in it" },
	{ "json", 0, NULL, "print JSON" },
	{ 0 },
};

const struct command command_doctor = {
	.name = "doctor",
	.summary = "Try each feature on this machine, and say how to mend what fails",
	.details =
		"A feature is ok, limited (commands run without it), failed (no command runs) or\n"
		"skipped (it needs another). The exit status is 0 when commands run.\n",
	.flags = { flags },
	.run = doctor,
};

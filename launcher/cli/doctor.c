#include "launcher/doctor/doctor.h"
#include "launcher/cli/print.h"

static const char *const health_names[] = {
	[HEALTH_OK] = "ok",
	[HEALTH_LIMITED] = "limited",
	[HEALTH_FAILED] = "failed",
	[HEALTH_SKIPPED] = "skipped",
};

static void print_as_json(const struct verdicts *verdicts)
{
	json_t *checks = json_array();

	VEC_EACH (verdict, &verdicts->list)
		json_array_append_new(checks,
				      json_pack("{s:s, s:s, s:o, s:o}", "name", verdict->name,
						"status", health_names[verdict->health], "message",
						json_text(verdict->message), "hint",
						json_text(verdict->hint)));
	print_json(json_pack("{s:b, s:o}", "ok", verdicts->commands_run, "checks", checks));
}

static void print_as_text(const struct verdicts *verdicts)
{
	VEC_EACH (verdict, &verdicts->list) {
		print_line("%-8s %-16s %s", health_names[verdict->health], verdict->name,
			   verdict->message);
		if (verdict->hint)
			print_line("%-25s hint: %s", "", verdict->hint);
	}
}

static int doctor(const struct arguments *arguments, struct error *error)
{
	AUTO(verdicts) struct verdicts verdicts = { 0 };

	(void)error;
	doctor_examine(&verdicts);
	if (arguments_have(arguments, "json"))
		print_as_json(&verdicts);
	else
		print_as_text(&verdicts);
	return verdicts.commands_run ? 0 : EXIT_NO;
}

static const struct flag flags[] = {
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

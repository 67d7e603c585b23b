#include "launcher/cli/trace.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "launcher/cli/launch-flags.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "policy/expand.h"
#include "policy/reader.h"

enum {
	MAX_FINDINGS = 20,
	MAX_ROUTINE = 8,
	LONGEST_COMMENT = 400,
};

const struct flag trace_flags[] = {
	{ "trace", 0, NULL, "list what the sandbox refused, and the lines that would allow it" },
	{ 0 },
};

/* The run's flags, and a --set for each line in force so far: all must hold together. */
struct listing {
	struct arguments arguments;
	struct strings settings;
	const char *section;
	bool can_rehearse;
};

static void listing_cleanup(struct listing *listing)
{
	arguments_cleanup(&listing->arguments);
	strings_cleanup(&listing->settings);
}

static const struct flag *set_flag(void)
{
	const struct flag *flag = policy_flags;

	while (strcmp(flag->name, "set") != 0)
		flag++;
	return flag;
}

/* The line, or NULL if a file can't hold it or a terminal can't show it. */
static char *spell(const struct remedy *remedy)
{
	bool is_words = strcmp(remedy->section, "seccomp") == 0;
	AUTO(string) char *value = is_words ? xstrdup(remedy->value) : expand_quote(remedy->value);
	AUTO(string) char *shown = text_escape(value);

	if (strcmp(shown, value) != 0 || strlen(value) > READER_MAX_LINE / 2)
		return NULL;
	return xasprintf("%s = %s", remedy->key, value);
}

/* A pipe has given its text, and opening it again may wait for ever. */
static bool has_piped_policy(const struct arguments *arguments)
{
	AUTO(strings) struct strings files = { 0 };
	struct stat status;

	arguments_values(arguments, "policy", &files);
	VEC_EACH (file, &files)
		if (stat(*file, &status) == 0 &&
		    (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)))
			return true;
	return false;
}

/* Plans the launch again. Tells whether that works, and cures the finding if there is one. */
static bool rehearse(const struct arguments *arguments, const struct finding *finding)
{
	AUTO(launch) struct launch launch = { 0 };
	AUTO(error) struct error refusal = { 0 };

	return launch_from_arguments(&launch, arguments,
				     (struct launch_options){ .purpose = LAUNCH_PLAN },
				     &refusal) == 0 &&
	       (!finding || finding_is_cured(finding, launch.policy, launch.plan));
}

/* A line that is printed as a comment is not in force for those after it. */
static bool is_withheld(const struct finding *finding, const struct remedy *remedy)
{
	return finding->is_routine || remedy->caution;
}

/* Tries the line in place of the flag at `left_out`, if there is one. */
static bool try_line(struct listing *listing, const struct finding *finding,
		     const struct remedy *remedy, size_t left_out)
{
	AUTO(arguments) struct arguments trial = { 0 };
	char *setting = xasprintf("%s.%s=%s", remedy->section, remedy->key, remedy->value);

	strings_take(&listing->settings, setting);
	for (size_t i = 0; i < listing->arguments.flags.count; i++)
		if (i != left_out)
			VEC_PUSH(&trial.flags, listing->arguments.flags.items[i]);
	VEC_PUSH(&trial.flags, (struct given_flag){ set_flag(), setting });
	if (!rehearse(&trial, finding))
		return false;
	if (!is_withheld(finding, remedy)) {
		arguments_cleanup(&listing->arguments);
		listing->arguments = trial;
		trial = (struct arguments){ 0 };
	}
	return true;
}

/* Whether pinwrap accepts the line, and it has the effect. */
static bool try_remedy(struct listing *listing, const struct finding *finding,
		       const struct remedy *remedy)
{
	AUTO(string) char *line = spell(remedy);
	const char *replaced = remedy->replaces.line == 0 ? remedy->replaces.file : NULL;

	if (!line)
		return false;
	if (!listing->can_rehearse || try_line(listing, finding, remedy, SIZE_MAX))
		return true;
	/* The origin of a flag's rule is the flag's name, which may have been given many times. */
	for (size_t i = 0; replaced && i < listing->arguments.flags.count; i++) {
		const char *name = listing->arguments.flags.items[i].flag->name;

		if (strcmp(replaced + strlen("--"), name) == 0 &&
		    try_line(listing, finding, remedy, i))
			return true;
	}
	return false;
}

static char *describe(const struct finding *finding, const struct remedy *remedy)
{
	static const char *const kinds[] = {
		[FINDING_CALL] = "refused",
		[FINDING_MISSING] = "missing",
		[FINDING_HIDDEN] = "hidden",
		[FINDING_UNWRITABLE] = "unwritable",
		[FINDING_32_BIT] = "32-bit program",
		[FINDING_RENAME_OFF] = "directory of an overlay, not renamed",
		[FINDING_RENAME_NESTED] = "directory of an overlay, not renamed",
	};
	AUTO(buffer) struct buffer text = { 0 };

	buffer_printf(&text, "%s", kinds[finding->kind]);
	if (!remedy || finding->others || strcmp(finding->subject, remedy->value) != 0)
		buffer_printf(&text, ": %.*s%s", LONGEST_COMMENT, finding->subject,
			      strlen(finding->subject) > LONGEST_COMMENT ? "..." : "");
	if (finding->others)
		buffer_printf(&text, " and %zu more", finding->others);
	if (remedy && remedy->replaces.file) {
		AUTO(string) char *where = error_origin_text(remedy->replaces);

		buffer_printf(&text, "; in place of %s", where);
	} else if (finding->cause && (!remedy || finding->kind == FINDING_HIDDEN)) {
		buffer_printf(&text, " (%.*s)", LONGEST_COMMENT, finding->cause);
	}
	if (remedy && remedy->caution)
		buffer_printf(&text, "; %s", remedy->caution);
	return buffer_take(&text);
}

static void print_finding(struct listing *listing, const struct finding *finding)
{
	const struct remedy *chosen = NULL;

	VEC_EACH (remedy, &finding->remedies)
		if (!chosen && try_remedy(listing, finding, remedy))
			chosen = remedy;

	AUTO(string) char *comment = describe(finding, chosen);
	AUTO(string) char *line = chosen ? spell(chosen) : NULL;

	if (!chosen) {
		print_aside("# no line for this; %s", comment);
		return;
	}
	if (!listing->section || strcmp(listing->section, chosen->section) != 0)
		print_aside("%s[%s]", finding->is_routine ? "# " : "", chosen->section);
	listing->section = chosen->section;
	print_aside(is_withheld(finding, chosen) ? "# %-38s # %s" : "%-40s # %s", line, comment);
}

static void print_group(struct listing *listing, const struct findings *findings, bool routine)
{
	size_t most = routine ? MAX_ROUTINE : MAX_FINDINGS;
	size_t count = 0;

	listing->section = NULL;
	VEC_EACH (finding, findings) {
		if (finding->is_routine != routine || ++count > most)
			continue;
		if (count == 1 && routine)
			print_aside(
				"# Programs ask for these as they start, and mostly do without:");
		print_finding(listing, finding);
	}
	if (count > most)
		print_aside("# and %zu earlier ones", count - most);
}

void trace_print(const struct trace *trace, const struct arguments *arguments)
{
	AUTO(findings) struct findings findings = { 0 };
	AUTO(listing) struct listing listing = { 0 };
	bool all_routine = true;

	trace_conclude(trace, &findings);
	VEC_EACH (given, &arguments->flags)
		VEC_PUSH(&listing.arguments.flags, *given);
	VEC_EACH (finding, &findings)
		all_routine &= finding->is_routine;
	if (all_routine)
		print_notice("trace: nothing unusual was refused");
	else
		print_notice("trace: the latest first; allow only what you trust the command with");
	listing.can_rehearse =
		findings.count > 0 && !has_piped_policy(arguments) && rehearse(arguments, NULL);
	if (findings.count > 0 && !listing.can_rehearse)
		print_aside(
			"# Untried: the policy came through a pipe, or no longer passes \"check\".");
	print_group(&listing, &findings, false);
	print_group(&listing, &findings, true);
	if (findings.is_partial)
		print_aside(
			"# Some paths are not listed: too many, or of a process that can't be read.");
}

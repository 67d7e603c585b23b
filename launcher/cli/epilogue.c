#include "launcher/cli/epilogue.h"

#include <poll.h>
#include <unistd.h>

#include "launcher/cli/advice.h"
#include "launcher/cli/print.h"

enum {
	NOT_FOUND = 127,
	MAX_NOT_COLLECTED = 10,
	READER_PATIENCE_MS = 1000,
};

static void print_not_collected(const struct outcome *outcome)
{
	size_t count = 0;

	VEC_EACH (file, &outcome->collected)
		if (file->reason && count++ < MAX_NOT_COLLECTED)
			print_notice("not collected: %s: %s", file->path, file->reason);
	if (count > MAX_NOT_COLLECTED)
		print_notice("not collected: %zu more, which --report lists",
			     count - MAX_NOT_COLLECTED);
}

bool epilogue_may_print(const struct outcome *outcome)
{
	struct pollfd errors = { .fd = STDERR_FILENO, .events = POLLOUT };

	return !(outcome->limit || outcome->signal_from_outside) ||
	       poll(&errors, 1, READER_PATIENCE_MS) != 0;
}

void epilogue_print_advice(const struct launch *launch, const char *program,
			   const struct outcome *outcome, const struct lookups *seen)
{
	advice_print_lookups(launch, seen, program);
	if (outcome->exec_errno)
		advice_print_exec_failure(launch, program, outcome->exec_errno);
	else if (outcome->status == OUTCOME_EXITED && outcome->exit_code == NOT_FOUND)
		advice_print_interpreter(launch, program);
}

void epilogue_print(const struct sandbox *sandbox, const struct outcome *outcome)
{
	const struct launch *launch = sandbox->launch;
	AUTO(strings) struct strings lines = { 0 };

	network_log_lines(&sandbox->refusals, NULL, &lines);
	renamer_notices(&sandbox->renamer, 0, &lines);
	VEC_EACH (line, &lines)
		print_notice("%s", *line);
	VEC_EACH (notice, guard_notices(sandbox->guard))
		print_notice("%s", *notice);
	VEC_EACH (notice, &sandbox->git.run.notices)
		(**notice == ' ' ? print_aside : print_notice)("%s", *notice);
	print_not_collected(outcome);
	epilogue_print_limit(outcome, launch->options.is_shared ? "sandbox" : "command");
}

void epilogue_print_limit(const struct outcome *outcome, const char *what)
{
	if (outcome->limit)
		print_notice("the limit \"%s\" ended the %s [%s]", outcome->limit, what,
			     error_code_name(ERROR_LIMIT_EXCEEDED));
}

int epilogue_finish_draft(const struct launch *launch, const struct outcome *outcome,
			  bool may_print, struct error *error)
{
	const char *name = launch->options.draft;
	struct draft_summary summary;

	if (launch->sources->workspace->draft.use != DRAFT_CHANGE)
		return 0;
	if (draft_finish(launch->draft, outcome->signal_from_outside, &summary, error) < 0)
		return -1;
	if (!may_print)
		return 0;

	bool changes_nothing = summary.added + summary.modified + summary.deleted == 0;

	if (summary.is_unknown)
		print_notice("draft %s is kept; next: pinwrap diff %s", name, name);
	else if (changes_nothing && summary.holds_commits)
		print_notice(
			"draft %s holds commits, and no change to apply; next: pinwrap diff %s --branch",
			name, name);
	else if (changes_nothing)
		print_notice("draft %s holds no change to apply; next: pinwrap discard %s", name,
			     name);
	else
		print_notice(
			"draft %s: %zu added, %zu changed, %zu deleted; next: pinwrap diff %s, then apply or discard",
			name, summary.added, summary.modified, summary.deleted, name);
	return 0;
}

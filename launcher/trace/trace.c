#include "launcher/trace/trace.h"

#include "base/fd.h"
#include "launcher/trace/misses.h"
#include "launcher/trace/program.h"
#include "launcher/trace/refusals.h"
#include "launcher/trace/remedy.h"
#include "launcher/trace/renames.h"
#include "launcher/trace/risk.h"

struct trace {
	const struct policy *policy;
	const struct renamer *renamer;
	struct filter untraced; /* decides every answer */
	struct calls calls;
	int init_filter;
	int command_filter;
	uint64_t clock; /* counts the calls */
	struct refusals refusals;
	struct misses misses;
	bool met_unreadable;
};

int trace_open(const struct policy *policy, const struct plan *plan, const struct renamer *renamer,
	       struct trace **trace, struct error *error)
{
	const struct seccomp_policy *seccomp = &policy->seccomp;
	struct trace *made = *trace = xcalloc(1, sizeof(*made));

	made->policy = policy;
	made->renamer = renamer;
	made->init_filter = made->command_filter = -1;
	made->misses = (struct misses){ .plan = plan, .multiarch = seccomp->multiarch.value };
	calls_list(seccomp, &made->calls);
	if (program_build_untraced(seccomp, &made->untraced, error) < 0)
		return -1;
	made->init_filter = program_open_for_init(seccomp, error);
	if (made->init_filter >= 0)
		made->command_filter = program_open_for_command(seccomp, &made->calls, error);
	return made->command_filter < 0 ? -1 : 0;
}

int trace_init_filter(const struct trace *trace)
{
	return trace->init_filter;
}

int trace_command_filter(const struct trace *trace)
{
	return trace->command_filter;
}

/* The command can rewrite a path once it was read, which may mislead the list but nothing else. */
static void record_paths(struct trace *trace, const struct notification *call)
{
	const struct seccomp_notif *request = &call->request;
	AUTO(path_uses) struct path_uses path_uses = { 0 };

	if (calls_read(&trace->calls, request, &path_uses) < 0 && errno == EPERM)
		trace->met_unreadable = true;
	if (path_uses.count == 0 || !notification_is_pending(call))
		return;
	VEC_EACH (path_use, &path_uses)
		misses_record(&trace->misses, path_use, (pid_t)request->pid, trace->clock);
}

int trace_decide(struct trace *trace, const struct notification *call, int root)
{
	const struct seccomp_notif *request = &call->request;
	int number = program_errno(&trace->untraced, &request->data);

	/*
	 * The kernel allows one listener, and says EBUSY too. But were pinwrap killed, a listener
	 * of the command's own would take the place of this one, and could let refused calls
	 * through.
	 */
	if (!number && calls_asks_for_listener(&trace->calls, &request->data))
		number = EBUSY;
	trace->clock++;
	trace->misses.root = root;
	if (number)
		refusals_record(&trace->refusals, &request->data, number, trace->clock);
	else
		record_paths(trace, call);
	return number;
}

void trace_conclude(const struct trace *trace, struct findings *findings)
{
	refusals_conclude(&trace->refusals, &trace->policy->seccomp, findings);
	VEC_EACH (miss, &trace->misses.all)
		remedy_find(*miss, trace->policy, trace->misses.plan, findings);
	renames_conclude(trace->renamer, &trace->policy->seccomp, trace->clock, findings);
	risk_add_warnings(findings);
	findings_group(findings, trace->policy, trace->misses.plan);
	findings->is_partial = trace->met_unreadable || trace->misses.overflowed;
}

void trace_free(struct trace *trace)
{
	filter_cleanup(&trace->untraced);
	free(trace->calls.items);
	fd_cleanup(&trace->init_filter);
	fd_cleanup(&trace->command_filter);
	refusals_cleanup(&trace->refusals);
	misses_cleanup(&trace->misses);
	free(trace);
}

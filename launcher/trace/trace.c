#include "launcher/trace/trace.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/trace/misses.h"
#include "launcher/trace/program.h"
#include "launcher/trace/refusals.h"
#include "launcher/trace/remedy.h"
#include "launcher/trace/risk.h"

/* Linux 6.6, and newer than some distributions' headers. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

struct trace {
	struct loop_source source;
	const struct policy *policy;
	struct filter untraced; /* decides every answer */
	struct calls calls;
	int init_filter;
	int command_filter;
	int events;         /* an epoll of the listeners */
	VEC(int) listeners; /* one for each command that has a process left */
	uint64_t clock;     /* counts the calls */
	struct refusals refusals;
	struct misses misses;
	bool met_unreadable;
};

int trace_open(const struct policy *policy, const struct plan *plan, struct trace **trace,
	       struct error *error)
{
	const struct seccomp_policy *seccomp = &policy->seccomp;
	struct trace *made = *trace = xcalloc(1, sizeof(*made));

	made->policy = policy;
	made->init_filter = made->command_filter = -1;
	made->events = epoll_create1(EPOLL_CLOEXEC);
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

int trace_attach(struct trace *trace, int listener, int root, struct error *error)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = listener };

	VEC_PUSH(&trace->listeners, listener);
	trace->misses.root = root;
	/* Only for speed: the caller and the supervisor take turns on one processor. */
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	if (epoll_ctl(trace->events, EPOLL_CTL_ADD, listener, &event) < 0)
		return error_errno(error, ERROR_IO, "can't trace the command");
	return 0;
}

static void detach(struct trace *trace, int listener)
{
	epoll_ctl(trace->events, EPOLL_CTL_DEL, listener, NULL);
	VEC_EACH (other, &trace->listeners)
		if (*other == listener)
			*other = trace->listeners.items[--trace->listeners.count];
	close(listener);
}

/* The command can rewrite a path once it was read, which may mislead the list but nothing else. */
static void record_paths(struct trace *trace, int listener, const struct seccomp_notif *request)
{
	AUTO(path_uses) struct path_uses path_uses = { 0 };

	if (calls_read(&trace->calls, request, &path_uses) < 0 && errno == EPERM)
		trace->met_unreadable = true;
	/* If the caller is gone, its id may be another process's by now. */
	if (path_uses.count == 0 || ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &request->id) < 0)
		return;
	VEC_EACH (path_use, &path_uses)
		misses_record(&trace->misses, path_use, (pid_t)request->pid, trace->clock);
}

/* Returns the errno that the call fails with, or 0 if it may go on. */
static int decide(struct trace *trace, int listener, const struct seccomp_notif *request)
{
	int number = program_errno(&trace->untraced, &request->data);

	/*
	 * The kernel allows one listener, and says EBUSY too. But were pinwrap killed, a listener
	 * of the command's own would take the place of this one, and could let refused calls
	 * through.
	 */
	if (!number && calls_asks_for_listener(&trace->calls, &request->data))
		number = EBUSY;
	trace->clock++;
	if (number)
		refusals_record(&trace->refusals, &request->data, number, trace->clock);
	else
		record_paths(trace, listener, request);
	return number;
}

static struct loop_wait await_call(struct loop_source *source)
{
	const struct trace *trace = CONTAINER_OF(source, struct trace, source);

	/* Only a direct wait lets the two take turns on one processor. */
	return loop_readable(trace->listeners.count == 1 ? trace->listeners.items[0]
							 : trace->events);
}

static int answer_call(struct loop_source *source, short events, struct error *error)
{
	struct trace *trace = CONTAINER_OF(source, struct trace, source);
	struct seccomp_notif request = { 0 };
	struct epoll_event event;

	(void)events;
	if (epoll_wait(trace->events, &event, 1, 0) != 1)
		return 0;

	int listener = event.data.fd;

	if (!(event.events & EPOLLIN)) {
		if (event.events & EPOLLHUP)
			detach(trace, listener);
		return 0;
	}
	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) == 0) {
		int number = decide(trace, listener, &request);
		struct seccomp_notif_resp answer = {
			.id = request.id,
			.error = -number,
			.flags = number ? 0 : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE,
		};

		if (TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer)) == 0)
			return 0;
	}
	/* ENOENT: a signal took the caller out of the call. */
	if (errno == ENOENT || errno == EINTR)
		return 0;
	return error_errno(error, ERROR_IO, "can't answer a traced call");
}

void trace_join(struct trace *trace, struct loop *loop)
{
	trace->source = (struct loop_source){ await_call, answer_call };
	loop_add(loop, &trace->source);
}

void trace_conclude(const struct trace *trace, struct findings *findings)
{
	refusals_conclude(&trace->refusals, &trace->policy->seccomp, findings);
	VEC_EACH (miss, &trace->misses.all)
		remedy_find(*miss, trace->policy, trace->misses.plan, findings);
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
	fd_cleanup(&trace->events);
	VEC_EACH (listener, &trace->listeners)
		fd_cleanup(listener);
	free(trace->listeners.items);
	refusals_cleanup(&trace->refusals);
	misses_cleanup(&trace->misses);
	free(trace);
}

#include "launcher/rename/renamer.h"

#include <signal.h>
#include <string.h>

enum {
	MAX_UNMOVED = 10
};

static const uint64_t check_interval = 100 * MILLISECOND;

/* A process has only one listener, which a nested sandbox may need, and it travels by sendmsg. */
bool renamer_is_allowed(const struct seccomp_policy *policy)
{
	VEC_EACH (rule, &policy->deny)
		if (strcmp(rule->text, "sendmsg") == 0)
			return false;
	return policy->rename_directories.value && !policy->nested_sandboxes.value;
}

static void forget(struct renamer *renamer, struct unmoved *entry)
{
	const struct unmoved *end = renamer->unmoved.items + --renamer->unmoved.count;

	free(entry->path);
	free(entry->cause);
	memmove(entry, entry + 1, (size_t)(end - entry) * sizeof(*entry));
}

static void record(struct renamer *renamer, const char *path, const char *cause)
{
	for (size_t i = renamer->unmoved.count; i-- > 0;)
		if (strcmp(renamer->unmoved.items[i].path, path) == 0)
			forget(renamer, &renamer->unmoved.items[i]);
	if (renamer->unmoved.count == MAX_UNMOVED)
		forget(renamer, renamer->unmoved.items);
	VEC_PUSH(&renamer->unmoved, (struct unmoved){ xstrdup(path), xstrdup(cause), clock_now() });
}

/* Returns whether a worker now serves the call. */
static bool serve(struct renamer *renamer, const struct notification *call,
		  const struct operands *operands)
{
	if (operands->list.count == 0)
		return false;

	const char *path = operands->list.items[0].path;

	if (worker_start(&renamer->worker, operands, renamer->options) < 0) {
		AUTO(string) char *cause = xasprintf("can't start a process: %s", strerror(errno));

		if (!renamer->options.only_tests)
			record(renamer, path, cause);
		return false;
	}
	renamer->served = *call;
	renamer->served_path = xstrdup(path);
	renamer->check_at = clock_now() + check_interval;
	return true;
}

bool renamer_take(struct renamer *renamer, const struct notification *call)
{
	AUTO(operands) struct operands operands = { 0 };

	if (!renamer->notifier)
		return false;
	operands_find(&operands, &renamer->overlays, call);
	if (!renamer->worker.pid || operands.list.count == 0)
		return serve(renamer, call, &operands);
	/* Its paths may mean other directories once it has its turn. */
	VEC_PUSH(&renamer->waiting, *call);
	return true;
}

static void serve_next(struct renamer *renamer)
{
	while (renamer->waiting.count > 0 && !renamer->worker.pid) {
		struct notification call = renamer->waiting.items[0];

		memmove(renamer->waiting.items, renamer->waiting.items + 1,
			--renamer->waiting.count * sizeof(call));
		if (notifier_holds(renamer->notifier, &call) && !renamer_take(renamer, &call))
			notifier_resume(renamer->notifier, &call);
	}
}

static void finish(struct renamer *renamer)
{
	AUTO(string) char *cause = worker_finish(&renamer->worker);
	AUTO(string) char *path = STEAL(renamer->served_path);

	if (cause)
		record(renamer, path, cause);
}

/* Before Linux 5.19 a signal takes a caller out of its call, which it then makes again. */
static void drop_abandoned(struct renamer *renamer)
{
	const struct notification *served = &renamer->served;
	size_t kept = 0;

	if (!notifier_holds(renamer->notifier, served) && kill((pid_t)served->request.pid, 0) < 0)
		worker_cancel(&renamer->worker);
	VEC_EACH (call, &renamer->waiting)
		if (notifier_holds(renamer->notifier, call))
			renamer->waiting.items[kept++] = *call;
	renamer->waiting.count = kept;
	renamer->check_at = clock_now() + check_interval;
}

static struct loop_wait await_worker(struct loop_source *source)
{
	const struct renamer *renamer = CONTAINER_OF(source, struct renamer, source);

	return renamer->worker.pid
		       ? (struct loop_wait){ renamer->worker.socket, POLLIN, renamer->check_at }
		       : loop_readable(-1);
}

static int follow_worker(struct loop_source *source, short events, struct error *error)
{
	struct renamer *renamer = CONTAINER_OF(source, struct renamer, source);

	(void)error;
	if (!events) {
		drop_abandoned(renamer);
		return 0;
	}
	finish(renamer);
	notifier_resume(renamer->notifier, &renamer->served);
	serve_next(renamer);
	return 0;
}

void renamer_join(struct renamer *renamer, const struct plan *plan, int root,
		  struct worker_options options, struct notifier *notifier, struct loop *loop)
{
	renamer->notifier = notifier;
	renamer->options = options;
	renamer->source = (struct loop_source){ await_worker, follow_worker };
	overlays_find(&renamer->overlays, plan, root);
	loop_add(loop, &renamer->source);
}

void renamer_notices(const struct renamer *renamer, uint64_t since, struct strings *lines)
{
	VEC_EACH (entry, &renamer->unmoved)
		if (!renamer->options.only_tests && entry->moment >= since)
			strings_take(lines, xasprintf("can't rename %s in its overlay: %s",
						      entry->path, entry->cause));
}

void renamer_leave(struct renamer *renamer)
{
	if (renamer->worker.pid) {
		worker_cancel(&renamer->worker);
		finish(renamer);
	}
	renamer->notifier = NULL;
}

void renamer_cleanup(struct renamer *renamer)
{
	renamer_leave(renamer);
	while (renamer->unmoved.count > 0)
		forget(renamer, renamer->unmoved.items);
	free(renamer->unmoved.items);
	free(renamer->waiting.items);
	free(renamer->overlays.devices.items);
}

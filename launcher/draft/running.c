#include "launcher/draft/running.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/draft/record.h"

enum {
	EXIT_WAIT_MS = 1000,
	MAX_LINE = 4096,
	/* In /proc/PID/stat, counted from the field after the program's name. */
	START_TIME_FIELD = 19,
};

static const char file[] = "running";

struct mark {
	unsigned long long pid;
	unsigned long long start_ticks;
	unsigned long long seconds;
	unsigned long long nanoseconds;
};

/* Tells a process from a later one with its number. 0 if /proc does not say. */
static unsigned long long start_ticks_of(pid_t pid)
{
	AUTO(string) char *path = xasprintf("/proc/%d/stat", pid);
	AUTO(buffer) struct buffer line = { 0 };
	AUTO(strings) struct strings fields = { 0 };

	if (fd_read_file(AT_FDCWD, path, MAX_LINE, &line) < 0 || !strrchr(line.data, ')'))
		return 0;
	strings_split(&fields, strrchr(line.data, ')') + 1, " ");
	return fields.count > START_TIME_FIELD ? strtoull(fields.items[START_TIME_FIELD], NULL, 10)
					       : 0;
}

int running_mark(const struct draft *draft, struct timespec start, pid_t init, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };

	record_add(&content, "%d %llu %lld %ld ", init, start_ticks_of(init),
		   (long long)start.tv_sec, start.tv_nsec);
	return store_write(draft, draft->directory, file, &content, false, error);
}

static bool read_mark(const struct draft *draft, struct mark *mark)
{
	AUTO(buffer) struct buffer content = { 0 };

	if (fd_read_file(draft->directory, file, MAX_LINE, &content) < 0)
		return false;

	const char *text = content.data;

	return record_take_number(&text, 10, &mark->pid) && mark->pid <= INT_MAX &&
	       record_take_number(&text, 10, &mark->start_ticks) &&
	       record_take_number(&text, 10, &mark->seconds) &&
	       record_take_number(&text, 10, &mark->nanoseconds);
}

bool running_find(const struct draft *draft, struct timespec *start)
{
	struct mark mark;

	*start = (struct timespec){ 0 };
	if (!read_mark(draft, &mark))
		return faccessat(draft->directory, file, F_OK, 0) == 0;
	*start = (struct timespec){ (time_t)mark.seconds, (long)mark.nanoseconds };
	return true;
}

bool running_is_alive(const struct draft *draft, bool may_wait)
{
	struct mark mark;

	if (!read_mark(draft, &mark))
		return false;

	AUTO(fd) int process = (int)syscall(SYS_pidfd_open, (pid_t)mark.pid, 0);
	struct pollfd ended = { .fd = process, .events = POLLIN };

	if (process < 0 || start_ticks_of((pid_t)mark.pid) != mark.start_ticks)
		return false;
	/* A namespace's PID 1 ends only after every other process in it. */
	return poll(&ended, 1, may_wait ? EXIT_WAIT_MS : 0) <= 0;
}

int running_clear(const struct draft *draft, struct error *error)
{
	if (unlinkat(draft->directory, file, 0) < 0 && errno != ENOENT)
		return store_write_failed(draft, error);
	return 0;
}

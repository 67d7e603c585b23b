#include "launcher/draft/copy-ups.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/loop.h"
#include "base/path.h"
#include "launcher/draft/bases.h"
#include "launcher/draft/record.h"
#include "launcher/draft/upper.h"

enum {
	MAX_WATCHES = 4096 /* the user's other programs need theirs */
};

/* Closing an inotify descriptor takes milliseconds, which a short run is spared. */
static const uint64_t delay = 30 * MILLISECOND;

struct copy_ups {
	const struct draft *draft;
	pthread_t thread;
	int stop; /* an eventfd */
	atomic_bool is_stopped;
	int events;
	int log;
	struct strings watched; /* by inotify's number, less one */
	struct strings pending; /* paths to look at */
};

static void follow_file(struct copy_ups *copy_ups, const char *path, struct node *baseline)
{
	const struct draft *draft = copy_ups->draft;
	AUTO(buffer) struct buffer record = { 0 };

	/* In this order, so that a change during the read is seen too. */
	if (baseline->size > BASES_MAX_SIZE || node_hash(draft->workspace, path, baseline) < 0 ||
	    host_changes_may_include(draft->host_changes, draft->workspace, path))
		return;
	bases_keep(draft, draft->workspace, path, baseline);
	node_format(baseline, &record);
	record_add(&record, "0 1 %s", path);
	if (copy_ups->log < 0)
		copy_ups->log = fd_create(draft->directory, COPY_UPS_FILE, O_WRONLY, 0600);
	if (fd_write_all(copy_ups->log, record.data, record.length) < 0)
		copy_ups->is_stopped = true;
}

/* Below an opaque directory, the command saw nothing of the workspace. */
static void follow_directory(struct copy_ups *copy_ups, const char *path)
{
	AUTO(fd) int directory = fd_open(copy_ups->draft->upper, path, O_RDONLY | O_DIRECTORY);
	AUTO(string) char *link = xasprintf("/proc/self/fd/%d", directory);
	AUTO(strings) struct strings names = { 0 };

	if (directory < 0 || upper_is_opaque(directory) != 0 ||
	    copy_ups->watched.count == MAX_WATCHES)
		return;

	int number = inotify_add_watch(copy_ups->events, link, IN_CREATE | IN_MOVED_TO);

	if (number <= 0 || (size_t)number != copy_ups->watched.count + 1)
		return;
	strings_add(&copy_ups->watched, path);
	fd_list(directory, &names);
	VEC_EACH (name, &names)
		strings_take(&copy_ups->pending, path_join(path, *name));
}

static void follow(struct copy_ups *copy_ups, const char *path)
{
	const struct draft *draft = copy_ups->draft;
	uint64_t start = clock_nanoseconds(host_changes_start_time(draft->host_changes));
	struct node before, after;

	if (strlen(path) > DRAFT_MAX_PATH || upper_is_git(path_name(path)) ||
	    node_stat(draft->workspace, path, &before) < 0 || before.type == NODE_ABSENT ||
	    node_stat(draft->upper, path, &after) < 0 || before.type != after.type)
		return;
	if (after.type == NODE_DIRECTORY)
		follow_directory(copy_ups, path);
	else if (after.type == NODE_FILE && after.changed >= start)
		follow_file(copy_ups, path, &before);
}

static void read_events(struct copy_ups *copy_ups)
{
	_Alignas(struct inotify_event) char bytes[16384];
	ssize_t length = read(copy_ups->events, bytes, sizeof(bytes));
	struct inotify_event event;

	for (const char *at = bytes; at - bytes < length; at += sizeof(event) + event.len) {
		memcpy(&event, at, sizeof(event));
		if (event.len > 0 && event.wd > 0 && (size_t)event.wd <= copy_ups->watched.count)
			strings_take(&copy_ups->pending,
				     path_join(copy_ups->watched.items[event.wd - 1],
					       at + sizeof(event)));
	}
}

static void *run(void *argument)
{
	struct copy_ups *copy_ups = argument;
	struct pollfd waits[] = { { copy_ups->stop, POLLIN, 0 }, { -1, POLLIN, 0 } };

	if (loop_poll(waits, 1, clock_now() + delay) != 0)
		return NULL;
	waits[1].fd = copy_ups->events = inotify_init1(IN_CLOEXEC);
	strings_add(&copy_ups->pending, ".");
	while (copy_ups->events >= 0 && !copy_ups->is_stopped) {
		AUTO(strings) struct strings paths = copy_ups->pending;

		copy_ups->pending = (struct strings){ 0 };
		for (size_t i = 0; i < paths.count && !copy_ups->is_stopped; i++)
			follow(copy_ups, paths.items[i]);
		if (paths.count == 0 && loop_poll(waits, 2, NEVER) > 0 && waits[1].revents)
			read_events(copy_ups);
	}
	return NULL;
}

static void copy_ups_free(struct copy_ups *copy_ups)
{
	fd_cleanup(&copy_ups->stop);
	fd_cleanup(&copy_ups->events);
	fd_cleanup(&copy_ups->log);
	strings_cleanup(&copy_ups->watched);
	strings_cleanup(&copy_ups->pending);
	free(copy_ups);
}

struct copy_ups *copy_ups_start(const struct draft *draft)
{
	struct copy_ups *copy_ups = xcalloc(1, sizeof(*copy_ups));

	copy_ups->draft = draft;
	copy_ups->events = copy_ups->log = -1;
	copy_ups->stop = eventfd(0, EFD_CLOEXEC);
	if (copy_ups->stop >= 0 && pthread_create(&copy_ups->thread, NULL, run, copy_ups) == 0)
		return copy_ups;
	copy_ups_free(copy_ups);
	return NULL;
}

void copy_ups_stop(struct copy_ups *copy_ups)
{
	if (!copy_ups)
		return;
	copy_ups->is_stopped = true;
	eventfd_write(copy_ups->stop, 1);
	pthread_join(copy_ups->thread, NULL);
	copy_ups_free(copy_ups);
}

#include "launcher/exec/relay.h"

#include <errno.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"

enum {
	RELAY_SIZE = 64 * 1024,
	TERMINAL_BACKLOG = 256 * 1024, /* more than a terminal holds, which it can't tell exactly */
};

static struct loop_wait prepare(struct loop_source *source)
{
	return relay_wait(CONTAINER_OF(source, struct relay, source));
}

static int dispatch(struct loop_source *source, short events, struct error *error)
{
	(void)events;
	(void)error;
	relay_step(CONTAINER_OF(source, struct relay, source));
	return 0;
}

struct relay relay_none(void)
{
	return (struct relay){ .source = { prepare, dispatch } };
}

void relay_open(struct relay *relay, int from, int to, struct quota *quota)
{
	struct stat status;
	mode_t type = fstat(to, &status) < 0 ? 0 : status.st_mode & S_IFMT;
	bool is_shared = !(fcntl(to, F_GETFL) & O_NONBLOCK);
	int own = is_shared && type == S_IFIFO ? fd_reopen(to, O_WRONLY | O_NONBLOCK) : -1;
	/* A shared stream stays blocking, and poll() only promises room for PIPE_BUF. */
	bool may_block = is_shared && own < 0 && type != S_IFREG && type != S_IFSOCK;

	if (own >= 0)
		fd_cleanup(&to);
	*relay = (struct relay){ .source = { prepare, dispatch },
				 .bytes = xreallocarray(NULL, RELAY_SIZE, 1),
				 .largest_write = may_block ? PIPE_BUF : RELAY_SIZE,
				 .from = from,
				 .to = own >= 0 ? own : to,
				 .to_socket = type == S_IFSOCK,
				 .quota = quota };
}

bool relay_is_open(const struct relay *relay)
{
	return relay->bytes != NULL;
}

struct loop_wait relay_wait(const struct relay *relay)
{
	if (!relay_is_open(relay))
		return loop_readable(-1);
	if (relay->start < relay->end)
		return (struct loop_wait){ relay->to, POLLOUT, NEVER };
	return (struct loop_wait){ relay->from, POLLIN, relay->draining ? 0 : NEVER };
}

static void give_up(struct relay *relay)
{
	relay->failure = errno;
	relay_close(relay);
}

static size_t charge(struct quota *quota, size_t count)
{
	if (count > quota->left) {
		count = quota->left;
		quota->exceeded = true;
	}
	quota->left -= count;
	return count;
}

static bool fill(struct relay *relay)
{
	size_t size = relay->draining && relay->left < RELAY_SIZE ? relay->left : RELAY_SIZE;
	ssize_t count = size > 0 ? read(relay->from, relay->bytes, size) : 0;

	if (count > 0) {
		relay->left -= relay->draining ? (size_t)count : 0;
		relay->start = 0;
		relay->end = relay->quota ? charge(relay->quota, (size_t)count) : (size_t)count;
	} else if (count < 0 && errno != EAGAIN && errno != EINTR) {
		give_up(relay);
	} else if (count == 0 || relay->draining) {
		relay_close(relay);
	}
	return count > 0;
}

static void flush(struct relay *relay)
{
	size_t size = relay->end - relay->start;
	const char *bytes = relay->bytes + relay->start;
	ssize_t count = relay->to_socket
				? send(relay->to, bytes, size, MSG_DONTWAIT)
				: write(relay->to, bytes,
					size < relay->largest_write ? size : relay->largest_write);

	if (count >= 0)
		relay->start += (size_t)count;
	else if (errno != EAGAIN && errno != EINTR)
		give_up(relay);
}

bool relay_step(struct relay *relay)
{
	if (!relay_is_open(relay))
		return false;
	if (relay->start == relay->end)
		return fill(relay);
	flush(relay);
	return false;
}

void relay_drain(struct relay *relay)
{
	int waiting;
	bool is_pipe = relay_is_open(relay) && fcntl(relay->from, F_GETPIPE_SZ) > 0 &&
		       ioctl(relay->from, FIONREAD, &waiting) == 0;

	relay->draining = true;
	relay->left = is_pipe ? (size_t)waiting : TERMINAL_BACKLOG;
}

void relay_close(struct relay *relay)
{
	if (!relay_is_open(relay))
		return;
	free(STEAL(relay->bytes));
	fd_cleanup(&relay->from);
	fd_cleanup(&relay->to);
}

/*
 * pinwrap-gateway: holds the values of credentials, and puts each into the requests that may have
 * it. The network helper hands it both sockets of a connection. Once confined it can open no file
 * and make no socket.
 */
#include <fcntl.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "launcher/gateway/helper/connection.h"
#include "launcher/gateway/helper/trust.h"
#include "launcher/net/helper/confine.h"
#include "launcher/net/helper/loop.h"

enum {
	SETUP = STDIN_FILENO,
	CONTROL = STDOUT_FILENO,
};

struct gateway_process {
	struct gateway_state state;
	/* What the helper has had no room for yet. */
	VEC(struct handover) unreported;
	size_t reported;
	struct event *writable;
};

static void on_writable(evutil_socket_t fd, short what, void *context)
{
	struct gateway_process *process = context;

	(void)what;
	for (; process->reported < process->unreported.count; process->reported++) {
		if (message_send(fd, &process->unreported.items[process->reported],
				 sizeof(struct handover), NULL, 0) < 0) {
			event_add(process->writable, NULL);
			return;
		}
	}
	process->reported = process->unreported.count = 0;
}

static void report(struct gateway_state *state, const struct handover *message)
{
	struct gateway_process *process = CONTAINER_OF(state, struct gateway_process, state);

	VEC_PUSH(&process->unreported, *message);
	on_writable(state->credentials.channel, EV_WRITE, process);
}

static void on_handover(evutil_socket_t fd, short what, void *context)
{
	struct handover message;
	int sockets[2];
	int result =
		message_receive(fd, &message, sizeof(message), sockets, ARRAY_SIZE(sockets), NULL);

	(void)what;
	if (result < 0 && errno == EAGAIN)
		return;
	if (result != 1 || sockets[0] < 0 || sockets[1] < 0)
		_exit(EXIT_FAILURE);
	connection_start(context, &message, sockets[0], sockets[1]);
}

static void on_launcher_gone(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	(void)context;
	_exit(EXIT_SUCCESS);
}

/* Closes the descriptors that pinwrap's caller left open, and allows two for each connection. */
static void settle_descriptors(int channel)
{
	close(SETUP);
	fd_close_others(STDERR_FILENO + 1, &channel, 1);
	fd_raise_limit();
}

static int prepare(struct gateway_state *state, struct error *error)
{
	struct tls *tls = &state->tls;

	if (prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) < 0 ||
	    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the gateway can't forbid a core file");
	signal(SIGPIPE, SIG_IGN);
	/* The system's settings for TLS are in files. */
	if (!OPENSSL_init_ssl(OPENSSL_INIT_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL))
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "the gateway can't start OpenSSL");
	if (credentials_read(SETUP, &state->credentials, error) < 0 ||
	    trust_read_host(&tls->roots, error) < 0 ||
	    authority_make(&tls->authority, &state->credentials, error) < 0 ||
	    trust_write_files(&state->credentials, &tls->roots, tls->authority.certificate, error) <
		    0)
		return -1;
	settle_descriptors(state->credentials.channel);
	state->loop = event_base_new();
	if (!state->loop)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the gateway can't start its loop");

	AUTO(filter) scmp_filter_ctx filter = confine_filter(CONFINE_GATEWAY);

	return confine(filter, error);
}

int main(void)
{
	struct gateway_process *process = xcalloc(1, sizeof(*process));
	struct gateway_state *state = &process->state;
	struct error error = { 0 };

	if (fcntl(SETUP, F_GET_SEALS) < 0) {
		fputs("pinwrap-gateway: this program is for pinwrap to start\n", stderr);
		_exit(2);
	}
	if (prepare(state, &error) < 0) {
		wire_send_fault(CONTROL, &error);
		_exit(EXIT_FAILURE);
	}

	int channel = state->credentials.channel;

	state->report = report;
	process->writable = loop_event(state->loop, channel, EV_WRITE, on_writable, process);
	event_add(loop_event(state->loop, channel, EV_READ | EV_PERSIST, on_handover, state), NULL);
	event_add(loop_event(state->loop, CONTROL, EV_READ, on_launcher_gone, NULL), NULL);
	wire_send(CONTROL, &(struct wire_message){ .kind = WIRE_DONE }, -1);
	event_base_dispatch(state->loop);
	_exit(EXIT_FAILURE);
}

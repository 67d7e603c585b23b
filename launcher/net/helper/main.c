/*
 * pinwrap-net: the sandbox's only way to a network. It stays in the host's network namespace, and
 * gets its sockets in the sandbox's from a child (inside.h), and addresses from another
 * (resolver.h). This file owns the parts, and gives each the others that it uses.
 */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "launcher/net/helper/confine.h"
#include "launcher/net/helper/inside.h"
#include "launcher/net/helper/proposal.h"
#include "launcher/net/helper/syn-monitor.h"

enum {
	SETUP = STDIN_FILENO,
	CONTROL = STDOUT_FILENO,
	/* For the loop, the name server, and a client that is about to be turned away. */
	SPARE_DESCRIPTORS = 64,
	MAX_CONNECTIONS = 4096,
};

struct helper {
	struct event_base *loop;
	struct grants grants;
	struct wire_setup setup;
	bool finishing;
	int inside; /* to the child in the sandbox */
	size_t max_listeners;

	/* Each part uses only those above it. */
	struct deny_log deny_log;
	struct proxy proxy;
	struct hosts hosts;
	struct lookups lookups;
	struct connections connections;
	struct relays relays;
	struct handovers handovers;
	struct dialer dialer;
	struct listeners listeners;
	struct syn_monitor syn_monitor;
	struct dns dns;
	struct proposal proposal;
};

static int read_setup(struct wire_setup *setup, struct error *error)
{
	if (read(SETUP, setup, sizeof(*setup)) == sizeof(*setup) &&
	    strncmp(setup->version, PINWRAP_VERSION, sizeof(setup->version)) == 0)
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "pinwrap-net is of another version");
	return error_hint(error, "install pinwrap whole, with \"meson install\"");
}

/* Closes the descriptors that pinwrap's caller left open. */
static void close_inherited(const struct wire_setup *setup)
{
	const int kept[] = { setup->deny_log, setup->gateway };

	fd_close_others(STDERR_FILENO + 1, kept, ARRAY_SIZE(kept));
}

/* Sets limits so that descriptors can't run out: a connection takes two, a listener one. */
static void share_descriptors(struct helper *helper)
{
	struct rlimit files = { 0 };

	fd_raise_limit();
	getrlimit(RLIMIT_NOFILE, &files);

	size_t third =
		files.rlim_cur > SPARE_DESCRIPTORS ? (files.rlim_cur - SPARE_DESCRIPTORS) / 3 : 0;

	helper->connections.available = third < MAX_CONNECTIONS ? third : MAX_CONNECTIONS;
	helper->max_listeners = third < MAX_LISTENERS ? third : MAX_LISTENERS;
}

/* As fork(). The child has only its end of the channel, as descriptor 0. */
static pid_t start_child(int *channel, struct error *error)
{
	int pair[2];
	pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0 ? -1 : fork();

	if (pid < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper can't start its child");
	if (pid == 0) {
		dup2(pair[1], STDIN_FILENO);
		dup2(STDERR_FILENO, CONTROL);
		close_range(STDERR_FILENO + 1, ~0U, 0);
		return 0;
	}
	close(pair[1]);
	*channel = pair[0];
	return pid;
}

static int start_children(struct helper *helper, struct error *error)
{
	pid_t pid = start_child(&helper->inside, error);

	if (pid == 0)
		inside_main(STDIN_FILENO);
	/* Also if no host is allowed yet: once confined, the helper can start no process. */
	if (pid > 0)
		pid = start_child(&helper->lookups.channel, error);
	if (pid == 0)
		resolver_main(STDIN_FILENO);
	return pid < 0 ? -1 : 0;
}

static int prepare(struct helper *helper, struct error *error)
{
	if (read_setup(&helper->setup, error) < 0)
		return -1;
	for (struct grant host; read(SETUP, &host, sizeof(host)) == sizeof(host);)
		VEC_PUSH(&helper->handovers.hosts, host);
	close_inherited(&helper->setup);
	share_descriptors(helper);
	if (start_children(helper, error) < 0)
		return -1;
	helper->loop = event_base_new();
	if (!helper->loop)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper can't start its loop");
	proxy_configure(&helper->proxy);

	AUTO(filter) scmp_filter_ctx filter = confine_filter(CONFINE_RELAY);

	return confine(filter, error);
}

/* A child ends when its channel does. */
static _Noreturn void shut_down(struct helper *helper, int status)
{
	fd_cleanup(&helper->inside);
	fd_cleanup(&helper->lookups.channel);
	while (process_wait(-1) >= 0)
		continue;
	_exit(status);
}

static int obey(struct helper *helper, struct wire_message *message, int fd)
{
	switch (message->kind) {
	case WIRE_STATUS_FILE:
		helper->deny_log.status_file = fd;
		return 0;
	case WIRE_GRANT:
		message->grant.listener = fd;
		VEC_PUSH(&helper->proposal.staged, message->grant);
		return 0;
	case WIRE_PROPOSE:
		/* What came before is judged by the grants that it met. */
		syn_monitor_catch_up(&helper->syn_monitor);
		return proposal_settle(&helper->proposal, CONTROL, message->allowlist);
	case WIRE_LIST:
		syn_monitor_catch_up(&helper->syn_monitor);
		deny_log_list(&helper->deny_log, message->since);
		return wire_send(CONTROL, &(struct wire_message){ .kind = WIRE_DONE }, -1);
	case WIRE_FINISH:
		helper->finishing = true;
		return event_base_loopexit(helper->loop,
					   &(struct timeval){ .tv_sec = DRAIN_SECONDS });
	default:
		return -1;
	}
}

/* At their end without a WIRE_FINISH, pinwrap has given up or was killed. */
static void take_messages(struct helper *helper)
{
	while (recv(CONTROL, &(char){ 0 }, 1, MSG_PEEK | MSG_DONTWAIT) >= 0 || errno != EAGAIN) {
		struct wire_message message;
		int fd;

		if (wire_receive(CONTROL, &message, &fd) < 0 || obey(helper, &message, fd) < 0)
			shut_down(helper, 1);
	}
}

static void on_message(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	take_messages(context);
}

static void on_yield(struct dns *dns)
{
	take_messages(CONTAINER_OF(dns, struct helper, dns));
}

static void on_child_gone(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	shut_down(context, 1);
}

static void on_answer(evutil_socket_t fd, short what, void *context)
{
	struct helper *helper = context;

	(void)fd;
	(void)what;
	if (lookups_receive(&helper->lookups) < 0)
		shut_down(helper, 1);
}

static void link_parts(struct helper *helper)
{
	hosts_init(&helper->hosts);
	helper->relays.loop = helper->loop;
	helper->relays.connections = &helper->connections;
	helper->handovers.channel = helper->setup.gateway;
	helper->handovers.connections = &helper->connections;
	helper->handovers.deny_log = &helper->deny_log;
	helper->dialer = (struct dialer){
		.loop = helper->loop,
		.connections = &helper->connections,
		.relays = &helper->relays,
		.handovers = &helper->handovers,
		.lookups = &helper->lookups,
		.proxy = &helper->proxy,
		.deny_log = &helper->deny_log,
		.inside = helper->inside,
	};
	helper->listeners = (struct listeners){
		.loop = helper->loop,
		.grants = &helper->grants,
		.dialer = &helper->dialer,
		.hosts = &helper->hosts,
		.inside = helper->inside,
		.available = helper->max_listeners,
	};
	helper->syn_monitor = (struct syn_monitor){ .grants = &helper->grants,
						    .hosts = &helper->hosts,
						    .deny_log = &helper->deny_log };
	helper->dns = (struct dns){ .grants = &helper->grants,
				    .listeners = &helper->listeners,
				    .deny_log = &helper->deny_log,
				    .yield = on_yield };
	helper->proposal.grants = &helper->grants;
	helper->proposal.listeners = &helper->listeners;
	helper->proposal.dns = &helper->dns;
	helper->proposal.deny_log = &helper->deny_log;
}

/* The socket for the routes is the launcher's: it is closed here before the sandbox is heard. */
static int attach(struct helper *helper, int network_namespace, struct error *error)
{
	int sockets[INSIDE_SOCKETS];

	link_parts(helper);
	deny_log_open(&helper->deny_log, helper->loop, &helper->setup);
	if (inside_attach(helper->inside, network_namespace, sockets, error) < 0)
		return -1;
	syn_monitor_start(&helper->syn_monitor, helper->loop, sockets[INSIDE_RAW_IPV4],
			  sockets[INSIDE_RAW_IPV6], sockets[INSIDE_SERVERS]);
	wire_send(CONTROL, &(struct wire_message){ .kind = WIRE_DONE }, sockets[INSIDE_ROUTES]);
	close(sockets[INSIDE_ROUTES]);
	return 0;
}

static void serve(struct helper *helper)
{
	handovers_serve(&helper->handovers, helper->loop);
	event_add(loop_event(helper->loop, CONTROL, EV_READ | EV_PERSIST, on_message, helper),
		  NULL);
	event_add(loop_event(helper->loop, helper->inside, EV_READ, on_child_gone, helper), NULL);
	event_add(loop_event(helper->loop, helper->lookups.channel, EV_READ | EV_PERSIST, on_answer,
			     helper),
		  NULL);
	/* All that the sandbox sent is readable by the time that WIRE_FINISH arrives. */
	while (!helper->finishing || connections_have_unsent(&helper->connections)) {
		if (event_base_loop(helper->loop, EVLOOP_ONCE) != 0 ||
		    event_base_got_exit(helper->loop))
			return;
	}
}

int main(void)
{
	struct helper *helper = xcalloc(1, sizeof(*helper));
	struct error error = { 0 };
	struct wire_message message;
	int network_namespace = -1;

	if (fcntl(SETUP, F_GET_SEALS) < 0) {
		fputs("pinwrap-net: this program is for pinwrap to start\n", stderr);
		_exit(2);
	}
	helper->inside = -1;
	helper->lookups.channel = -1;

	/* A fault is sent as the reply to WIRE_ATTACH, since the launcher reads nothing before. */
	int prepared = prepare(helper, &error);

	if (wire_receive(CONTROL, &message, &network_namespace) < 0)
		shut_down(helper, 1);
	if (prepared < 0 || attach(helper, network_namespace, &error) < 0) {
		wire_send_fault(CONTROL, &error);
		shut_down(helper, 1);
	}
	close(network_namespace);
	serve(helper);
	connections_log_unsent(&helper->connections, &helper->deny_log);
	deny_log_flush(&helper->deny_log);
	shut_down(helper, 0);
}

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
#include "launcher/net/helper/dial.h"
#include "launcher/net/helper/dns.h"
#include "launcher/net/helper/inside.h"
#include "launcher/net/helper/listeners.h"
#include "launcher/net/helper/syn-monitor.h"

enum {
	RULES = STDIN_FILENO,
	CONTROL = STDOUT_FILENO,
	/* For the loop, the name server, and a client that is about to be turned away. */
	SPARE_DESCRIPTORS = 64,
	MAX_CONNECTIONS = 4096,
	MAX_LISTENERS = 4096,
};

struct helper {
	struct event_base *loop;
	struct grants grants;
	bool allowlist;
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
	struct dialer dialer;
	struct listeners listeners;
	struct syn_monitor syn_monitor;
	struct dns dns;
};

static int read_rules(struct helper *helper, struct error *error)
{
	struct wire_setup setup;
	struct grant grant;

	if (read(RULES, &setup, sizeof(setup)) != sizeof(setup) ||
	    strncmp(setup.version, PINWRAP_VERSION, sizeof(setup.version)) != 0) {
		error_set(error, ERROR_SANDBOX_UNAVAILABLE, "pinwrap-net is of another version");
		return error_hint(error, "install pinwrap whole, with \"meson install\"");
	}
	helper->allowlist = setup.allowlist;
	helper->deny_log.file = setup.deny_log;
	while (read(RULES, &grant, sizeof(grant)) == sizeof(grant))
		VEC_PUSH(&helper->grants, grant);
	return 0;
}

static int compare_descriptors(const void *one, const void *other)
{
	return *(const int *)one - *(const int *)other;
}

/* Closes the descriptors that pinwrap's caller left open. Returns how many others it keeps. */
static size_t close_inherited(const struct helper *helper)
{
	VEC(int) kept = { 0 };
	unsigned next = STDERR_FILENO + 1;

	VEC_PUSH(&kept, helper->deny_log.file);
	VEC_EACH (grant, &helper->grants) {
		if (grant->kind == GRANT_PUBLISH)
			VEC_PUSH(&kept, grant->listener);
	}
	qsort(kept.items, kept.count, sizeof(*kept.items), compare_descriptors);
	VEC_EACH (fd, &kept) {
		if ((unsigned)*fd > next)
			close_range(next, (unsigned)*fd - 1, 0);
		next = (unsigned)*fd + 1;
	}
	close_range(next, ~0U, 0);
	free(kept.items);
	return kept.count;
}

/* Sets limits so that descriptors can't run out: a connection takes two, a listener one. */
static void share_descriptors(struct helper *helper, size_t in_use)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	getrlimit(RLIMIT_NOFILE, &files);

	size_t taken = in_use + SPARE_DESCRIPTORS;
	size_t third = files.rlim_cur > taken ? (files.rlim_cur - taken) / 3 : 0;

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
		inside_main(STDIN_FILENO, &helper->grants, helper->allowlist);
	if (pid > 0 && helper->allowlist)
		pid = start_child(&helper->lookups.channel, error);
	if (pid == 0)
		resolver_main(STDIN_FILENO);
	return pid < 0 ? -1 : 0;
}

static int prepare(struct helper *helper, struct error *error)
{
	if (read_rules(helper, error) < 0)
		return -1;
	share_descriptors(helper, close_inherited(helper));
	if (start_children(helper, error) < 0)
		return -1;
	helper->loop = event_base_new();
	if (!helper->loop)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper can't start its loop");
	if (helper->allowlist && proxy_configure(&helper->proxy, error) < 0)
		return -1;

	AUTO(filter) scmp_filter_ctx filter = confine_filter(CONFINE_RELAY);

	return confine(filter, error);
}

static void link_parts(struct helper *helper)
{
	helper->relays.loop = helper->loop;
	helper->relays.connections = &helper->connections;
	helper->dialer = (struct dialer){
		.loop = helper->loop,
		.connections = &helper->connections,
		.relays = &helper->relays,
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
	helper->syn_monitor =
		(struct syn_monitor){ &helper->grants, &helper->hosts, &helper->deny_log };
	helper->dns = (struct dns){ &helper->grants, &helper->listeners, &helper->deny_log };
}

static int attach(struct helper *helper, int network_namespace, struct error *error)
{
	int raw_socket = -1;

	link_parts(helper);
	if (wire_send(helper->inside, &(struct wire_message){ .kind = WIRE_ATTACH },
		      network_namespace) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper did not answer");
	if (wire_take_answer(helper->inside, &raw_socket, error) < 0 ||
	    listeners_open(&helper->listeners, error) < 0)
		return -1;
	if (!helper->allowlist)
		return 0;
	syn_monitor_start(&helper->syn_monitor, helper->loop, raw_socket);
	return dns_serve(&helper->dns, helper->loop, helper->inside, error);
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

/* Without a WIRE_FINISH, pinwrap has given up or was killed; or the child is gone. */
static void on_message(evutil_socket_t fd, short what, void *context)
{
	struct helper *helper = context;
	struct wire_message message;

	(void)what;
	if (wire_receive(fd, &message, NULL) < 0 || fd != CONTROL)
		shut_down(helper, 1);
	helper->finishing = true;
	event_base_loopexit(helper->loop, &(struct timeval){ .tv_sec = DRAIN_SECONDS });
}

static void on_answer(evutil_socket_t fd, short what, void *context)
{
	struct helper *helper = context;

	(void)fd;
	(void)what;
	if (lookups_receive(&helper->lookups) < 0)
		shut_down(helper, 1);
}

static void serve(struct helper *helper)
{
	event_add(loop_event(helper->loop, CONTROL, EV_READ | EV_PERSIST, on_message, helper),
		  NULL);
	event_add(loop_event(helper->loop, helper->inside, EV_READ, on_message, helper), NULL);
	if (helper->allowlist)
		event_add(loop_event(helper->loop, helper->lookups.channel, EV_READ | EV_PERSIST,
				     on_answer, helper),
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

	if (fcntl(RULES, F_GET_SEALS) < 0) {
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
	wire_send(CONTROL, &(struct wire_message){ .kind = WIRE_DONE }, -1);
	close(network_namespace);
	serve(helper);
	connections_log_unsent(&helper->connections, &helper->deny_log);
	shut_down(helper, 0);
}

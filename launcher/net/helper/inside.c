#include "launcher/net/helper/inside.h"

#include <linux/netlink.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/net/helper/confine.h"
#include "launcher/net/helper/servers.h"
#include "launcher/net/helper/syn-monitor.h"

/* Whoever made a user namespace has every capability in it, and so needs none out here. */
static int enter(int network_namespace, struct error *error)
{
	AUTO(fd) int owner = ioctl(network_namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0 ||
	    setns(network_namespace, CLONE_NEWNET) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper can't enter the sandbox");
	return 0;
}

static int open_sockets(int sockets[INSIDE_SOCKETS], struct error *error)
{
	sockets[INSIDE_ROUTES] = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	if (sockets[INSIDE_ROUTES] < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't set the sandbox's routes");
	sockets[INSIDE_RAW_IPV4] = syn_monitor_socket(AF_INET);
	if (sockets[INSIDE_RAW_IPV4] < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't watch for refused connections");
	sockets[INSIDE_RAW_IPV6] = syn_monitor_socket(AF_INET6);
	sockets[INSIDE_SERVERS] = servers_socket();
	return 0;
}

static int set_up(int channel, struct error *error)
{
	AUTO(filter) scmp_filter_ctx filter = confine_filter(CONFINE_INSIDE);
	AUTO(fd) int network_namespace = -1;
	int sockets[INSIDE_SOCKETS];
	struct wire_message message;

	if (wire_receive(channel, &message, &network_namespace) < 0)
		_exit(0);
	if (enter(network_namespace, error) < 0 || open_sockets(sockets, error) < 0 ||
	    confine(filter, error) < 0)
		return -1;
	for (size_t i = 0; i < INSIDE_SOCKETS; i++) {
		wire_send(channel, &(struct wire_message){ .kind = WIRE_DONE }, sockets[i]);
		fd_cleanup(&sockets[i]);
	}
	return 0;
}

_Noreturn void inside_main(int channel)
{
	struct error error = { 0 };
	struct wire_message request;

	if (set_up(channel, &error) < 0) {
		wire_send_fault(channel, &error);
		_exit(1);
	}
	/* The filter limits what can be asked for. */
	while (wire_receive(channel, &request, NULL) == 0) {
		int type = request.type | SOCK_NONBLOCK | SOCK_CLOEXEC;
		AUTO(fd) int fd = socket(request.family, type, 0);

		wire_send(channel,
			  &(struct wire_message){ .kind = WIRE_DONE, .number = fd < 0 ? errno : 0 },
			  fd);
	}
	_exit(0);
}

int inside_attach(int channel, int network_namespace, int sockets[INSIDE_SOCKETS],
		  struct error *error)
{
	if (wire_send(channel, &(struct wire_message){ .kind = WIRE_ATTACH }, network_namespace) <
	    0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper did not answer");
	for (size_t i = 0; i < INSIDE_SOCKETS; i++)
		if (wire_take_answer(channel, &sockets[i], error) < 0)
			return -1;
	return 0;
}

int inside_socket(int channel, int family, int type)
{
	struct wire_message message = { .kind = WIRE_SOCKET, .family = family, .type = type };
	int fd = -1;

	if (wire_send(channel, &message, -1) < 0 || wire_receive(channel, &message, &fd) < 0)
		return -1;
	/* The kernel drops a descriptor for which the receiver has no room. */
	if (fd < 0)
		errno = message.number ? message.number : EMFILE;
	return fd;
}

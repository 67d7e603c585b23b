#include "launcher/net/shared-ports.h"

#include <seccomp.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/net/address.h"

enum {
	LARGEST_TABLE = 16 << 20
};

/* The port of a bind to every address, or 0. */
static uint16_t wildcard_port(const struct seccomp_notif *request)
{
	union address address = { 0 };

	if (request->data.nr != seccomp_syscall_resolve_name_arch(request->data.arch, "bind") ||
	    notification_peek(request, request->data.args[1], &address, sizeof(address)) < 0)
		return 0;
	if (address.any.sa_family == AF_INET && address.v4.sin_addr.s_addr == INADDR_ANY)
		return address_port(&address);
	if (address.any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
		return address_port(&address);
	return 0;
}

static bool is_allowed(const struct network_policy *policy, uint16_t port)
{
	VEC_EACH (rule, &policy->allow)
		if (rule->port == port)
			return true;
	return false;
}

static void read_proc(const struct notification *call, const char *name, struct buffer *text)
{
	AUTO(string) char *path = xasprintf("/proc/%u/%s", call->request.pid, name);

	fd_read_file(AT_FDCWD, path, LARGEST_TABLE, text);
}

/* The caller may be any thread of its process. */
static int take_socket(const struct notification *call)
{
	static const char key[] = "\nTgid:";
	AUTO(buffer) struct buffer status = { 0 };

	read_proc(call, "status", &status);

	const char *line = status.data ? strstr(status.data, key) : NULL;
	AUTO(fd)
	int process =
		line ? (int)syscall(SYS_pidfd_open, strtol(line + strlen(key), NULL, 10), 0) : -1;

	if (process < 0 || !notification_is_pending(call))
		return -1;
	return (int)syscall(SYS_pidfd_getfd, process, (int)call->request.data.args[0], 0);
}

static int option_of(int socket, int level, int name)
{
	int value = 0;

	getsockopt(socket, level, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

static bool is_still_open(const struct notification *call, ino_t socket)
{
	AUTO(buffer) struct buffer tables = { 0 };
	/* The columns "timeout" and "inode". */
	AUTO(string) char *columns = xasprintf("  0 %ju ", (uintmax_t)socket);

	read_proc(call, "net/tcp", &tables);
	read_proc(call, "net/tcp6", &tables);
	return tables.data && strstr(tables.data, columns);
}

static struct shared_port *find_or_add(struct shared_ports *shared, uint16_t port)
{
	VEC_EACH (entry, &shared->list)
		if (entry->port == port)
			return entry;
	return VEC_PUSH(&shared->list, (struct shared_port){ port, 0 });
}

void shared_ports_admit(struct shared_ports *shared, const struct network_policy *policy,
			const struct notification *call)
{
	uint16_t port = wildcard_port(&call->request);
	AUTO(fd) int socket = port && is_allowed(policy, port) ? take_socket(call) : -1;
	struct stat status;

	if (socket < 0 || option_of(socket, SOL_SOCKET, SO_PROTOCOL) != IPPROTO_TCP ||
	    option_of(socket, IPPROTO_IPV6, IPV6_V6ONLY) || fstat(socket, &status) < 0)
		return;

	struct shared_port *entry = find_or_add(shared, port);

	/* A second server must find the port in use, not take half of the first one's clients. */
	if (entry->socket && is_still_open(call, entry->socket))
		return;
	entry->socket = status.st_ino;
	setsockopt(socket, SOL_SOCKET, SO_REUSEPORT, &(int){ 1 }, sizeof(int));
}

void shared_ports_cleanup(struct shared_ports *shared)
{
	free(shared->list.items);
	*shared = (struct shared_ports){ 0 };
}

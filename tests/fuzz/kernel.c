/* The input is in turn each file of a process in /proc, two packets, and a list of servers. */
#include <sys/socket.h>

#include "launcher/limits/memory-sample.h"
#include "launcher/net/helper/servers.h"
#include "launcher/net/helper/syn-monitor.h"
#include "tests/fuzz/files.h"

int LLVMFuzzerInitialize(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
ssize_t __wrap_recvfrom(int fd, void *bytes, size_t size, int flags, union address *sender,
			const socklen_t *length);

/* The linker puts this in the place of recvfrom(), so that each packet is from localhost. */
ssize_t __wrap_recvfrom(int fd, void *bytes, size_t size, int flags, union address *sender,
			const socklen_t *length)
{
	(void)length;
	*sender = address_ipv4(INADDR_LOOPBACK, 0);
	return recv(fd, bytes, size, flags);
}

int LLVMFuzzerInitialize(void)
{
	static const char *const names[] = { "2/stat",         "2/status", "2/maps",  "2/smaps",
					     "2/smaps_rollup", "3/stat",   "3/status" };

	enter_directory("kernel");
	write_text("text", "");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		write_text(names[i], "");
		if (unlink(names[i]) < 0 || link("text", names[i]) < 0)
			abort();
	}
	return 0;
}

static void check_proc(void)
{
	AUTO(fd) int proc = fd_open(AT_FDCWD, ".", O_RDONLY);
	AUTO(fd) int segments = fd_open(AT_FDCWD, "text", O_RDONLY);
	AUTO(proc_sample) struct proc_sample sample = { 0 };
	AUTO(spike) struct spike spike = { 0 };
	struct memory_sample memory = { .proc = proc, .segments = segments, .spike = &spike };
	struct reading reading = { 0 };

	/* Some figures count only from the second reading on. */
	for (int i = 0; i < 2; i++) {
		if (proc_sample_take(&sample, proc, UINT64_MAX, &reading) < 0)
			abort();
		memory_sample_measure(&memory, &sample, 0, &reading);
	}
}

/* A socket from which the input can be received, and which takes a request. */
static int socket_with(const uint8_t *data, size_t size, int *other_end)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) < 0 ||
	    send(ends[1], data, size, 0) < 0)
		abort();
	*other_end = ends[1];
	return ends[0];
}

/* The packet comes by IPv4, and by IPv6, for which it starts at its TCP header. */
static void deliver(struct syn_monitor monitor, const uint8_t *data, size_t size)
{
	AUTO(fd) int ipv4_sender = -1;
	AUTO(fd) int ipv6_sender = -1;
	AUTO(fd) int ipv4 = socket_with(data, size, &ipv4_sender);
	AUTO(fd) int ipv6 = socket_with(data, size, &ipv6_sender);

	monitor.ipv4 = ipv4;
	monitor.ipv6 = ipv6;
	syn_monitor_catch_up(&monitor);
}

static void check_packets(const uint8_t *data, size_t size)
{
	AUTO(fd) int file = fd_from_bytes("", 0);
	struct event_base *loop = event_base_new();
	struct wire_setup setup = { .deny_log = file };
	struct deny_log log;
	struct hosts hosts;
	struct syn_monitor monitor = { &(struct grants){ 0 }, &hosts, &log, -1, -1, -1 };

	hosts_init(&hosts);
	deny_log_open(&log, loop, &setup);
	deliver(monitor, data, size / 2);
	deliver(monitor, data + size / 2, size - size / 2);
	VEC_EACH (entry, &log.entries)
		if (entry->port == 0)
			abort();
	free(log.entries.items);
	event_free(log.timer);
	event_base_free(loop);
}

static void check_servers(const uint8_t *data, size_t size)
{
	AUTO(fd) int other_end = -1;
	AUTO(fd) int answers = socket_with(data, size, &other_end);
	struct port_set ports = { 0 };

	servers_list(answers, &ports);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	write_file("text", data, size);
	check_proc();
	check_packets(data, size);
	check_servers(data, size);
	return 0;
}

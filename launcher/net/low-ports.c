#include "launcher/net/low-ports.h"

#include <sched.h>

#include "base/fd.h"

void low_ports_open(int process)
{
	AUTO(fd) int network = openat(process, "ns/net", O_RDONLY | O_CLOEXEC);

	/* The setting is that of the network in which it is opened. */
	if (network < 0 || setns(network, CLONE_NEWNET) < 0)
		return;

	AUTO(fd)
	int setting = open("/proc/sys/net/ipv4/ip_unprivileged_port_start", O_WRONLY | O_CLOEXEC);

	if (setting >= 0)
		fd_write_all(setting, "0", 1);
}

#include "launcher/limits/sched-boost.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool sched_boost_is_needed(void)
{
	struct stat proc;

	return getuid() == 0 && (stat("/proc", &proc) < 0 || proc.st_uid == 0);
}

int sched_boost_grant(pid_t pid)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	/* Some kernels give a cgroup no real-time share. */
	if (sched_setscheduler(pid, SCHED_FIFO | SCHED_RESET_ON_FORK, &lowest) == 0)
		return 0;
	return setpriority(PRIO_PROCESS, (id_t)pid, PRIO_MIN);
}

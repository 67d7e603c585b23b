#include "launcher/limits/delegation.h"

#include <fnmatch.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "launcher/limits/counter.h"

static const char hierarchy[] = "/sys/fs/cgroup";

/* pinwrap's own cgroup, as a path of the file system. The caller frees it. */
static char *own_path(void)
{
	AUTO(string) char *text = counter_text(AT_FDCWD, "/proc/self/cgroup");
	AUTO(strings) struct strings lines = { 0 };

	strings_split(&lines, text ? text : "", "\n");
	VEC_EACH (line, &lines)
		if (text_starts_with(*line, "0::/") && !path_has_dotdot(*line + strlen("0::")))
			return path_join(hierarchy, *line + strlen("0::/"));
	return NULL;
}

static bool lists(int cgroup, const char *file, const char *controller)
{
	AUTO(string) char *text = counter_text(cgroup, file);
	AUTO(strings) struct strings names = { 0 };

	strings_split(&names, text ? text : "", " \n");
	return strings_contain(&names, controller);
}

static bool reads(int cgroup, const char *file, const char *start)
{
	AUTO(string) char *text = counter_text(cgroup, file);

	return !text || text_starts_with(text, start);
}

/* Root may write anywhere, so for root it takes systemd's mark, or the top of the hierarchy. */
static bool is_delegated(int cgroup, const char *path)
{
	if (faccessat(cgroup, "cgroup.procs", W_OK, 0) < 0 || faccessat(cgroup, ".", W_OK, 0) < 0)
		return false;
	return geteuid() != 0 || strcmp(path, hierarchy) == 0 ||
	       fgetxattr(cgroup, "user.delegate", NULL, 0) > 0 ||
	       fgetxattr(cgroup, "trusted.delegate", NULL, 0) > 0;
}

/* pinwrap itself, or a process of the network helper's session. */
static bool is_ours(pid_t pid)
{
	AUTO(string) char *leader = xasprintf("/proc/%d/status", getsid(pid));

	return pid == getpid() || counter_read(AT_FDCWD, leader, "PPid:") == (uint64_t)getpid();
}

static bool step_aside(int cgroup)
{
	AUTO(string) char *text = counter_text(cgroup, "cgroup.procs");
	AUTO(strings) struct strings members = { 0 };

	strings_split(&members, text ? text : "", "\n");
	VEC_EACH (member, &members)
		if (!is_ours((pid_t)counter_find(*member, "")))
			return false;
	if (mkdirat(cgroup, "supervisor", 0755) < 0 && errno != EEXIST)
		return false;
	VEC_EACH (member, &members)
		if (counter_write(cgroup, "supervisor/cgroup.procs", *member) < 0)
			return false;
	return true;
}

/* A cgroup that holds processes can't give its children controllers, so pinwrap's step aside. */
static bool vacate(int cgroup)
{
	/* The second time is for a child that the helper started during the first. */
	if (!lists(cgroup, "cgroup.controllers", "memory") || !step_aside(cgroup) ||
	    !step_aside(cgroup) || counter_write(cgroup, "cgroup.subtree_control", "+memory") < 0)
		return false;
	counter_write(cgroup, "cgroup.subtree_control", "+pids");
	return true;
}

static int open_below(const char *path)
{
	AUTO(fd) int own = fd_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);

	if (own < 0 || !is_delegated(own, path))
		return -1;
	return lists(own, "cgroup.subtree_control", "memory") || vacate(own) ? fd_steal(&own) : -1;
}

/* Beside pinwrap's cgroup the command would escape that one's limits, so it must have none. */
static int open_beside(const char *path)
{
	static const char *const limits[] = { "memory.max", "memory.high", "cpu.max" };
	AUTO(string) char *parent_path = path_parent(path);
	AUTO(fd) int own = fd_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY);
	AUTO(fd) int parent = fd_open(AT_FDCWD, parent_path, O_RDONLY | O_DIRECTORY);

	if (own < 0 || parent < 0 || !is_delegated(parent, parent_path) ||
	    !lists(parent, "cgroup.subtree_control", "memory"))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		if (!reads(own, limits[i], "max"))
			return -1;
	return reads(own, "cpuset.cpus", "\n") ? fd_steal(&parent) : -1;
}

static bool call_systemd(const char *unit)
{
	AUTO(string)
	char *words = xasprintf(
		"busctl --%s call org.freedesktop.systemd1 /org/freedesktop/systemd1 "
		"org.freedesktop.systemd1.Manager StartTransientUnit ssa(sv)a(sa(sv)) %s fail 3 "
		"PIDs au 1 %d Delegate b true CollectMode s inactive-or-failed 0",
		geteuid() == 0 ? "system" : "user", unit, getpid());
	AUTO(string) char *runtime = xasprintf("XDG_RUNTIME_DIR=/run/user/%u", geteuid());
	AUTO(strings) struct strings argv = { 0 };

	strings_split(&argv, words, " ");

	pid_t pid = process_spawn(&(struct process){ .program = "/usr/bin/busctl",
						     .argv = argv.items,
						     .environment = (char *[]){ runtime, NULL },
						     .streams = { -1, -1, -1 } });

	return pid > 0 && process_wait(pid) == 0;
}

/* A login's cgroup is root's, and only the service manager can move a process out of it. */
static int open_in_new_scope(void)
{
	const uint64_t patience = 25 * SECOND; /* as busctl's own */
	uintmax_t stamp = clock_now();
	AUTO(string) char *unit = xasprintf("pinwrap-%d-%jx.scope", getpid(), stamp);

	if (!call_systemd(unit))
		return -1;
	/* The call only queues a job, and no descriptor tells a process that it was moved. */
	for (uint64_t deadline = clock_now() + patience; clock_now() < deadline; poll(NULL, 0, 1)) {
		AUTO(string) char *path = own_path();

		if (path && strcmp(path_name(path), unit) == 0)
			return open_below(path);
	}
	return -1;
}

int delegation_open(const char **obstacle)
{
	struct statfs system;

	*obstacle = "/sys/fs/cgroup is not a cgroup v2 hierarchy";
	if (statfs(hierarchy, &system) < 0 || system.f_type != CGROUP2_SUPER_MAGIC)
		return -1;

	AUTO(string) char *path = own_path();
	int parent = path ? open_below(path) : -1;

	*obstacle = "no cgroup with the memory controller is delegated to this process";
	if (parent >= 0 || !path)
		return parent;
	/* A service or a scheduler's job keeps its processes: only a login may be left. */
	if (fnmatch("*/user-*.slice/session-*.scope", path, 0) == 0)
		return open_in_new_scope();
	return strcmp(path, hierarchy) == 0 ? -1 : open_beside(path);
}

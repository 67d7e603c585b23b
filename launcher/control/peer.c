#include "launcher/control/peer.h"

#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"

enum {
	LARGEST_STATUS = 1 << 20
};

static bool shares_namespace(int process, const char *own_path)
{
	struct stat own, theirs;

	return stat(own_path, &own) == 0 &&
	       fstatat(process, strstr(own_path, "ns/"), &theirs, 0) == 0 &&
	       fd_same_file(&own, &theirs);
}

bool peer_check(struct peer *peer, int socket)
{
	struct ucred credentials;
	socklen_t size = sizeof(credentials);

	if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) < 0 ||
	    credentials.uid != geteuid())
		return false;

	AUTO(string) char *path = xasprintf("/proc/%d", credentials.pid);

	peer->pid = credentials.pid;
	peer->process = open(path, O_PATH | O_CLOEXEC);
	return peer->process >= 0 && shares_namespace(peer->process, "/proc/self/ns/user") &&
	       shares_namespace(peer->process, "/proc/self/ns/mnt") &&
	       shares_namespace(peer->process, "/proc/self/ns/pid") &&
	       getrandom(&peer->challenge, sizeof(peer->challenge), 0) == sizeof(peer->challenge) &&
	       setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) == 0;
}

bool peer_is_proven(const struct peer *peer, pid_t sender, uint64_t echo)
{
	/* The directory of a process that is gone stays empty, whoever gets its number. */
	return sender == peer->pid && echo == peer->challenge &&
	       faccessat(peer->process, "ns", F_OK, 0) == 0;
}

bool peer_is_suspended(const struct peer *peer)
{
	AUTO(buffer) struct buffer status = { 0 };

	return fd_read_file(peer->process, "status", LARGEST_STATUS, &status) == 0 && status.data &&
	       strstr(status.data, "\nState:\tT");
}

void peer_cleanup(struct peer *peer)
{
	fd_cleanup(&peer->process);
}

#include "launcher/init/landlock.h"

#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From <linux/landlock.h> of Linux 6.12, which is newer than many distributions' headers. */
enum {
	CREATE_RULESET_VERSION = 1,
	SCOPE_ABSTRACT_UNIX_SOCKET = 1,
	FIRST_ABI_WITH_SCOPES = 6,
	/* The same on x86-64 and arm64. */
	CALL_CREATE_RULESET = 444,
	CALL_RESTRICT_SELF = 446,
};

struct ruleset {
	uint64_t handled_access_fs;
	uint64_t handled_access_net;
	uint64_t scoped;
};

bool landlock_can_scope_sockets(void)
{
	return syscall(CALL_CREATE_RULESET, NULL, 0UL, CREATE_RULESET_VERSION) >=
	       FIRST_ABI_WITH_SCOPES;
}

int landlock_scope_sockets(void)
{
	const struct ruleset ruleset = { .scoped = SCOPE_ABSTRACT_UNIX_SOCKET };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) < 0)
		return -1;

	int fd = (int)syscall(CALL_CREATE_RULESET, &ruleset, sizeof(ruleset), 0);

	if (fd < 0)
		return -1;

	int result = (int)syscall(CALL_RESTRICT_SELF, fd, 0);

	close(fd);
	return result;
}

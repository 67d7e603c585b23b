#include "launcher/bwrap/call.h"

#include "base/fd.h"

void bwrap_call_add_words(struct bwrap_call *call, const char *const *words)
{
	while (*words)
		strings_add(&call->argv, *words++);
}

void bwrap_call_add_fd(struct bwrap_call *call, const char *prefix, int fd)
{
	if (fd < 0 && !call->failure)
		call->failure = errno;
	if (fd >= 0)
		VEC_PUSH(&call->fds, fd);
	strings_take(&call->argv, xasprintf("%s%d", prefix, fd));
}

void bwrap_call_cleanup(struct bwrap_call *call)
{
	VEC_EACH (fd, &call->fds)
		fd_cleanup(fd);
	free(call->fds.items);
	strings_cleanup(&call->argv);
	fd_cleanup(&call->pipes.info);
	fd_cleanup(&call->pipes.block);
}

#include "launcher/toolchain/host-file.h"

#include "base/fd.h"
#include "launcher/mount/resolve.h"

enum {
	LARGEST_FILE = 256 << 10
};

bool host_file_read(const struct sources *sources, const char *path, struct buffer *content)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	buffer_truncate(content, 0);
	errno = 0;
	if (path[0] != '/' || resolve_path(path, &resolved) < 0 ||
	    !S_ISREG(resolved.status.st_mode))
		return false;
	VEC_EACH (link, &resolved.links)
		if (sources_writer(sources, *link))
			return false;

	AUTO(fd) int fd = fd_reopen(resolved.fd, O_RDONLY);

	return fd >= 0 && fd_read_all(fd, LARGEST_FILE, content) == 0 && content->length > 0;
}

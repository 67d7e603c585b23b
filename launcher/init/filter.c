#include "launcher/init/filter.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"

int init_filter_read(int fd, struct buffer *filter)
{
	if (lseek(fd, 0, SEEK_SET) < 0)
		return -1;
	return fd_read_all(fd, BPF_MAXINSNS * sizeof(struct sock_filter), filter);
}

int init_filter_load(const struct buffer *filter, unsigned long flags)
{
	struct sock_fprog program = { (unsigned short)(filter->length / sizeof(struct sock_filter)),
				      (struct sock_filter *)filter->data };

	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

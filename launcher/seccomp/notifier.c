#include "launcher/seccomp/notifier.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/fd.h"

/* Linux 6.6, and newer than some distributions' headers. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

int notifier_attach(struct notifier *notifier, int listener, struct error *error)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = listener };

	VEC_PUSH(&notifier->listeners, listener);
	if (notifier->events < 0)
		notifier->events = epoll_create1(EPOLL_CLOEXEC);
	/* Only for speed: the caller and the supervisor take turns on one processor. */
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
	if (epoll_ctl(notifier->events, EPOLL_CTL_ADD, listener, &event) < 0)
		return error_errno(error, ERROR_IO, "can't listen to the command's calls");
	return 0;
}

static void detach(struct notifier *notifier, int listener)
{
	epoll_ctl(notifier->events, EPOLL_CTL_DEL, listener, NULL);
	VEC_EACH (other, &notifier->listeners)
		if (*other == listener)
			*other = notifier->listeners.items[--notifier->listeners.count];
	close(listener);
}

static struct loop_wait await_call(struct loop_source *source)
{
	const struct notifier *notifier = CONTAINER_OF(source, struct notifier, source);

	/* Only a direct wait lets the two take turns on one processor. */
	return loop_readable(notifier->listeners.count == 1 ? notifier->listeners.items[0]
							    : notifier->events);
}

static int answer_call(struct loop_source *source, short events, struct error *error)
{
	struct notifier *notifier = CONTAINER_OF(source, struct notifier, source);
	struct epoll_event event;

	(void)events;
	if (epoll_wait(notifier->events, &event, 1, 0) != 1)
		return 0;

	int listener = event.data.fd;
	struct notification call = { .listener = listener };

	if (!(event.events & EPOLLIN)) {
		if (event.events & EPOLLHUP)
			detach(notifier, listener);
		return 0;
	}
	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call.request) == 0) {
		int number = notifier->decide(notifier, &call);
		struct seccomp_notif_resp answer = {
			.id = call.request.id,
			.error = -number,
			.flags = number ? 0 : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE,
		};

		if (TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer)) == 0)
			return 0;
	}
	/* ENOENT: a signal took the caller out of the call. */
	if (errno == ENOENT || errno == EINTR)
		return 0;
	return error_errno(error, ERROR_IO, "can't answer a call of the command's");
}

void notifier_join(struct notifier *notifier, struct loop *loop)
{
	notifier->source = (struct loop_source){ await_call, answer_call };
	loop_add(loop, &notifier->source);
}

void notifier_cleanup(struct notifier *notifier)
{
	fd_cleanup(&notifier->events);
	VEC_EACH (listener, &notifier->listeners)
		fd_cleanup(listener);
	free(STEAL(notifier->listeners.items));
	notifier->listeners.count = notifier->listeners.capacity = 0;
}

ssize_t notification_peek(const struct seccomp_notif *request, uint64_t address, void *bytes,
			  size_t size)
{
	struct iovec here = { bytes, size };
	struct iovec there = { (void *)(uintptr_t)address, size };

	return process_vm_readv((pid_t)request->pid, &here, 1, &there, 1, 0);
}

bool notification_is_pending(const struct notification *notification)
{
	return ioctl(notification->listener, SECCOMP_IOCTL_NOTIF_ID_VALID,
		     &notification->request.id) == 0;
}

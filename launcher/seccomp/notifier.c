#include "launcher/seccomp/notifier.h"

#include <linux/filter.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"

/* Linux 6.6, and newer than some distributions' headers. */
#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW(4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

/* Only trying tells, and a filter can't be taken off again. */
bool notifier_is_possible(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	if (prctl(PR_GET_SECCOMP) == SECCOMP_MODE_DISABLED)
		return true;

	pid_t pid = fork();

	if (pid == 0)
		_exit(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
		      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
			      SECCOMP_FILTER_FLAG_NEW_LISTENER,
			      &(struct sock_fprog){ 1, &allow }) < 0);
	return pid > 0 && process_wait(pid) == 0;
}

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

static int send_answer(const struct notification *call, int number)
{
	struct seccomp_notif_resp answer = {
		.id = call->request.id,
		.error = -number,
		.flags = number ? 0 : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE,
	};

	return (int)TEMP_FAILURE_RETRY(ioctl(call->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer));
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

		if (number == NOTIFIER_LATER || send_answer(&call, number) == 0)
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

/* Its listener may be closed by now. Another with that number does not know its random id. */
bool notifier_holds(const struct notifier *notifier, const struct notification *notification)
{
	VEC_EACH (listener, &notifier->listeners)
		if (*listener == notification->listener)
			return notification_is_pending(notification);
	return false;
}

void notifier_resume(const struct notifier *notifier, const struct notification *notification)
{
	if (notifier_holds(notifier, notification))
		send_answer(notification, 0);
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

/* The kernel spells a directory of another mount namespace as that namespace sees it. */
char *notification_path(const struct seccomp_notif *request, int directory, const char *name)
{
	if (name[0] == '/' || !name[0])
		return name[0] ? xstrdup(name) : NULL;

	AUTO(string)
	char *link = directory == AT_FDCWD ? xasprintf("/proc/%u/cwd", request->pid)
					   : xasprintf("/proc/%u/fd/%d", request->pid, directory);
	AUTO(string) char *above = fd_read_link(AT_FDCWD, link);

	return above && above[0] == '/' ? xasprintf("%s/%s", above, name) : NULL;
}

bool notification_is_pending(const struct notification *notification)
{
	return ioctl(notification->listener, SECCOMP_IOCTL_NOTIF_ID_VALID,
		     &notification->request.id) == 0;
}

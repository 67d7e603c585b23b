#include "launcher/net/helper/confine.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* AddressSanitizer calls sigaltstack() before each function that does not return. */
static const int common_calls[] = {
	SCMP_SYS(brk),     SCMP_SYS(close),   SCMP_SYS(exit_group),      SCMP_SYS(munmap),
	SCMP_SYS(recvmsg), SCMP_SYS(sendmsg), SCMP_SYS(restart_syscall), SCMP_SYS(sigaltstack),
};

static const int client_calls[] = {
	SCMP_SYS(bind),       SCMP_SYS(clock_gettime), SCMP_SYS(connect),    SCMP_SYS(getpid),
	SCMP_SYS(getrandom),  SCMP_SYS(getsockname),   SCMP_SYS(getsockopt), SCMP_SYS(gettimeofday),
	SCMP_SYS(madvise),    SCMP_SYS(mremap),        SCMP_SYS(recvfrom),   SCMP_SYS(sendto),
	SCMP_SYS(setsockopt), SCMP_SYS(shutdown),      SCMP_SYS(write),
};

static const int relay_calls[] = {
	SCMP_SYS(accept4),      SCMP_SYS(epoll_ctl),  SCMP_SYS(epoll_pwait),
	SCMP_SYS(epoll_pwait2), SCMP_SYS(epoll_wait), SCMP_SYS(listen),
	SCMP_SYS(wait4),        SCMP_SYS(ftruncate),  SCMP_SYS(pwrite64),
};

static const int gateway_calls[] = {
	SCMP_SYS(clock_gettime), SCMP_SYS(epoll_ctl), SCMP_SYS(epoll_pwait), SCMP_SYS(epoll_pwait2),
	SCMP_SYS(epoll_wait),    SCMP_SYS(futex),     SCMP_SYS(getpid),      SCMP_SYS(getrandom),
	SCMP_SYS(gettimeofday),  SCMP_SYS(madvise),   SCMP_SYS(mremap),      SCMP_SYS(read),
	SCMP_SYS(setsockopt),    SCMP_SYS(shutdown),  SCMP_SYS(time),        SCMP_SYS(write),
};

/* Threads, the loading of name service modules, and what those do. */
static const int resolver_calls[] = {
	SCMP_SYS(access),         SCMP_SYS(faccessat),
	SCMP_SYS(fstat),          SCMP_SYS(futex),
	SCMP_SYS(gettid),         SCMP_SYS(lseek),
	SCMP_SYS(mmap),           SCMP_SYS(mprotect),
	SCMP_SYS(newfstatat),     SCMP_SYS(poll),
	SCMP_SYS(ppoll),          SCMP_SYS(pread64),
	SCMP_SYS(read),           SCMP_SYS(rseq),
	SCMP_SYS(rt_sigprocmask), SCMP_SYS(sched_getaffinity),
	SCMP_SYS(sendmmsg),       SCMP_SYS(set_robust_list),
	SCMP_SYS(stat),           SCMP_SYS(statx),
	SCMP_SYS(uname),          SCMP_SYS(writev),
};

static int allow_calls(scmp_filter_ctx filter, const int *calls, size_t count)
{
	int failed = 0;

	for (size_t i = 0; i < count; i++)
		failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0);
	return failed;
}

static int allow_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
	return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &condition);
}

static int allow_socket(scmp_filter_ctx filter, scmp_datum_t family, scmp_datum_t type)
{
	const scmp_datum_t without_flags = 0xf;

	return seccomp_rule_add(
		filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), 3, SCMP_A0(SCMP_CMP_EQ, family, 0),
		SCMP_A1(SCMP_CMP_MASKED_EQ, without_flags, type), SCMP_A2(SCMP_CMP_EQ, 0, 0));
}

static int allow_resolving(scmp_filter_ctx filter)
{
	static const scmp_datum_t families[] = { AF_INET, AF_INET6, AF_NETLINK, AF_UNIX };
	static const scmp_datum_t flag_commands[] = { F_GETFD, F_SETFD, F_GETFL, F_SETFL };
	const scmp_datum_t changing = O_ACCMODE | O_CREAT | O_TRUNC;
	int failed = allow_calls(filter, resolver_calls, ARRAY_SIZE(resolver_calls));

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		failed |= allow_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_EQ, families[i], 0));
	failed |= allow_if(filter, SCMP_SYS(openat), SCMP_A2(SCMP_CMP_MASKED_EQ, changing, 0));
	failed |= allow_if(filter, SCMP_SYS(ioctl), SCMP_A1(SCMP_CMP_EQ, FIONREAD, 0));
	for (size_t i = 0; i < ARRAY_SIZE(flag_commands); i++)
		failed |= allow_if(filter, SCMP_SYS(fcntl),
				   SCMP_A1(SCMP_CMP_EQ, flag_commands[i], 0));
	failed |= allow_if(filter, SCMP_SYS(clone),
			   SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD));
	/* A filter can't read its flags; with this answer the C library uses clone(). */
	return failed | seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
}

scmp_filter_ctx confine_filter(enum confinement confinement)
{
	AUTO(filter) scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));

	if (!filter)
		return NULL;

	int failed = allow_calls(filter, common_calls, ARRAY_SIZE(common_calls));

	if (confinement == CONFINE_RELAY || confinement == CONFINE_RESOLVER)
		failed |= allow_calls(filter, client_calls, ARRAY_SIZE(client_calls));
	if (confinement == CONFINE_RESOLVER)
		return failed | allow_resolving(filter) ? NULL : STEAL(filter);
	failed |= allow_if(filter, SCMP_SYS(mmap), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0));
	if (confinement == CONFINE_GATEWAY)
		return failed | allow_calls(filter, gateway_calls, ARRAY_SIZE(gateway_calls))
			       ? NULL
			       : STEAL(filter);
	failed |= allow_socket(filter, AF_INET, SOCK_STREAM);
	failed |= allow_socket(filter, AF_INET6, SOCK_STREAM);
	if (confinement == CONFINE_RELAY)
		failed |= allow_calls(filter, relay_calls, ARRAY_SIZE(relay_calls));
	else
		failed |= allow_socket(filter, AF_INET, SOCK_DGRAM);
	return failed ? NULL : STEAL(filter);
}

int confine(scmp_filter_ctx filter, struct error *error)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct nothing[_LINUX_CAPABILITY_U32S_3] = { 0 };

	/* Not dumpable, as it holds the proxy's password. Loading sets no_new_privs. */
	if (!filter || syscall(SYS_capset, &header, nothing) < 0 ||
	    prctl(PR_SET_DUMPABLE, 0UL, 0UL, 0UL, 0UL) < 0 || seccomp_load(filter) < 0)
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "can't confine the network helper");
	return 0;
}

#include "launcher/seccomp/syscalls.h"

#include <strings.h>
#include <sys/socket.h>

static const char allowed[] =
	/* Files and directories. */
	"access chdir chmod chown close close_range copy_file_range creat dup dup2 dup3 faccessat "
	"faccessat2 fadvise64 fallocate fchdir fchmod fchmodat fchmodat2 fchown fchownat fcntl "
	"fdatasync file_getattr file_setattr flock fstat fstatfs fsync ftruncate futimesat getcwd "
	"getdents getdents64 ioctl lchown link linkat listmount lseek lstat mkdir mkdirat mknod "
	"mknodat name_to_handle_at newfstatat open openat openat2 readlink readlinkat rename "
	"renameat renameat2 rmdir stat statfs statmount statx symlink symlinkat sync "
	"sync_file_range syncfs truncate umask unlink unlinkat utime utimensat utimes "
	/* Extended attributes. */
	"fgetxattr flistxattr fremovexattr fsetxattr getxattr getxattrat lgetxattr listxattr "
	"listxattrat llistxattr lremovexattr lsetxattr removexattr removexattrat setxattr "
	"setxattrat "
	/* Reading, writing and waiting. */
	"cachestat epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait "
	"eventfd eventfd2 inotify_add_watch inotify_init inotify_init1 inotify_rm_watch io_cancel "
	"io_destroy io_getevents io_pgetevents io_setup io_submit pipe pipe2 poll ppoll pread64 "
	"preadv preadv2 pselect6 pwrite64 pwritev pwritev2 read readahead readv select sendfile "
	"splice tee vmsplice write writev "
	/* Memory. */
	"brk get_mempolicy madvise map_shadow_stack mbind membarrier memfd_create memfd_secret "
	"mincore mlock mlock2 mlockall mmap mprotect mremap mseal msync munlock munlockall munmap "
	"pkey_alloc pkey_free pkey_mprotect remap_file_pages set_mempolicy "
	"set_mempolicy_home_node "
	/* Processes and threads. */
	"arch_prctl clone execve execveat exit exit_group fork futex futex_requeue futex_wait "
	"futex_waitv futex_wake get_robust_list get_thread_area getpgid getpgrp getpid getppid "
	"getrlimit getrusage getsid gettid personality pidfd_open prctl prlimit64 "
	"process_mrelease restart_syscall rseq set_robust_list set_thread_area set_tid_address "
	"setpgid setrlimit setsid vfork wait4 waitid "
	/* Scheduling. */
	"getcpu getpriority ioprio_get ioprio_set sched_get_priority_max sched_get_priority_min "
	"sched_getaffinity sched_getattr sched_getparam sched_getscheduler sched_rr_get_interval "
	"sched_setaffinity sched_setattr sched_setparam sched_setscheduler sched_yield "
	"setpriority "
	/* Signals. */
	"kill pause pidfd_send_signal rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo "
	"rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sigaltstack signalfd "
	"signalfd4 tgkill tkill "
	/* Identity, which only a capability could change. */
	"capget capset getegid geteuid getgid getgroups getresgid getresuid getuid setfsgid "
	"setfsuid setgid setgroups setregid setresgid setresuid setreuid setuid "
	/* Time, and facts about the system. */
	"adjtimex alarm clock_adjtime clock_getres clock_gettime clock_nanosleep getitimer "
	"getrandom gettimeofday lsm_get_self_attr lsm_list_modules nanosleep setitimer sysinfo "
	"time timer_create timer_delete timer_getoverrun timer_gettime timer_settime "
	"timerfd_create timerfd_gettime timerfd_settime times uname "
	/* Sockets. */
	"accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg "
	"recvmsg sendmmsg sendmsg sendto setsockopt shutdown socket socketpair "
	/* Messages, semaphores and shared memory, in a namespace of their own. */
	"mq_getsetattr mq_notify mq_open mq_timedreceive mq_timedsend mq_unlink msgctl msgget "
	"msgrcv msgsnd semctl semget semop semtimedop shmat shmctl shmdt shmget "
	/* Debuggers, which reach only their own PID namespace. */
	"kcmp pidfd_getfd process_madvise process_vm_readv process_vm_writev ptrace "
	/* Confining oneself further. */
	"landlock_add_rule landlock_create_ruleset landlock_restrict_self seccomp ";

static const char multiarch[] =
	"_llseek _newselect arm_fadvise64_64 arm_sync_file_range breakpoint cacheflush chown32 "
	"clock_adjtime64 clock_getres_time64 clock_gettime64 clock_nanosleep_time64 fadvise64_64 "
	"fchown32 fcntl64 fstat64 fstatat64 fstatfs64 ftruncate64 futex_time64 get_tls getegid32 "
	"geteuid32 getgid32 getgroups32 getresgid32 getresuid32 getuid32 io_pgetevents_time64 ipc "
	"lchown32 lstat64 mmap2 modify_ldt mq_timedreceive_time64 mq_timedsend_time64 nice "
	"ppoll_time64 pselect6_time64 recv recvmmsg_time64 rt_sigtimedwait_time64 "
	"sched_rr_get_interval_time64 semtimedop_time64 send sendfile64 set_tls setfsgid32 "
	"setfsuid32 setgid32 setgroups32 setregid32 setresgid32 setresuid32 setreuid32 setuid32 "
	"sigaction signal sigpending sigprocmask sigreturn sigsuspend socketcall stat64 statfs64 "
	"timer_gettime64 timer_settime64 timerfd_gettime64 timerfd_settime64 truncate64 "
	"ugetrlimit utimensat_time64 waitpid ";

static const char nested[] =
	"chroot clone3 fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree "
	"open_tree_attr pivot_root setdomainname sethostname setns umount umount2 unshare ";

static const char refused[] =
	/* Large parts of the kernel that no namespace confines. */
	"add_key bpf fanotify_init fanotify_mark io_uring_enter io_uring_register io_uring_setup "
	"keyctl migrate_pages move_pages perf_event_open request_key userfaultfd "
	/* Administration. */
	"acct clock_settime clock_settime64 delete_module finit_module init_module ioperm iopl "
	"kexec_file_load kexec_load lsm_set_self_attr open_by_handle_at quotactl quotactl_fd "
	"reboot settimeofday swapoff swapon syslog vhangup ";

static const char identity[] =
	"chown fchown fchownat lchown setfsgid setfsuid setgid setgroups setregid setresgid "
	"setresuid setreuid setuid ";

const struct numbered syscalls_recent[] = {
	{ "quotactl_fd", 443 },       { "landlock_create_ruleset", 444 },
	{ "landlock_add_rule", 445 }, { "landlock_restrict_self", 446 },
	{ "memfd_secret", 447 },      { "process_mrelease", 448 },
	{ "futex_waitv", 449 },       { "set_mempolicy_home_node", 450 },
	{ "cachestat", 451 },         { "fchmodat2", 452 },
	{ "map_shadow_stack", 453 },  { "futex_wake", 454 },
	{ "futex_wait", 455 },        { "futex_requeue", 456 },
	{ "statmount", 457 },         { "listmount", 458 },
	{ "lsm_get_self_attr", 459 }, { "lsm_set_self_attr", 460 },
	{ "lsm_list_modules", 461 },  { "mseal", 462 },
	{ "setxattrat", 463 },        { "getxattrat", 464 },
	{ "listxattrat", 465 },       { "removexattrat", 466 },
	{ "open_tree_attr", 467 },    { "file_getattr", 468 },
	{ "file_setattr", 469 },      { 0 },
};

const struct numbered syscalls_families[] = {
	{ "AF_UNIX", AF_UNIX },     { "AF_INET", AF_INET },
	{ "AF_INET6", AF_INET6 },   { "AF_NETLINK", AF_NETLINK },
	{ "AF_PACKET", AF_PACKET }, { "AF_RDS", AF_RDS },
	{ "AF_IB", AF_IB },         { "AF_CAN", AF_CAN },
	{ "AF_TIPC", AF_TIPC },     { "AF_BLUETOOTH", AF_BLUETOOTH },
	{ "AF_ALG", AF_ALG },       { "AF_VSOCK", AF_VSOCK },
	{ "AF_XDP", AF_XDP },       { 0 },
};

void syscalls_list(enum syscall_group group, struct strings *names)
{
	static const char *const groups[SYSCALLS_GROUP_COUNT] = {
		[SYSCALLS_ALLOWED] = allowed,   [SYSCALLS_MULTIARCH] = multiarch,
		[SYSCALLS_NESTED] = nested,     [SYSCALLS_REFUSED] = refused,
		[SYSCALLS_IDENTITY] = identity,
	};

	strings_split(names, groups[group], " ");
}

const struct numbered *syscalls_find(const struct numbered *table, const char *name)
{
	for (; table->name; table++)
		if (strcasecmp(table->name, name) == 0)
			return table;
	return NULL;
}

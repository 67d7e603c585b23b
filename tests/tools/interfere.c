/*
 * interfere CALLS WHEN ACTION COMMAND...
 *
 * Runs COMMAND, and holds one of its system calls while the shell runs ACTION, with the calling
 * thread in $CALLER. ACTION's exit status becomes the call's errno; 0 lets the call go on.
 * CALLS is a list with commas of names, "writes", "reads" and "mounts". WHEN is a number, counted
 * over all threads, or the end of the path of the call's first argument. The exit status is the
 * command's.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name, group)                \
	{                                \
#name, SYS_##name, group \
	}

static const struct call {
	const char *name;
	unsigned number;
	const char *group;
} calls[] = {
	CALL(close, "writes"),     CALL(fchmod, "writes"),    CALL(flock, "writes"),
	CALL(fsync, "writes"),     CALL(ioctl, "writes"),     CALL(linkat, "writes"),
	CALL(mkdirat, "writes"),   CALL(openat, "writes"),    CALL(openat2, "writes"),
	CALL(renameat, "writes"),  CALL(renameat2, "writes"), CALL(symlinkat, "writes"),
	CALL(syncfs, "writes"),    CALL(unlinkat, "writes"),  CALL(utimensat, "writes"),
	CALL(write, "writes"),     CALL(getdents64, "reads"), CALL(read, "reads"),
	CALL(readlinkat, "reads"), CALL(newfstatat, "reads"), CALL(fstat, "reads"),
	CALL(fsopen, "mounts"),    CALL(fsmount, "mounts"),   CALL(move_mount, "mounts"),
	CALL(open_tree, "mounts"), CALL(setns, "mounts"),     CALL(pivot_root, "mounts"),
};

enum {
	CALL_COUNT = sizeof(calls) / sizeof(calls[0])
};

struct launch {
	const char *calls;
	char **command;
	int listener;
	sem_t ready;
};

static _Noreturn void die(const char *what)
{
	perror(what);
	_exit(99);
}

static bool is_listed(const char *list, const char *word)
{
	for (size_t length; *list; list += length + (list[length] == ',')) {
		length = strcspn(list, ",");
		if (length == strlen(word) && strncmp(list, word, length) == 0)
			return true;
	}
	return false;
}

static int install_filter(const char *list)
{
	struct sock_filter code[2 * CALL_COUNT + 2] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	};
	struct sock_fprog program = { 1, code };

	for (const struct call *call = calls; call < calls + CALL_COUNT; call++) {
		if (!is_listed(list, call->name) && !is_listed(list, call->group))
			continue;
		code[program.len++] =
			(struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call->number, 0, 1);
		code[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF);
	}
	code[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return -1;
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			    &program);
}

static int run(char **command)
{
	pid_t pid;
	int status;

	if (posix_spawnp(&pid, command[0], NULL, NULL, command, environ) != 0 ||
	    waitpid(pid, &status, 0) < 0)
		die(command[0]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* A filter binds only this thread and its children, which leaves the main one free to answer. */
static void *run_filtered(void *argument)
{
	struct launch *launch = argument;

	launch->listener = install_filter(launch->calls);
	if (launch->listener < 0)
		die("seccomp");
	sem_post(&launch->ready);
	_exit(run(launch->command));
}

static bool names_path(const struct seccomp_notif *request, const char *ending)
{
	char name[64];
	char target[PATH_MAX] = "";

	snprintf(name, sizeof(name), "/proc/%u/fd/%d", request->pid, (int)request->data.args[0]);

	ssize_t start = readlink(name, target, sizeof(target) - 1) - (ssize_t)strlen(ending);

	return start >= 0 && strcmp(target + start, ending) == 0;
}

static int act(const struct seccomp_notif *request, char *action)
{
	char caller[16];

	snprintf(caller, sizeof(caller), "%u", request->pid);
	setenv("CALLER", caller, 1);
	return run((char *[]){ "sh", "-c", action, NULL });
}

int main(int argc, char **argv)
{
	if (argc < 5)
		die("usage: interfere CALLS WHEN ACTION COMMAND...");

	struct launch launch = { .calls = argv[1], .command = argv + 4 };
	long number = strtol(argv[2], NULL, 10);
	/* A fault in the loader proves nothing, and the loader makes no openat2(). */
	bool has_begun = !is_listed(argv[1], "writes") && !is_listed(argv[1], "openat2");
	bool has_acted = false;
	pthread_t thread;

	if (sem_init(&launch.ready, 0, 0) < 0 ||
	    pthread_create(&thread, NULL, run_filtered, &launch) != 0 ||
	    sem_wait(&launch.ready) < 0)
		die("thread");
	for (long seen = 0;;) {
		struct seccomp_notif request = { 0 };

		if (ioctl(launch.listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
			continue;

		struct seccomp_notif_resp response = { .id = request.id };

		has_begun = has_begun || request.data.nr == SYS_openat2;
		if (has_begun && !has_acted &&
		    (number ? ++seen == number : names_path(&request, argv[2]))) {
			has_acted = true;
			response.error = -act(&request, argv[3]);
		}
		if (response.error == 0)
			response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		ioctl(launch.listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
	}
}

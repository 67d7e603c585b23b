#include "launcher/trace/calls.h"

#include <limits.h>
#include <seccomp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/seccomp/notifier.h"

/* What the argument `detail` says about the use. */
enum form {
	FORM_PLAIN,
	FORM_NO_FOLLOW,
	FORM_AT_FLAGS,
	FORM_OPEN_FLAGS,
	FORM_OPEN_HOW,
	FORM_ACCESS_MODE,
	FORM_ADDRESS, /* the path is in a socket address of that length */
	FORM_SECCOMP, /* no path; see calls_asks_for_listener() */
};

/* Arguments count from 1, so that 0 is none. A call with two paths has two rows. */
static const struct shape {
	const char *name;
	unsigned directory;
	unsigned path;
	enum use use;
	enum form form;
	unsigned detail;
} shapes[] = {
	{ "open", 0, 1, USE_READ, FORM_OPEN_FLAGS, 2 },
	{ "openat", 1, 2, USE_READ, FORM_OPEN_FLAGS, 3 },
	{ "openat2", 1, 2, USE_READ, FORM_OPEN_HOW, 3 },
	{ "creat", 0, 1, USE_CREATE, FORM_PLAIN, 0 },
	{ "execve", 0, 1, USE_EXECUTE, FORM_PLAIN, 0 },
	{ "execveat", 1, 2, USE_EXECUTE, FORM_AT_FLAGS, 5 },
	{ "stat", 0, 1, USE_LOOK, FORM_PLAIN, 0 },
	{ "stat64", 0, 1, USE_LOOK, FORM_PLAIN, 0 },
	{ "lstat", 0, 1, USE_LOOK, FORM_NO_FOLLOW, 0 },
	{ "lstat64", 0, 1, USE_LOOK, FORM_NO_FOLLOW, 0 },
	{ "newfstatat", 1, 2, USE_LOOK, FORM_AT_FLAGS, 4 },
	{ "fstatat64", 1, 2, USE_LOOK, FORM_AT_FLAGS, 4 },
	{ "statx", 1, 2, USE_LOOK, FORM_AT_FLAGS, 3 },
	{ "statfs", 0, 1, USE_LOOK, FORM_PLAIN, 0 },
	{ "readlink", 0, 1, USE_LOOK, FORM_NO_FOLLOW, 0 },
	{ "readlinkat", 1, 2, USE_LOOK, FORM_NO_FOLLOW, 0 },
	{ "chdir", 0, 1, USE_READ, FORM_PLAIN, 0 },
	{ "access", 0, 1, USE_LOOK, FORM_ACCESS_MODE, 2 },
	{ "faccessat", 1, 2, USE_LOOK, FORM_ACCESS_MODE, 3 },
	{ "faccessat2", 1, 2, USE_LOOK, FORM_ACCESS_MODE, 3 },
	{ "truncate", 0, 1, USE_WRITE, FORM_PLAIN, 0 },
	{ "chmod", 0, 1, USE_WRITE, FORM_PLAIN, 0 },
	{ "fchmodat", 1, 2, USE_WRITE, FORM_PLAIN, 0 },
	{ "utimensat", 1, 2, USE_WRITE, FORM_AT_FLAGS, 4 },
	{ "mkdir", 0, 1, USE_MAKE_DIRECTORY, FORM_NO_FOLLOW, 0 },
	{ "mkdirat", 1, 2, USE_MAKE_DIRECTORY, FORM_NO_FOLLOW, 0 },
	{ "mknodat", 1, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "rmdir", 0, 1, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "unlink", 0, 1, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "unlinkat", 1, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "symlink", 0, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "symlinkat", 2, 3, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "link", 0, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "linkat", 3, 4, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "rename", 0, 1, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "rename", 0, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "renameat", 1, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "renameat", 3, 4, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "renameat2", 1, 2, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "renameat2", 3, 4, USE_ENTRY, FORM_NO_FOLLOW, 0 },
	{ "bind", 0, 2, USE_ENTRY, FORM_ADDRESS, 3 },
	{ "connect", 0, 2, USE_READ, FORM_ADDRESS, 3 },
	{ "seccomp", 0, 0, USE_LOOK, FORM_SECCOMP, 2 },
};

static void list_for(uint32_t architecture, struct calls *calls)
{
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		int number = seccomp_syscall_resolve_name_arch(architecture, shapes[i].name);

		/* A name that the architecture lacks has a negative number. */
		if (number >= 0)
			VEC_PUSH(calls, (struct call){ architecture, number, &shapes[i] });
	}
}

void calls_list(const struct seccomp_policy *policy, struct calls *calls)
{
	uint32_t native = seccomp_arch_native();

	list_for(native, calls);
	if (policy->multiarch.value)
		list_for(native == SCMP_ARCH_X86_64 ? SCMP_ARCH_X86 : SCMP_ARCH_ARM, calls);
}

static bool is_call(const struct call *call, const struct seccomp_data *data)
{
	return call->number == data->nr && call->architecture == data->arch;
}

bool calls_asks_for_listener(const struct calls *calls, const struct seccomp_data *data)
{
	VEC_EACH (call, calls)
		if (is_call(call, data) && call->shape->form == FORM_SECCOMP)
			return (uint32_t)data->args[0] == SECCOMP_SET_MODE_FILTER &&
			       (data->args[1] & SECCOMP_FILTER_FLAG_NEW_LISTENER);
	return false;
}

static void read_open_flags(uint64_t flags, struct path_use *path_use)
{
	path_use->follows = !(flags & O_NOFOLLOW);
	if (flags & O_PATH)
		path_use->use = USE_LOOK;
	else if (flags & O_CREAT)
		path_use->use = USE_CREATE;
	else if ((flags & O_ACCMODE) != O_RDONLY)
		path_use->use = USE_WRITE;
}

static struct path_use read_use(const struct shape *shape, const struct seccomp_notif *request)
{
	struct path_use path_use = { .use = shape->use, .follows = shape->form != FORM_NO_FOLLOW };
	uint64_t detail = shape->detail ? request->data.args[shape->detail - 1] : 0;

	/* The flags are the first member of struct open_how. */
	if (shape->form == FORM_OPEN_FLAGS ||
	    (shape->form == FORM_OPEN_HOW &&
	     notification_peek(request, detail, &detail, sizeof(detail)) > 0))
		read_open_flags(detail, &path_use);
	else if (shape->form == FORM_AT_FLAGS)
		path_use.follows = !(detail & AT_SYMLINK_NOFOLLOW);
	else if (shape->form == FORM_ACCESS_MODE && (detail & (R_OK | W_OK)))
		path_use.use = detail & W_OK ? USE_WRITE : USE_READ;
	return path_use;
}

/* Leaves `name` empty if the call names no path. */
static int read_name(const struct shape *shape, const struct seccomp_notif *request,
		     char name[PATH_MAX])
{
	uint64_t address = request->data.args[shape->path - 1];

	if (shape->form != FORM_ADDRESS)
		return !address || notification_peek(request, address, name, PATH_MAX - 1) >= 0
			       ? 0
			       : -1;

	struct sockaddr_un peer = { 0 };
	uint32_t size = (uint32_t)request->data.args[shape->detail - 1];

	if (notification_peek(request, address, &peer, size < sizeof(peer) ? size : sizeof(peer)) <
	    0)
		return -1;
	if (peer.sun_family == AF_UNIX)
		memcpy(name, peer.sun_path, sizeof(peer.sun_path));
	return 0;
}

static int read_path_use(const struct shape *shape, const struct seccomp_notif *request,
			 struct path_uses *path_uses)
{
	char name[PATH_MAX] = "";

	if (read_name(shape, request, name) < 0)
		return -1;
	if (!name[0])
		return 0;

	struct path_use path_use = read_use(shape, request);
	int directory = shape->directory ? (int)request->data.args[shape->directory - 1] : AT_FDCWD;

	path_use.path = notification_path(request, directory, name);
	if (path_use.path)
		VEC_PUSH(path_uses, path_use);
	return 0;
}

int calls_read(const struct calls *calls, const struct seccomp_notif *request,
	       struct path_uses *path_uses)
{
	VEC_EACH (call, calls)
		if (is_call(call, &request->data) && call->shape->path &&
		    read_path_use(call->shape, request, path_uses) < 0)
			return -1;
	return 0;
}

void path_uses_cleanup(struct path_uses *path_uses)
{
	VEC_EACH (path_use, path_uses)
		free(path_use->path);
	free(path_uses->items);
}

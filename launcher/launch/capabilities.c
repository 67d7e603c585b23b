#include "launcher/launch/capabilities.h"

#include <linux/capability.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"

enum change {
	DROP_ALL,
	DROP_INHERITABLE,
	SUSPEND,
	RESUME,
};

static int change_sets(enum change change, struct error *error)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	long result = change == DROP_ALL ? 0 : syscall(SYS_capget, &header, sets);

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		/* The kernel takes out of the ambient set what is no longer inheritable. */
		sets[i].inheritable = 0;
		if (change == SUSPEND || change == RESUME)
			sets[i].effective = change == RESUME ? sets[i].permitted : 0;
	}
	if (result < 0 || syscall(SYS_capset, &header, sets) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't change capabilities");
	return 0;
}

static int refuse(const char *what, const char *remedy, struct error *error)
{
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "pinwrap must not run %s", what);
	return error_hint(error, "it needs no privilege: run \"%s\" on its file", remedy);
}

int capabilities_refuse_privilege(struct error *error)
{
	static const char self[] = "/proc/self/exe";
	struct stat file;

	if (stat(self, &file) < 0) {
		error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't examine %s", self);
		return error_hint(error, "pinwrap needs /proc to be mounted");
	}
	if ((file.st_mode & (S_ISUID | S_ISGID)) || getuid() != geteuid() || getgid() != getegid())
		return refuse("setuid or setgid", "chmod ug-s", error);
	if (getxattr(self, "security.capability", NULL, 0) > 0)
		return refuse("with file capabilities", "setcap -r", error);
	return 0;
}

int capabilities_drop(struct error *error)
{
	return change_sets(geteuid() == 0 ? DROP_INHERITABLE : DROP_ALL, error);
}

int capabilities_suspend(bool suspend, struct error *error)
{
	return geteuid() == 0 ? change_sets(suspend ? SUSPEND : RESUME, error) : 0;
}

int capabilities_borrow(int mount_namespace, struct error *error)
{
	AUTO(fd) int owner = ioctl(mount_namespace, NS_GET_USERNS);

	if (owner < 0 || setns(owner, CLONE_NEWUSER) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't take on the rights of the sandbox's root");
	return capabilities_override(false, error);
}

int capabilities_override(bool is_on, struct error *error)
{
	const unsigned of_root = CAP_TO_MASK(CAP_DAC_OVERRIDE) | CAP_TO_MASK(CAP_FOWNER);
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {
		{ .effective = is_on ? of_root : 0, .permitted = of_root }
	};

	if (syscall(SYS_capset, &header, sets) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't change capabilities");
	return 0;
}

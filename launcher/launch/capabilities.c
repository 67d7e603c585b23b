#include "launcher/launch/capabilities.h"

#include <sys/capability.h>
#include <sys/stat.h>
#include <unistd.h>

DEFINE_AUTO(capabilities, cap_t, cap_free)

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

	AUTO(capabilities) cap_t granted = cap_get_file(self);
	return granted ? refuse("with file capabilities", "setcap -r", error) : 0;
}

int capabilities_drop(struct error *error)
{
	AUTO(capabilities) cap_t kept = geteuid() == 0 ? cap_get_proc() : cap_init();

	/* The kernel takes out of the ambient set what is no longer inheritable. */
	if (!kept || cap_clear_flag(kept, CAP_INHERITABLE) < 0 || cap_set_proc(kept) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't drop capabilities");
	return 0;
}

int capabilities_suspend(bool suspend, struct error *error)
{
	if (geteuid() != 0)
		return 0;

	AUTO(capabilities) cap_t held = cap_get_proc();

	if (!held ||
	    (suspend ? cap_clear_flag(held, CAP_EFFECTIVE)
		     : cap_fill(held, CAP_EFFECTIVE, CAP_PERMITTED)) < 0 ||
	    cap_set_proc(held) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't change capabilities");
	return 0;
}

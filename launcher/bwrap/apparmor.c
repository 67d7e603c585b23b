#include "launcher/bwrap/apparmor.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/bwrap/installed.h"

/* A byte that the shell or AppArmor might not take as text becomes `stand_in`. */
static void make_plain(char *text, char stand_in)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";

	while (*(text += strspn(text, plain)))
		*text++ = stand_in;
}

/* A profile replaces the one of its name, and two names for one path would both be ignored. */
static char *profile_name(const char *program)
{
	char *name = xasprintf("pinwrap%s", strcmp(program, INSTALLED_PROGRAM) == 0 ? "" : program);

	make_plain(name, '_');
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
	return name;
}

int apparmor_hint(struct error *error)
{
	AUTO(string) char *program = fd_read_link(AT_FDCWD, "/proc/self/exe");

	if (!program || access("/etc/apparmor.d/abi/4.0", F_OK) < 0)
		return error_hint(
			error,
			"in a container, start it with --security-opt apparmor=unconfined; its host needs an AppArmor profile that grants \"userns\"");

	AUTO(string) char *name = profile_name(program);

	make_plain(program, '?');
	return error_hint(
		error,
		"give this pinwrap an AppArmor profile: "
		"echo 'abi <abi/4.0>, profile %s %s flags=(unconfined) { userns, }' | "
		"sudo tee /etc/apparmor.d/%s && sudo apparmor_parser -r /etc/apparmor.d/%s",
		name, program, name, name);
}

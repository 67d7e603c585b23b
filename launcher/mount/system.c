#include "launcher/mount/system.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/mount/rule.h"

enum {
	LARGEST_HOST_FILE = 64 << 20,
	NOBODY = 65534
};

static const char generated[] = "generated for the sandbox";

static void add_kernel_mount(struct sources *sources, enum source_kind kind, const char *target)
{
	if (!sources_find(sources, target))
		sources_add(sources, kind, target)->reason = "fresh in every sandbox";
}

/* The kernel lets uid 0 write sysctls such as core_pattern without any capability. */
static int shield_sysctls(struct sources *sources, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (resolve_path("/proc/sys", &resolved) < 0) {
		error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't open /proc/sys");
		return error_hint(error, "mount /proc");
	}
	if (resolved.status.st_uid == getuid())
		rule_adopt(sources, &resolved, "/proc/sys", MOUNT_RO)->reason =
			"read-only for root";
	return 0;
}

static int add_accounts(struct sources *sources, const char *shell, struct error *error)
{
	const struct group *group = getgrgid(getgid());
	AUTO(buffer) struct buffer users = { 0 };
	AUTO(buffer) struct buffer groups = { 0 };
	bool home_fits = !strpbrk(sources->home, ":\n");

	buffer_printf(&users, "%s:x:%u:%u::%s:%s\n", sources->user, getuid(), getgid(),
		      home_fits ? sources->home : "/", shell);
	buffer_printf(&groups, "%s:x:%u:\n", group ? group->gr_name : sources->user, getgid());
	/* Everyone else's files show as this user's. */
	if (getuid() != NOBODY)
		buffer_printf(&users, "nobody:x:%d:%d::/nonexistent:/bin/false\n", NOBODY, NOBODY);
	if (getgid() != NOBODY)
		buffer_printf(&groups, "nogroup:x:%d:\n", NOBODY);
	if (sources_add_text(sources, "/etc/passwd", &users, generated, error) < 0)
		return -1;
	return sources_add_text(sources, "/etc/group", &groups, generated, error);
}

/* The host's file, wherever its links lead, or nothing if there is none. */
static void append_host_file(struct buffer *text, const char *path)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		fd_read_all(fd, LARGEST_HOST_FILE, text);
}

static int add_name_service(struct sources *sources, enum network_mode mode,
			    const char *resolv_conf, struct error *error)
{
	AUTO(buffer) struct buffer hosts = { 0 };
	AUTO(buffer) struct buffer resolver = { 0 };
	AUTO(buffer) struct buffer order = { 0 };

	buffer_printf(&hosts, "127.0.0.1 localhost %s\n::1 localhost\n", SANDBOX_HOST_NAME);
	buffer_printf(&order, "passwd: files\ngroup: files\nhosts: files%s\n",
		      mode == NETWORK_NONE ? "" : " dns");
	if (mode == NETWORK_HOST) {
		append_host_file(&hosts, "/etc/hosts");
		append_host_file(&resolver, "/etc/resolv.conf");
	} else if (resolv_conf) {
		buffer_printf(&resolver, "%s", resolv_conf);
	}
	if (sources_add_text(sources, "/etc/hosts", &hosts, generated, error) < 0 ||
	    sources_add_text(sources, "/etc/resolv.conf", &resolver, generated, error) < 0)
		return -1;
	return sources_add_text(sources, "/etc/nsswitch.conf", &order, generated, error);
}

int system_pin(struct sources *sources, const struct policy *policy, const char *resolv_conf,
	       struct error *error)
{
	const struct passwd *account = getpwuid(getuid());
	bool has_home = policy->home && strcmp(policy->home, "/") != 0;
	const char *shell = account && account->pw_shell[0] ? account->pw_shell : "/bin/sh";

	sources->user = xstrdup(account ? account->pw_name : "user");
	sources->home = has_home ? xstrdup(policy->home) : xasprintf("/home/%s", sources->user);
	add_kernel_mount(sources, SOURCE_PROC, "/proc");
	add_kernel_mount(sources, SOURCE_DEV, "/dev");
	add_kernel_mount(sources, SOURCE_TMPFS, "/dev/shm");
	if (shield_sysctls(sources, error) < 0 || add_accounts(sources, shell, error) < 0)
		return -1;
	return add_name_service(sources, policy->network.mode, resolv_conf, error);
}

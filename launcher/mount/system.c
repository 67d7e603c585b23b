#include "launcher/mount/system.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/mount/accounts.h"
#include "launcher/mount/image.h"
#include "launcher/mount/rule.h"
#include "launcher/net/deny.h"

enum {
	LARGEST_HOST_FILE = 64 << 20
};

static const char generated[] = "generated for the sandbox";

static void add_kernel_mount(struct sources *sources, enum source_kind kind, const char *target)
{
	if (!sources_find(sources, target))
		sources_add(sources, kind, target)->reason = "fresh in every sandbox";
}

/* The kernel lets uid 0 write sysctls such as core_pattern without any capability. */
static int shield_sysctls(struct sources *sources, const struct policy *policy, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (resolve_path("/proc/sys", &resolved) < 0) {
		error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't open /proc/sys");
		return error_hint(error, "mount /proc");
	}
	if (resolved.status.st_uid == getuid() || policy->system.user == SYSTEM_USER_ROOT)
		rule_adopt(sources, &resolved, "/proc/sys", MOUNT_RO)->reason =
			"read-only for root";
	return 0;
}

/* The host's file, wherever its links lead, or nothing if there is none. */
static void append_host_file(struct buffer *text, const char *path)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		fd_read_all(fd, LARGEST_HOST_FILE, text);
}

/*
 * A file that the network depends on. Where the policy mounts a tree in its place, such as all of
 * /etc, it covers that tree's file, or takes the place that the host's link leads to.
 */
static int add_network_file(struct sources *sources, const char *target, const struct buffer *text,
			    bool is_needed, struct error *error)
{
	const struct source *tree = sources_deciding(sources, target);

	if (!is_needed || !tree || tree->kind != SOURCE_HOST || !source_is_directory(tree))
		return sources_add_text(sources, target, text, generated, error);

	AUTO(string) char *on_host = source_host_path(tree, target);
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	bool exists = resolve_path(on_host, &resolved) == 0 && S_ISREG(resolved.status.st_mode);
	bool follows = resolved.links.count > 0 && strcmp(on_host, target) == 0;
	const char *place = follows ? resolved.path : target;
	const struct source *holder = sources_deciding(sources, place);
	bool covers = holder && holder->kind == SOURCE_HOST;

	if (sources_find(sources, place) || (resolved.links.count > 0 && !follows) ||
	    (covers && !exists)) {
		strings_take(
			&sources->warnings,
			xasprintf(
				"%s has no regular file for the sandbox's own %s to cover, so names may not resolve",
				tree->path, target));
		return 0;
	}
	if (sources_add_text(sources, place, text, generated, error) < 0)
		return -1;
	sources_find(sources, place)->replaces = covers;
	return 0;
}

/*
 * Without the first file, glibc gives a name only its first line of /etc/hosts. The second is
 * glibc's own order but for ::1, so that a program that tries one address gets 127.0.0.1.
 */
static int add_localhost_order(struct sources *sources, struct error *error)
{
	AUTO(buffer) struct buffer multi = { 0 };
	AUTO(buffer) struct buffer order = { 0 };

	buffer_printf(&multi, "multi on\n");
	buffer_printf(&order, "precedence ::/0 40\nprecedence 2002::/16 30\nprecedence ::/96 20\n"
			      "precedence ::ffff:0:0/96 10\nprecedence ::1/128 5\n");
	if (sources_add_text(sources, "/etc/host.conf", &multi, generated, error) < 0)
		return -1;
	return sources_add_text(sources, "/etc/gai.conf", &order, generated, error);
}

const char *system_nsswitch_conf(enum network_mode mode)
{
	return mode == NETWORK_NONE ? "passwd: files\ngroup: files\nhosts: files\n"
				    : "passwd: files\ngroup: files\nhosts: files dns\n";
}

static int cover_in_image(struct sources *sources, const char *target, const struct buffer *text,
			  struct error *error)
{
	if (text->length == 0 || sources_deciding(sources, target) != sources->image.tree)
		return 0;
	if (sources_add_text(sources, target, text, generated, error) < 0)
		return -1;
	sources_find(sources, target)->replaces = true;
	return 0;
}

/* apt checks that it has really become its own user, which the emulation can't give it. */
static int add_apt_setting(struct sources *sources, const struct policy *policy,
			   struct error *error)
{
	AUTO(buffer) struct buffer text = { 0 };
	bool is_root = policy->system.user == SYSTEM_USER_ROOT || getuid() == 0;

	if (!sources->image.tree || !is_root ||
	    image_type_at(sources, "/etc/apt/apt.conf.d") != S_IFDIR)
		return 0;
	buffer_printf(&text, "APT::Sandbox::User \"root\";\n");
	return sources_add_text(sources, "/etc/apt/apt.conf.d/00pinwrap", &text, generated, error);
}

static int add_name_service(struct sources *sources, enum network_mode mode,
			    const char *resolv_conf, struct error *error)
{
	AUTO(buffer) struct buffer hosts = { 0 };
	AUTO(buffer) struct buffer resolver = { 0 };
	AUTO(buffer) struct buffer order = { 0 };

	buffer_printf(&hosts, "127.0.0.1 localhost %s\n::1 localhost\n", SANDBOX_HOST_NAME);
	buffer_printf(&order, "%s", system_nsswitch_conf(mode));
	if (mode == NETWORK_HOST) {
		append_host_file(&hosts, "/etc/hosts");
		append_host_file(&resolver, "/etc/resolv.conf");
	} else if (resolv_conf) {
		buffer_printf(&resolver, "%s", resolv_conf);
	}

	const struct source *etc = sources_deciding(sources, "/etc");

	/* Packages own the image's other files, and could not replace a mount. */
	if (etc && etc == sources->image.tree)
		return cover_in_image(sources, "/etc/hosts", &hosts, error) < 0
			       ? -1
			       : cover_in_image(sources, "/etc/resolv.conf", &resolver, error);

	/* An /etc from elsewhere is left as it is, unless the allowlist's resolver must be found.
	 */
	bool is_needed = mode == NETWORK_ALLOWLIST ||
			 (etc && etc->path && strcmp(etc->path, etc->target) == 0);

	if (add_network_file(sources, "/etc/hosts", &hosts, is_needed, error) < 0 ||
	    add_localhost_order(sources, error) < 0 ||
	    add_network_file(sources, "/etc/resolv.conf", &resolver,
			     is_needed && resolver.length > 0, error) < 0)
		return -1;
	return add_network_file(sources, "/etc/nsswitch.conf", &order, mode == NETWORK_ALLOWLIST,
				error);
}

/* It is rewritten from outside, so it may lie nowhere but in the sandbox's own root. */
static int add_network_status(struct sources *sources, const char *status, struct error *error)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (!status || !sources_is_own(sources, DENY_STATUS_FILE))
		return 0;
	buffer_printf(&text, "%s", status);
	return sources_add_text(sources, DENY_STATUS_FILE, &text, generated, error);
}

void system_pin_kernel(struct sources *sources)
{
	add_kernel_mount(sources, SOURCE_PROC, "/proc");
	add_kernel_mount(sources, SOURCE_DEV, "/dev");
	add_kernel_mount(sources, SOURCE_TMPFS, "/dev/shm");
}

int system_pin_files(struct sources *sources, const struct policy *policy, const char *resolv_conf,
		     const char *network_status, struct error *error)
{
	if (shield_sysctls(sources, policy, error) < 0 ||
	    accounts_pin(sources, policy, error) < 0 ||
	    add_apt_setting(sources, policy, error) < 0 ||
	    add_network_status(sources, network_status, error) < 0)
		return -1;
	return add_name_service(sources, policy->network.mode, resolv_conf, error);
}

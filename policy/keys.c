#include "policy/keys.h"

/* clang-format off */
#define AT(member) .field = offsetof(struct policy, member)
#define WITH(member, provenance) AT(member), .from = offsetof(struct policy, provenance)
#define SETTING(member) WITH(member.value, member.from) /* NOLINT(bugprone-macro-parentheses) */
#define WORKSPACE(member) WITH(workspace.mount.member, workspace.mount.set_by.member)
#define ROOT(member) WITH(system.root.member, system.root.set_by.member)
#define MOUNT(member) .field = offsetof(struct mount_rule, member), \
		      .from = offsetof(struct mount_rule, set_by.member)
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CREDENTIAL(member) .field = offsetof(struct credential_rule, member.value), \
			   .from = offsetof(struct credential_rule, member.from)
/* NOLINTEND(bugprone-macro-parentheses) */
#define CHOICES(...) .choices = (const char *const[]){ __VA_ARGS__, NULL }

enum {
	NODE_FLAGS = KEY_OPTIONAL | KEY_FOLLOW | KEY_GLOB,
	TREE_FLAGS = NODE_FLAGS | KEY_CREATE,
};

const char *const keys_flag_names[] = { "optional", "follow", "create", "glob", "private", NULL };

static const char *const mode_names[] = {
	"ro", "rw", "overlay", "tmpfs", "socket", "device", "mirror", NULL,
};

static const struct key policy_keys[] = {
	{ "base",    KEY_BASE, CHOICES("default", "system", "none") },
	{ "include", .type = KEY_INCLUDE },
	{ "command", KEY_COMMAND, AT(command), .flags = KEY_OPTIONAL },
	{ 0 },
};

static const struct key workspace_keys[] = {
	{ "path",       KEY_PATH,    WORKSPACE(source) },
	{ "target",     KEY_TARGET,  WORKSPACE(target) },
	{ "mode",       KEY_CHOICE,  WORKSPACE(mode), CHOICES("ro", "rw", "overlay") },
	{ "follow",     KEY_BOOLEAN, WORKSPACE(follow) },
	{ "create",     KEY_BOOLEAN, WORKSPACE(create) },
	{ "freeze",     KEY_BOOLEAN, WORKSPACE(freeze) },
	{ "digest",     KEY_DIGEST,  WORKSPACE(digest) },
	{ "digest-cache", KEY_BOOLEAN, WORKSPACE(digest_cache) },
	{ "git",        KEY_CHOICE,  WITH(workspace.git, workspace.git_from),
				     CHOICES("commit", "read-only", "open") },
	{ "scan-depth", KEY_COUNT,   SETTING(workspace.scan_depth), .may_be_zero = true },
	{ "read-only",  KEY_WORKSPACE_PATTERNS, AT(workspace.read_only), .flags = KEY_OPTIONAL },
	{ "hide",       KEY_WORKSPACE_PATTERNS, AT(workspace.hide),      .flags = KEY_OPTIONAL },
	{ "show",       KEY_WORKSPACE_PATTERNS, AT(workspace.show),      .flags = KEY_OPTIONAL },
	{ "writable",   KEY_WORKSPACE_PATTERNS, AT(workspace.writable),  .flags = KEY_OPTIONAL },
	{ "replace",    KEY_REPLACEMENTS,       AT(workspace.replace),   .flags = KEY_OPTIONAL },
	{ "tmpfs",      KEY_WORKSPACE_PATHS,    AT(workspace.tmpfs),     .flags = KEY_OPTIONAL },
	{ 0 },
};

static const struct key system_keys[] = {
	{ "root",         KEY_PATH,    ROOT(source) },
	{ "mode",         KEY_CHOICE,  ROOT(mode), CHOICES("ro", "rw", "overlay") },
	{ "follow",       KEY_BOOLEAN, ROOT(follow) },
	{ "digest",       KEY_DIGEST,  ROOT(digest) },
	{ "digest-cache", KEY_BOOLEAN, ROOT(digest_cache) },
	{ "user",         KEY_CHOICE,  WITH(system.user, system.user_from), CHOICES("self", "root") },
	{ 0 },
};

static const struct key mounts_keys[] = {
	{ "mirror",    KEY_MOUNTS, .mode = MOUNT_MIRROR,  .flags = KEY_OPTIONAL | KEY_GLOB },
	{ "ro",        KEY_MOUNTS, .mode = MOUNT_RO,      .flags = TREE_FLAGS },
	{ "rw",        KEY_MOUNTS, .mode = MOUNT_RW,      .flags = TREE_FLAGS },
	{ "overlay",   KEY_MOUNTS, .mode = MOUNT_OVERLAY, .flags = TREE_FLAGS },
	{ "tmpfs",     KEY_MOUNTS, .mode = MOUNT_TMPFS,   .flags = KEY_OPTIONAL },
	{ "socket",    KEY_MOUNTS, .mode = MOUNT_SOCKET,  .flags = NODE_FLAGS },
	{ "device",    KEY_MOUNTS, .mode = MOUNT_DEVICE,  .flags = NODE_FLAGS },
	{ "read-only", KEY_HOST_PATTERNS, AT(read_only),  .flags = KEY_OPTIONAL },
	{ "hide",      KEY_HOST_PATTERNS, AT(hide),       .flags = KEY_OPTIONAL },
	{ "show",      KEY_HOST_PATTERNS, AT(show),       .flags = KEY_OPTIONAL },
	{ 0 },
};

static const struct key mount_keys[] = {
	{ "source",   KEY_PATH,    MOUNT(source) },
	{ "target",   KEY_TARGET,  MOUNT(target) },
	{ "mode",     KEY_CHOICE,  MOUNT(mode), .choices = mode_names },
	{ "optional", KEY_BOOLEAN, MOUNT(optional) },
	{ "follow",   KEY_BOOLEAN, MOUNT(follow) },
	{ "create",   KEY_BOOLEAN, MOUNT(create) },
	{ "freeze",   KEY_BOOLEAN, MOUNT(freeze) },
	{ "digest",   KEY_DIGEST,  MOUNT(digest) },
	{ "digest-cache", KEY_BOOLEAN, MOUNT(digest_cache) },
	{ 0 },
};

static const struct key home_keys[] = {
	{ "keep",               KEY_HOME_NAME,  SETTING(kept_home) },
	{ "instructions",       KEY_HOST_PATHS, AT(instructions), .flags = KEY_OPTIONAL },
	{ "share-instructions", KEY_BOOLEAN,    SETTING(share_instructions) },
	{ 0 },
};

static const struct key env_keys[] = {
	{ "keep", KEY_VARIABLES,   AT(env.keep), .flags = KEY_OPTIONAL },
	{ "set",  KEY_ASSIGNMENTS, AT(env.set),  .flags = KEY_OPTIONAL },
	{ "path", KEY_DIRECTORIES, AT(env.path), .flags = KEY_OPTIONAL },
	{ 0 },
};

static const struct key seccomp_keys[] = {
	{ "allow",              KEY_SYSCALLS, AT(seccomp.allow) },
	{ "deny",               KEY_SYSCALLS, AT(seccomp.deny) },
	{ "nested-sandboxes",   KEY_BOOLEAN,  SETTING(seccomp.nested_sandboxes) },
	{ "multiarch",          KEY_BOOLEAN,  SETTING(seccomp.multiarch) },
	{ "rename-directories", KEY_BOOLEAN,  SETTING(seccomp.rename_directories) },
	{ 0 },
};

static const struct key limits_keys[] = {
	{ "timeout",   KEY_TIME,   SETTING(limits.timeout) },
	{ "grace",     KEY_TIME,   SETTING(limits.grace), .may_be_zero = true },
	{ "cpu-time",  KEY_TIME,   SETTING(limits.cpu_time) },
	{ "memory",    KEY_SIZE,   SETTING(limits.memory) },
	{ "processes", KEY_COUNT,  SETTING(limits.processes) },
	{ "file-size", KEY_SIZE,   SETTING(limits.file_size), .may_be_zero = true },
	{ "tmp-size",  KEY_SIZE,   SETTING(limits.tmp_size) },
	{ "disk",      KEY_SIZE,   SETTING(limits.disk) },
	{ "output",    KEY_SIZE,   SETTING(limits.output), .may_be_zero = true },
	{ "stack",     KEY_SIZE,   SETTING(limits.stack) },
	{ "open-files", KEY_COUNT, SETTING(limits.open_files) },
	{ "cpus",      KEY_CPUS,   SETTING(limits.cpus) },
	{ "cgroup",    KEY_CHOICE, WITH(limits.cgroup, limits.cgroup_from),
				   CHOICES("auto", "require", "off") },
	{ 0 },
};

static const struct key output_keys[] = {
	{ "stdout",       KEY_PATH,            SETTING(output.stdout_file) },
	{ "stderr",       KEY_PATH,            SETTING(output.stderr_file) },
	{ "collect",      KEY_WORKSPACE_PATHS, AT(output.collect), .flags = KEY_OPTIONAL,
					       .names_results = true },
	{ "collect-to",   KEY_PATH,            SETTING(output.collect_to) },
	{ "collect-size", KEY_SIZE,            SETTING(output.collect_size) },
	{ 0 },
};

static const struct key network_keys[] = {
	{ "mode",    KEY_CHOICE, WITH(network.mode, network.mode_from),
				 CHOICES("none", "allowlist", "host") },
	{ "allow",   KEY_HOSTS,  .flags = KEY_OPTIONAL | KEY_PRIVATE },
	{ "forward", KEY_PORTS,  AT(network.forward), .flags = KEY_OPTIONAL },
	{ "publish", KEY_PORTS,  AT(network.publish), .flags = KEY_OPTIONAL },
	{ 0 },
};

static const struct key credential_keys[] = {
	{ "env",      KEY_WORD,     CREDENTIAL(variable) },
	{ "file",     KEY_PATH,     CREDENTIAL(file) },
	{ "host",     KEY_CREDENTIAL_HOSTS, .flags = KEY_OPTIONAL | KEY_PRIVATE },
	{ "header",   KEY_WORD,     CREDENTIAL(header) },
	{ "paths",    KEY_REQUESTS, .field = offsetof(struct credential_rule, paths) },
	{ "except",   KEY_REQUESTS, .field = offsetof(struct credential_rule, except) },
	{ "optional", KEY_BOOLEAN,  CREDENTIAL(optional) },
	{ "if-kept",  KEY_BOOLEAN,  CREDENTIAL(if_kept) },
	{ 0 },
};

const struct section keys_sections[] = {
	{ "policy",    policy_keys,    false },
	{ "workspace", workspace_keys, false },
	{ "system",    system_keys,    false },
	{ "mounts",    mounts_keys,    false },
	{ "mount",     mount_keys,     true },
	{ "home",      home_keys,      false },
	{ "env",       env_keys,       false },
	{ "seccomp",   seccomp_keys,   false },
	{ "limits",    limits_keys,    false },
	{ "output",    output_keys,    false },
	{ "network",   network_keys,   false },
	{ "credential", credential_keys, true },
	{ 0 },
};
/* clang-format on */

const char *policy_mode_name(enum mount_mode mode)
{
	return mode_names[mode];
}

/*
 * The effective policy: all layers merged into plain data. Host paths are absolute and clean, and
 * `~` and variables are expanded. Nothing here was compared with the disk.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
	POLICY_MAX_MOUNTS = 1000,
	POLICY_MAX_RULES = 1000, /* in one struct rules */
};

/* Where a rule or setting was written. */
struct provenance {
	struct origin origin; /* its file name belongs to the policy; NULL if nobody set it */
	unsigned layer;       /* later layers have higher numbers */
	bool built_in;        /* from a profile that is compiled in */
};

struct text_setting {
	char *value; /* NULL when unset */
	struct provenance from;
};

/* A size in bytes, a time in nanoseconds, or a count. */
struct limit_setting {
	uint64_t value; /* LIMIT_NONE when unset or lifted */
	struct provenance from;
};

#define LIMIT_NONE UINT64_MAX

struct switch_setting {
	bool value;
	struct provenance from;
};

/* The refusal for a value that seems to be in another syntax, should it name nothing. */
struct mistake {
	char *message;
	char *hint;
	bool is_bracketed; /* as a pattern it also matches names of one character, by accident */
	/* It may well be an ordinary name, unless one of the paths that it seems to mean exists. */
	bool is_doubtful;
	struct strings evidence; /* those paths: absolute, or relative to the workspace */
};

/* One entry of a list. */
struct rule {
	char *text;
	bool optional;
	struct provenance from;
	const struct mistake *mistake; /* or NULL */
};

struct rules {
	struct rule *items;
	size_t count;
	size_t capacity;
};

enum mount_mode {
	MOUNT_RO,
	MOUNT_RW,
	MOUNT_OVERLAY,
	MOUNT_TMPFS,
	MOUNT_SOCKET,
	MOUNT_DEVICE,
	/* Read-only, as on the host: a link stays a link where it can, a small file is copied. */
	MOUNT_MIRROR,
};

struct mount_rule {
	char *name;   /* of [mount NAME], else NULL */
	char *source; /* NULL for tmpfs; with `glob`, a pattern for glob(3) */
	char *target; /* clean, not in /proc, "/" only for a root; with `glob`, the source */
	enum mount_mode mode;
	bool optional;
	bool follow;
	bool create;
	bool glob;
	bool freeze;
	char *digest; /* "sha256:HEX" or "tree-sha256:HEX" in lower case, or NULL */
	bool digest_cache;
	struct provenance from;
	const struct mistake *mistake; /* or NULL */
	/* In [workspace] and [mount NAME], each key has a line of its own. */
	struct {
		struct provenance source, target, mode, optional, follow, create, freeze, digest;
		struct provenance digest_cache;
	} set_by;
};

enum git_mode {
	GIT_COMMIT,
	GIT_READ_ONLY,
	GIT_OPEN
};

struct workspace_policy {
	/*
	 * Without a `source` there is no workspace. `target` is never NULL with one. `from` is that
	 * of the key `path`, so `built_in` means that the user did not name the directory.
	 */
	struct mount_rule mount;
	enum git_mode git;
	struct provenance git_from;
	/* Patterns that pattern_compile() accepts, relative to the workspace. */
	struct rules read_only;
	struct rules hide;
	struct rules show;
	struct rules writable;
	/* PATH=FILE, one for each PATH. Both start at the workspace; PATH stays in it. */
	struct rules replace;
	struct rules tmpfs; /* clean paths, relative to the workspace and inside it */
	struct limit_setting scan_depth;
};

enum system_user {
	SYSTEM_USER_SELF,
	SYSTEM_USER_ROOT
};

struct system_policy {
	struct mount_rule root; /* without a `source`, the sandbox has the host's system */
	enum system_user user;
	struct provenance user_from;
};

struct env_policy {
	struct rules keep; /* names, with wildcards */
	struct rules set;  /* NAME=VALUE, one for each name; these win over `keep` */
	struct rules path; /* absolute, in the order in which they go in front of PATH */
};

struct seccomp_policy {
	/* Names of system calls, not yet looked up. None is in both lists. */
	struct rules allow;
	struct rules deny;
	bool fixes_affinity; /* follows from [limits] cpus */
	struct switch_setting nested_sandboxes;
	struct switch_setting multiarch;
	struct switch_setting rename_directories;
	bool fakes_root;      /* of `user = root` */
	bool suspends_bind;   /* for that root beside an allowlist: see shared-ports.h */
	bool suspends_rename; /* set in a copy, by a sandbox with an overlay: see renamer.h */
};

enum cgroup_mode {
	CGROUP_AUTO,
	CGROUP_REQUIRE,
	CGROUP_OFF
};

struct limits_policy {
	struct limit_setting timeout;
	struct limit_setting grace;
	struct limit_setting cpu_time;
	struct limit_setting memory;
	struct limit_setting processes;
	struct limit_setting file_size;
	struct limit_setting tmp_size;
	struct limit_setting disk;
	struct limit_setting output;
	struct limit_setting stack;
	struct limit_setting open_files;
	struct text_setting cpus; /* that cpus_parse() accepts */
	enum cgroup_mode cgroup;
	struct provenance cgroup_from;
};

struct output_policy {
	struct text_setting stdout_file;
	struct text_setting stderr_file;
	struct rules collect; /* clean patterns: absolute, or relative to the workspace */
	struct text_setting collect_to;
	struct limit_setting collect_size;
};

enum network_mode {
	NETWORK_NONE,
	NETWORK_ALLOWLIST,
	NETWORK_HOST
};

/* One for each port: a bare name gives two. */
struct host_rule {
	/* In lower case, with no final dot, and may start with "*."; or an unbracketed address. */
	char *host;
	uint16_t port;
	bool private;
	struct provenance from;
};

struct port_rule {
	uint16_t listen;
	uint16_t connect;
	struct provenance from;
};

struct port_rules {
	struct port_rule *items;
	size_t count;
	size_t capacity;
};

struct network_policy {
	enum network_mode mode;
	struct provenance mode_from;
	VEC(struct host_rule) allow;
	struct port_rules forward;
	struct port_rules publish;
};

void network_policy_cleanup(struct network_policy *network);

struct credential_host {
	struct host_rule rule;
	bool is_plain; /* written with http:// */
};

/* [credential NAME]. */
struct credential_rule {
	char *name;
	struct provenance from;
	struct text_setting variable;
	struct text_setting file;
	struct text_setting header; /* unset: Authorization */
	struct switch_setting optional;
	struct switch_setting if_kept;
	VEC(struct credential_host) hosts;
	/* "METHOD /PATTERN" or "/PATTERN". With no `paths`, all but `except`. */
	struct rules paths;
	struct rules except;
};

struct policy {
	char *home;           /* the user's, canonical; NULL if there is none */
	char *directory;      /* the current one, canonical */
	struct rules command; /* its words; only "pinwrap PROFILE" starts it */
	struct workspace_policy workspace;
	struct system_policy system;
	VEC(struct mount_rule) mounts; /* no two have one target */
	struct rules hide;             /* [mounts] hide: absolute patterns */
	struct rules show;             /* [mounts] show */
	struct rules read_only;        /* [mounts] read-only */
	struct text_setting kept_home;
	struct rules instructions; /* [home] instructions: absolute paths */
	struct switch_setting share_instructions;
	struct env_policy env;
	struct seccomp_policy seccomp;
	struct limits_policy limits;
	struct output_policy output;
	struct network_policy network;
	VEC(struct credential_rule) credentials; /* no two have one variable */
	struct strings files;   /* each policy file that was read: absolute, links not resolved */
	struct strings origins; /* owns the file names in every origin above */
	VEC(struct mistake *) mistakes; /* owns those of the rules above */
};

/* The mode's spelling in a policy. */
const char *policy_mode_name(enum mount_mode mode);
/* Whether [env] keep passes the host's variable on. */
bool policy_keeps_variable(const struct policy *policy, const char *name);

void rules_cleanup(struct rules *rules);
void mount_rule_cleanup(struct mount_rule *rule);
void credential_rule_cleanup(struct credential_rule *rule);
void policy_free(struct policy *policy);
DEFINE_AUTO(policy, struct policy *, policy_free)

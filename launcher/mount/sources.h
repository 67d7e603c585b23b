/*
 * All that a launch takes from the host, opened once and held: what to mount, and what to protect
 * through every mount that exposes it. Plain data; pin.h fills it in.
 */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/mount/bundle.h"
#include "launcher/tree/scratch.h"
#include "policy/policy.h"

/* Inside: holds files of pinwrap's that have no usual place. */
#define SOURCES_OWN_DIRECTORY "/.pinwrap"

/* In one sandbox, counting protected paths and their parents. */
enum {
	SOURCES_MAX_MOUNTS = 20000
};

enum source_kind {
	SOURCE_HOST, /* a directory, file, socket or device, mounted as `mode` says */
	SOURCE_TMPFS,
	SOURCE_COPY, /* a file made from the content of `fd` */
	SOURCE_LINK,
	SOURCE_PROC,
	SOURCE_DEV,
	SOURCE_DIRECTORY, /* in an image: read-only, and empty but for other sources */
};

/* How a run uses a draft. */
enum draft_use {
	DRAFT_NONE,
	DRAFT_CHANGE,
	DRAFT_VIEW_VANISHING,
	DRAFT_VIEW_READ_ONLY,
};

struct layer_directory {
	char *path; /* NULL if there is no such layer */
	int fd;     /* -1 for a draft that is only planned */
};

/* What a draft lays over a source, from the top down. */
struct draft_layers {
	enum draft_use use;
	struct layer_directory upper;
	struct layer_directory work;
	struct layer_directory snapshot; /* of git's state */
	/* Below the source: missing mount points, which would else count as changes. */
	struct scratch mountpoints;
};

struct source {
	enum source_kind kind;
	enum mount_mode mode;
	char *path; /* on the host, canonical; NULL if it has no place there */
	char *target;
	char *link;   /* the text of a SOURCE_LINK; or of a link that stands for a SOURCE_COPY */
	char *digest; /* once the content was hashed */
	/* -1 if there is nothing to hold, or for a directory that is yet to be made */
	int fd;
	struct stat status;
	struct strings crossed;        /* the symlinks that `follow` went through */
	const struct mount_rule *rule; /* NULL for what pinwrap adds itself */
	const char *reason;            /* for those: what it is, in a few words */
	struct provenance from;
	struct draft_layers draft; /* with MOUNT_OVERLAY */
	struct scratch layer;      /* see layer.h */
	bool best_effort;          /* left out, not refused, where it does not fit */
	bool replaces;             /* a SOURCE_COPY that is meant to cover a file of the host */
	bool conceals;             /* ...and that file is secret, also if it appears only later */
	bool opens_up;  /* of `writable`: in its own place, and made for the run if missing */
	bool in_state;  /* lies in pinwrap's state directory by design */
	bool is_frozen; /* a directory as "freeze" leaves it */
	bool mountpoint_missing; /* the host tree that holds the target has nothing there */
};

enum protection_kind {
	PROTECT_HIDE,
	PROTECT_READ_ONLY
};

struct protection {
	enum protection_kind kind;
	char *path; /* on the host, canonical but for a last component that is a link to pin */
	int fd;     /* for PROTECT_READ_ONLY, else -1 */
	struct stat status;
	char *reason; /* the rule as written, or what the path is */
	struct provenance from;
	const struct source *stand_in; /* of `replace`: the copy that the workspace has there */
	bool is_missing;               /* that copy's mount point is all that can be there */
	bool is_of_image; /* holds for all that writes the host, and for nothing else */
};

/* A path that does not exist at launch, and matters if it comes to. */
struct watched_path {
	char *path;
	bool block;      /* rename it away; else only report it */
	bool is_of_rule; /* a `read-only` names it, and not pinwrap itself */
	struct provenance from;
	struct strings writable; /* paths below it that may appear, and are no news */
};

/* Of [system] root. None when zeroed. */
struct image {
	struct source *tree;  /* one of the mounts, with the target "/" */
	struct source *named; /* the bundle around it, which is no mount; or NULL */
	struct bundle bundle;
};

struct sources {
	VEC(struct source *) mounts; /* no two have one target */
	VEC(struct protection) protections;
	bool overflowed; /* there were too many of those, and that has been refused */
	VEC(struct watched_path) watched;
	struct source *workspace; /* one of `mounts`, or NULL */
	struct image image;
	int home_lock;            /* keeps a kept home from being removed; or -1 */
	char *home;               /* inside */
	char *user;               /* the name, inside */
	char *directory;          /* inside: where the command starts */
	const char *git_config;   /* inside: the generated one, if git must be told of it */
	struct strings variables; /* NAME=VALUE: they win over the policy's */
	struct strings warnings;
};

/* Adds a zeroed source without a descriptor. */
struct source *sources_add(struct sources *sources, enum source_kind kind, const char *target);
/* Hands the source over to the caller. */
struct source *sources_take(struct sources *sources, struct source *source);
void sources_remove(struct sources *sources, struct source *source);
/* Adds a best-effort file that holds `content`, unless something has that target already. */
int sources_add_text(struct sources *sources, const char *target, const struct buffer *content,
		     const char *reason, struct error *error);
/* A symlink, which is left out where it does not fit. Borrows `reason`. */
void sources_add_link(struct sources *sources, const char *target, const char *text,
		      const char *reason);

/* The source whose target is `path`, or NULL. */
struct source *sources_find(const struct sources *sources, const char *path);
/* The deepest source whose target is above `path`, or NULL for the sandbox's own root. */
struct source *sources_parent(const struct sources *sources, const char *path);
/* The deepest source whose target is `path` or above it. */
struct source *sources_deciding(const struct sources *sources, const char *path);

/* Whether the path lies in a directory that only pinwrap fills. */
bool sources_is_own(const struct sources *sources, const char *path);

bool source_is_directory(const struct source *source);
/* The host's path that a SOURCE_HOST shows at `inside`, in its tree. The caller frees it. */
char *source_host_path(const struct source *source, const char *inside);
/* Whether `parent_mount`, which may be NULL, would show the source's own path at its target anyway.
 */
bool source_is_in_place(const struct source *source, const struct source *parent_mount);
/*
 * Whether an overlay goes on a writable copy of the source. The kernel goes by a lower file's mode,
 * and a capability to pass over modes would hold in every other mount too.
 */
bool source_needs_thaw(const struct source *source);
/* Whether `source`, which may be NULL, shows the host's files as they change. */
bool source_is_live(const struct source *source);
/* Whether writes through `source`, which may be NULL, reach the host. */
bool source_writes_host(const struct source *source);
/* A source through which the host's `path` can be written, protections aside, or NULL. */
const struct source *sources_writer(const struct sources *sources, const char *path);

void sources_free(struct sources *sources);
DEFINE_AUTO(sources, struct sources *, sources_free)

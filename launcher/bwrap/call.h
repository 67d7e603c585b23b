/* bwrap's arguments, and the descriptors that they name. */
#pragma once

#include "launcher/mount/attacher.h"

enum {
	BWRAP_PLACEHOLDERS_PLANNED = -2 /* the call is only looked at, and a run would have some */
};

/* All of it is borrowed. */
struct bwrap_request {
	const char *program;
	const struct policy *policy;
	const struct plan *plan;
	enum mount_method method;
	bool leaves_userns_to_filter; /* for a bwrap that can't disable user namespaces */
	int control;                  /* the init's end of its socket */
	int filter;                   /* a seccomp program in place of the policy's, or -1 */
	int placeholders; /* for MOUNTS_SPELLED_OUT: a private directory of the host, or -1 */
};

struct bwrap_call {
	struct strings argv;
	VEC(int) fds; /* that bwrap inherits; they belong to the call */
	struct bwrap_pipes pipes;
	int failure; /* the first errno of a descriptor that could not be had */
};

#define BWRAP_CALL_NONE ((struct bwrap_call){ .pipes = BWRAP_PIPES_NONE })
#define BWRAP_CALL_ADD(call, ...) \
	bwrap_call_add_words(call, (const char *const[]){ __VA_ARGS__, NULL })

void bwrap_call_add_words(struct bwrap_call *call, const char *const *words);
/* Adds `prefix` and the number as one word. Takes over `fd`, which is -1 with errno after a
 * failure. */
void bwrap_call_add_fd(struct bwrap_call *call, const char *prefix, int fd);
void bwrap_call_cleanup(struct bwrap_call *call);

/*
 * The process that a sandbox lives and dies with. It runs the sandbox's own command, if it has one,
 * and serves its clients meanwhile. Call these after jobcontrol_block_signals().
 */
#pragma once

#include "launcher/exec/exec.h"
#include "launcher/report/results.h"
#include "launcher/sandbox/requests.h"

/* All of it is borrowed. */
struct owner_options {
	const struct strings *argv; /* empty for `start` */
	struct pipes *pipes;
	const char *directory; /* from where the command would start, or NULL */
	const struct requests_advisor *advisor;
	uint64_t idle_timeout; /* or NEVER */
	int parent;            /* a pidfd, or -1 */
};

enum owner_reason {
	OWNER_UNPROMPTED, /* its command ended, or a limit or a failure ended it */
	OWNER_ASKED,
	OWNER_IDLE,
	OWNER_ORPHANED,
};

struct owner {
	struct owner_options options;
	struct sandbox sandbox;
	struct requests requests;
	struct exec exec;
	struct strings environment;
	char *name;
	char *directory;
	struct results results;
	struct loop_source parent_source;
	uint64_t idle_since; /* NEVER while it is busy */
	enum owner_reason reason;
	struct lookups seen; /* of which no client was told */
};

#define OWNER_NONE                                                                     \
	{                                                                              \
		.sandbox = SANDBOX_NONE, .requests = REQUESTS_NONE, .exec = EXEC_NONE, \
		.results = RESULTS_EMPTY                                               \
	}

/* Takes the name, before anything else has an effect. Without this, one is made up later. */
int owner_claim(struct owner *owner, const char *name, struct error *error);
/* The one that was claimed, or else the one that is made up. */
const char *owner_name(struct owner *owner);
/* Starts and verifies the sandbox, and does all that can still refuse it. Borrows the launch. */
int owner_start(struct owner *owner, const struct launch *launch,
		const struct owner_options *options, struct outcome *outcome, struct error *error);
/* Serves until the sandbox ends. After -1, `outcome` still says what the command used. */
int owner_serve(struct owner *owner, struct outcome *outcome, struct error *error);
/* Whether or not the two above succeeded. No process is left once `unawaited` is cleaned up. */
void owner_stop(struct owner *owner, const struct outcome *outcome, struct sandbox_exit *unawaited);
void owner_cleanup(struct owner *owner);

/*
 * A live sandbox: bwrap, the init, and all that lasts as long as they do. owner.h runs
 * commands in it. Call these with the fatal signals blocked.
 */
#pragma once

#include "base/loop.h"
#include "launcher/bwrap/child.h"
#include "launcher/git/session.h"
#include "launcher/launch/launch.h"
#include "launcher/limits/usage-monitor.h"
#include "launcher/mount/attacher.h"
#include "launcher/mount/guard.h"
#include "launcher/net/network.h"
#include "launcher/net/shared-ports.h"
#include "launcher/rename/renamer.h"
#include "launcher/trace/trace.h"

struct sandbox {
	const struct launch *launch;
	struct loop loop;             /* has the guard and the notifier */
	struct head_start head_start; /* for the launch's options */
	char *outline;                /* the summary of what bwrap was given then, or NULL */
	uint64_t deadline;            /* of the set-up */
	struct bwrap_child bwrap;
	struct init_client init;
	enum mount_method method; /* that was used */
	struct attachments attachments;
	struct attacher attacher;
	struct scratch placeholders; /* of hidden files, for MOUNTS_SPELLED_OUT */
	struct guard *guard;
	struct git_session git;
	struct usage_monitor monitor;
	struct network *network;       /* or NULL */
	struct network_policy allowed; /* since the launch */
	struct network_log refusals;
	struct trace *trace; /* or NULL */
	struct shared_ports shared_ports;
	bool renames_directories;
	struct renamer renamer;
	struct notifier notifier; /* for the trace, the ports and the renamer */
};

#define SANDBOX_NONE                                                                  \
	{                                                                             \
		.head_start = { sandbox_take_head_start }, .bwrap = BWRAP_CHILD_NONE, \
		.init = INIT_CLIENT_NONE, .attacher = ATTACHER_NONE,                  \
		.monitor = USAGE_MONITOR_EMPTY, .notifier.events = -1                 \
	}

void sandbox_take_head_start(struct head_start *head_start, const struct launch *launch,
			     const char *bwrap, const struct plan *outline);
/* Borrows the launch. Returns when every mount is made; a command may then be sent, but not
 * started. */
int sandbox_start(struct sandbox *sandbox, const struct launch *launch, struct error *error);
/* Compares the mounts with the plan, and has the guard, the monitor and the network join. */
int sandbox_verify(struct sandbox *sandbox, struct error *error);
/* Once it is started: whether the filter of each command needs a listener, for `notifier`. */
bool sandbox_suspends_calls(const struct sandbox *sandbox);
struct network_target sandbox_network_target(const struct sandbox *sandbox);
/* Frees what attaching took. That takes a moment, which is best spent once the command has started.
 */
void sandbox_end_setup(struct sandbox *sandbox);

/* The init and bwrap on their way out, which pinwrap waits for only when it has nothing else to do.
 */
struct sandbox_exit {
	struct init_client init;
	struct bwrap_child bwrap;
	int keepers[2]; /* of the mounts, which go a moment after these */
};

#define SANDBOX_EXIT_NONE                                                                  \
	{                                                                                  \
		.init = INIT_CLIENT_NONE, .bwrap = BWRAP_CHILD_NONE, .keepers = { -1, -1 } \
	}

/*
 * What the guard, the trace and `refusals` have recorded stays. With NULL it leaves no process.
 * Give `unawaited` only after the init's ENDED, when no other process is left.
 */
void sandbox_stop(struct sandbox *sandbox, struct sandbox_exit *unawaited);
void sandbox_exit_cleanup(struct sandbox_exit *unawaited);
void sandbox_cleanup(struct sandbox *sandbox);

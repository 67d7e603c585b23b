/* The supervisor's hold on one sandbox: the bwrap process, and the line to the init inside. */
#pragma once

#include "launcher/bwrap/argv.h"
#include "launcher/init/protocol.h"

struct sandbox {
	pid_t bwrap;
	int complaints; /* bwrap's standard error */
	int control;
	int init;               /* a pidfd, once it is ready */
	struct packet ready;    /* with the descriptors of its root and its namespaces */
	bool mounts_may_linger; /* for a moment after sandbox_cleanup() */
};

#define SANDBOX_EMPTY                                                              \
	{                                                                          \
		.complaints = -1, .control = -1, .init = -1, .ready = PACKET_EMPTY \
	}

/* Starts bwrap, in `cgroup` unless that is -1. Takes the descriptors out of `call`. */
int sandbox_spawn(struct sandbox *sandbox, struct bwrap_call *call, int cgroup,
		  struct error *error);
/* Takes the init's first message, once `control` is readable. */
int sandbox_accept(struct sandbox *sandbox, const char *directory, struct error *error);
/* Turns the init's FAILED into a fault. Returns -1. */
int sandbox_failure(const struct message *message, const char *directory, struct error *error);

/* An init that is gone shows as the end of `control`, so these report nothing. */
void sandbox_tell(const struct sandbox *sandbox, enum message_type type);
void sandbox_start(const struct sandbox *sandbox, uint64_t moment);
void sandbox_signal(const struct sandbox *sandbox, int number, enum signal_target target);

/* Kills the init, and with it all the rest, and returns when they are gone. */
void sandbox_kill(const struct sandbox *sandbox);
/* Ends the sandbox in whatever state it is, and leaves no process. */
void sandbox_cleanup(struct sandbox *sandbox);

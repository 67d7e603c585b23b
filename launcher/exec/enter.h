/*
 * One command in a sandbox that another process owns. Call these in the order given, after
 * jobcontrol_block_signals().
 */
#pragma once

#include "launcher/control/client.h"
#include "launcher/exec/exec.h"

/* All of it is borrowed. */
struct enter_options {
	const char *name;
	const struct strings *argv; /* empty for the shell */
	struct pipes *pipes;
	const char *directory;           /* from where commands start, or NULL */
	const struct strings *variables; /* NAME=VALUE, or a NAME to keep */
	uint64_t timeout;                /* or LIMIT_NONE */
	uint64_t memory;
	const char *report; /* canonical, or NULL */
	bool detach;
};

struct enter {
	struct control_client client;
	struct init_client subreaper;
	struct strings argv;
	struct strings environment;
	char *directory;
	struct limits_policy limits;
	struct rlimit files; /* RLIMIT_NOFILE, as the caller had it */
	struct usage_monitor monitor;
	struct loop loop;
	struct exec exec;
	bool is_reported;
	bool needs_judging;
	bool may_have_notices;
	int result;                    /* of the steps so far */
	struct control_packet summary; /* the answer to FINISH, or ENDING */
};

struct enter enter_none(void);
/* Does all that can refuse the command. */
int enter_prepare(struct enter *enter, const struct enter_options *options, struct outcome *outcome,
		  struct error *error);
/* Starts the command. Returns true once a detached one runs, else when it has ended. */
bool enter_start(struct enter *enter, struct error *error);
/* Waits for its end. After -1, `outcome` still says what the command used. */
int enter_finish(struct enter *enter, struct outcome *outcome, struct error *error);
void enter_cleanup(struct enter *enter);

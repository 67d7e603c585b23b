/*
 * The session leader of one command: starts it, passes signals on, and tells how it ended. The init
 * is that for the command of `run`, and a subreaper for each of `exec`. A failure is -1, with
 * errno.
 */
#pragma once

#include "launcher/init/start.h"

/* Children reaped at a time, so that a stream of orphans can't keep a leader from its orders. */
enum {
	REAP_BATCH = 64
};

/* What binds every command of a sandbox. */
struct command_filter {
	struct buffer program; /* empty, or an array of struct sock_filter */
	int listeners;         /* the socket that takes each command's listener, or -1 */
};

struct leader {
	int control;
	int terminal;
	enum init_step step;
	const struct command_filter *filter;
	struct packet setup;
	struct exec_spec spec;
	struct placements pipes;
	bool in_foreground;
	pid_t foreground_group; /* gets the terminal back */
	pid_t command;          /* 0 if there is none, or not yet */
	bool ended;
	uint64_t started; /* 0 before START */
	struct ending ending;
};

#define LEADER_OF(socket, command_filter)             \
	((struct leader){ .control = (socket),        \
			  .terminal = -1,             \
			  .filter = (command_filter), \
			  .setup = PACKET_EMPTY })

/* Waits for SETUP, and does what it asks. The answer is for leader_tell_prepared() to send. */
int leader_prepare(struct leader *leader, struct packet *prepared);
int leader_tell_prepared(struct leader *leader, struct packet *prepared);
/* Takes any order on the command. A signal to TARGET_ALL is the caller's to send. */
int leader_obey(struct leader *leader, struct packet *packet);
/* Notes what wait() said of a child. */
int leader_note(struct leader *leader, pid_t pid, int status);
/* Sends ENDED, with what all reaped children have used. */
int leader_tell_ending(struct leader *leader);
/* Sends FAILED, with errno. */
void leader_tell_failure(const struct leader *leader);

/* Whether any child, alive or not, is yet to be reaped. */
bool leader_has_children(void);

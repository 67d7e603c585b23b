/*
 * The command's standard streams. /proc/self/fd reopens a descriptor with any access that the
 * file's mode allows, so the command never gets a file of the host as it is: input comes on a
 * read-only mount or through a pipe, output through a pipe. /dev/null and its kin become the
 * sandbox's own. Only pipes and sockets pass.
 */
#pragma once

#include "launcher/exec/relay.h"
#include "launcher/exec/terminal.h"
#include "launcher/report/output.h"

enum streams_mode {
	STREAMS_PASSED,
	STREAMS_CARRIED,  /* all output, as a process that outlives the command must not hold it */
	STREAMS_DETACHED, /* output to a file is carried, and all else is /dev/null */
};

struct streams {
	enum streams_mode mode;
	int inside[3]; /* for the command; -1 is its terminal, or a device */
	struct relay relays[3];
	bool input_is_view;
	bool has_peer[2]; /* input, output */
};

#define STREAMS_EMPTY                                                                            \
	{                                                                                        \
		.inside = { -1, -1, -1 }, .relays = { relay_none(), relay_none(), relay_none() } \
	}

/* With a `quota`, all output is carried, so that it can be counted. Names devices in `setup`. */
int streams_open(struct streams *streams, const struct output *output,
		 const struct terminal *terminal, struct quota *quota, struct setup *setup,
		 struct error *error);
/* The init has its own copies now. */
void streams_release(struct streams *streams);
/*
 * Lets go of pinwrap's own input and output, if they are pipes or sockets, so that the other end
 * sees when the command closes them. Standard error stays, for pinwrap's messages.
 */
void streams_give_up(struct streams *streams);
/* After the command's end: leaves an input file where the command stopped reading it. */
void streams_drain(struct streams *streams);
/* Fails if input or output was lost. */
int streams_check(const struct streams *streams, struct error *error);
void streams_cleanup(struct streams *streams);

/*
 * Makes pinwrap stand in for the command as a job of the user's shell: signals go in, stops come
 * out, and the keyboard goes to the command when both want it.
 */
#pragma once

#include "launcher/exec/terminal.h"
#include "launcher/init/client.h"
#include "launcher/report/outcome.h"

struct jobcontrol {
	const struct init_client *init;
	struct terminal *terminal;
	/* A stopped pinwrap holds no limit, so under limits only the user can stop it. */
	bool limited;
	int signals;               /* a signalfd */
	struct loop_source source; /* takes them, and passes them on while the command runs */
	bool wants_keyboard;
	bool waits_for_keyboard; /* the command is stopped until it has it */
	bool resumes; /* the sandbox is stopped, until the guard and the limits have had a look */
	bool told_to_stop;
	bool interrupted;
	int fatal; /* the latest fatal signal, or 0 */
	uint64_t fatal_at;
	bool ended;
	bool ends_by_signal; /* so no reader may hold pinwrap up */
	bool cut_output;     /* one did, and the rest of the output was dropped */
};

/* They stay blocked, so that pinwrap can tidy up. It should leave through outcome_exit_status(). */
void jobcontrol_block_signals(void);
/* For a command that never started: if a fatal signal is pending, makes that the outcome. */
bool jobcontrol_conclude_early(struct outcome *outcome);

/* Notes in `setup` the signals that the caller had ignored. */
int jobcontrol_open(struct jobcontrol *control, struct setup *setup, struct error *error);
/* Right before the command starts. */
void jobcontrol_start(struct jobcontrol *control);
/* Someone outside wants the command to end, by this signal. */
void jobcontrol_note_fatal(struct jobcontrol *control, int number);
/* The command was stopped by this signal. */
void jobcontrol_follow_stop(struct jobcontrol *control, int number);
/* Call after each event. Returns the moment by which to call it again. */
uint64_t jobcontrol_settle(struct jobcontrol *control);
/* The command has ended: of `signal`, unless that is 0. */
void jobcontrol_note_end(struct jobcontrol *control, int signal);
/* By when the reader must take more of the output, or NEVER. */
uint64_t jobcontrol_drain_deadline(const struct jobcontrol *control);
/* Adds to the outcome whether Ctrl-C or another signal from outside had a part in it. */
void jobcontrol_conclude(const struct jobcontrol *control, struct outcome *outcome);
void jobcontrol_cleanup(struct jobcontrol *control);

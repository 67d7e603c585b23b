/*
 * Makes pinwrap stand in for the command as a job of the user's shell: signals go in, stops come
 * out, and the keyboard goes to the command when both want it.
 */
#pragma once

#include "launcher/exec/terminal.h"
#include "launcher/report/outcome.h"
#include "launcher/supervise/sandbox.h"

struct jobcontrol {
	const struct sandbox *sandbox;
	struct terminal *terminal;
	/* A stopped pinwrap holds no limit, so under limits only the user can stop it. */
	bool limited;
	int signals; /* a signalfd */
	uint64_t ignored;
	bool wants_keyboard;
	bool waits_for_keyboard; /* the command is stopped until it has it */
	bool resumes; /* the sandbox is stopped, until the guard and the limits have had a look */
	bool told_to_stop;
	bool interrupted;
	bool got_fatal;
};

/* Blocks the signals, and notes in `setup` those that the caller had ignored. */
int jobcontrol_open(struct jobcontrol *control, struct setup *setup, struct error *error);
/* Right before the command starts. */
void jobcontrol_start(struct jobcontrol *control);
/* When `signals` is readable while the command runs. */
void jobcontrol_forward(struct jobcontrol *control);
/* The same before and after: returns the signal if it asks pinwrap to end, else 0. */
int jobcontrol_take_fatal(struct jobcontrol *control);
/* The command was stopped by this signal. */
void jobcontrol_follow_stop(struct jobcontrol *control, int number);
/* Call after each event. Returns the moment by which to call it again. */
uint64_t jobcontrol_settle(struct jobcontrol *control);
/* Adds to the outcome whether Ctrl-C or another signal from outside had a part in it. */
void jobcontrol_conclude(const struct jobcontrol *control, struct outcome *outcome);
void jobcontrol_cleanup(struct jobcontrol *control);

/*
 * Joins the user's terminal to the command's own. Output always flows. Input flows while the
 * keyboard is held, which puts the user's terminal in raw mode.
 */
#pragma once

#include <termios.h>

#include "launcher/exec/relay.h"
#include "launcher/init/protocol.h"
#include "launcher/report/output.h"

struct terminal {
	int user;       /* -1 if no stream is a terminal */
	bool serves[3]; /* the streams that it stands behind */
	struct termios saved;
	bool holds_keyboard;
	bool adds_returns; /* the user's terminal turns "\n" into "\r\n" at present */
	bool typed_interrupt;
	bool typed_suspend;
	struct relay keyboard;
	struct relay screen;
	/* In place of the relays' own; set by terminal_prepare(). */
	struct loop_source keyboard_source;
	struct loop_source screen_source;
};

#define TERMINAL_EMPTY     \
	{                  \
		.user = -1 \
	}

void terminal_prepare(struct terminal *terminal);
/* Finds the user's terminal, if there is one, and asks for one like it in `setup`. */
int terminal_open(struct terminal *terminal, const struct output *output, struct setup *setup,
		  struct error *error);
/* Takes over the master of the command's terminal. */
int terminal_connect(struct terminal *terminal, int master, struct quota *quota,
		     struct error *error);

bool terminal_in_foreground(const struct terminal *terminal);
/* Fails in the background. */
bool terminal_take_keyboard(struct terminal *terminal);
void terminal_release_keyboard(struct terminal *terminal);
void terminal_copy_size(const struct terminal *terminal);

/* Shows what the command has written so far. */
void terminal_flush(struct terminal *terminal);
/* The command finds its terminal gone. */
void terminal_hang_up(struct terminal *terminal);

void terminal_cleanup(struct terminal *terminal);

/* Runs a program for a check, and captures its output. One that takes too long is killed. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct trial {
	pid_t pid;
	int input;  /* the program's standard input ends when this is closed */
	int output; /* its standard output and standard error */
	struct buffer text;
	int status;       /* as from wait() */
	unsigned seconds; /* that it may take */
	uint64_t deadline;
};

#define TRIAL_EMPTY                       \
	{                                 \
		.input = -1, .output = -1 \
	}

/* `words` end in NULL, and the first is a path. Fills in `text` and `status`. */
int trial_run(struct trial *trial, const char *const *words, struct error *error);

/*
 * The same for this pinwrap, in two steps or in one. Finishing closes its standard input. Unless it
 * exits with 0, the error that it printed becomes the fault.
 */
int trial_start_self(struct trial *trial, const char *const *arguments, struct error *error);
int trial_finish_self(struct trial *trial, struct error *error);
int trial_run_self(const char *const *arguments, struct error *error);
/* Between the two steps: waits for output, and adds it to `text`. Returns as read() does. */
ssize_t trial_read(struct trial *trial);

void trial_cleanup(struct trial *trial);

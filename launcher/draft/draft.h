/*
 * A draft is the upper directory of an overlay on one workspace, kept from run to run. This is what
 * `run` and `list` need of it; `diff` and `apply` start at review.h.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/draft/summary.h"

struct draft;

/* All of it is borrowed. */
struct draft_request {
	const char *name;
	const char *from;           /* the draft that a new one starts as a copy of, or NULL */
	int workspace;              /* may be an O_PATH descriptor */
	const char *workspace_path; /* canonical */
	bool is_view;               /* the draft must exist, and will not change */
};

/* Makes or continues the draft for a run, and locks it (`draft-busy`). */
int draft_open(const struct draft_request *request, struct draft **draft, struct error *error);
/* The same checks, for a run that is only planned: makes, locks and writes nothing. */
int draft_peek(const struct draft_request *request, struct draft **draft, struct error *error);
/* After draft_peek(): refuses a draft that is in use, unless it is to be viewed. */
int draft_check_idle(const struct draft *draft, struct error *error);
/* Whether it is a view of a draft in which a command runs. */
bool draft_is_changing(const struct draft *draft);
/*
 * The host's directory with the layers `upper` and `work` of the workspace; or with those of a
 * repository that lies outside it. After draft_peek() it need not exist. The caller frees it.
 */
char *draft_layers_path(const struct draft *draft, bool of_repository);
/*
 * Call it before the command starts, with the sandbox's PID 1 as the host numbers it. The draft
 * stays busy for as long as that process lives, also if pinwrap does not.
 */
int draft_attach(struct draft *draft, pid_t init, struct error *error);
/*
 * Call it once no process of the sandbox is left. Records the baselines of what is new. With
 * `must_hurry`, or once a fatal signal is pending, it soon leaves that to the next command.
 */
int draft_finish(struct draft *draft, bool must_hurry, struct draft_summary *summary,
		 struct error *error);
/* Unlocks. A draft that draft_open() made, and in which no command started, is removed. */
void draft_close(struct draft *draft);
DEFINE_AUTO(draft, struct draft *, draft_close)

/*
 * Finishes or rolls back each `apply` that was cut short, and adds a sentence on it to `notices`.
 * One that can't be mended is a notice too: only its own draft is refused. Also sweeps what a
 * killed `discard` left.
 */
void draft_recover(struct strings *notices);

struct draft_entry {
	char *name;
	char *workspace; /* NULL if the draft's record is damaged, or of a later format */
	bool busy;
};

struct draft_listing {
	VEC(struct draft_entry) entries; /* by name */
};

int draft_list(struct draft_listing *listing, struct error *error);
void draft_listing_cleanup(struct draft_listing *listing);

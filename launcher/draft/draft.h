/*
 * A draft is the upper directory of an overlay on one workspace, kept from run to run. This is what
 * `run`, `list` and `discard` need of it; `diff` and `apply` start at review.h.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/draft/summary.h"

struct draft;

/*
 * Makes or continues the draft for a run, and locks it (`draft-busy`). `workspace` may be an
 * O_PATH descriptor, and `workspace_path` is its canonical path.
 */
int draft_open(const char *name, int workspace, const char *workspace_path, struct draft **draft,
	       struct error *error);
/* The same checks, for a run that is only planned: makes, locks and writes nothing. */
int draft_peek(const char *name, const char *workspace_path, struct draft **draft,
	       struct error *error);
/* After draft_peek(): refuses a draft that is in use. */
int draft_check_idle(const struct draft *draft, struct error *error);
/* Host paths for the overlay. After draft_peek() they need not exist. */
const char *draft_upper_path(const struct draft *draft);
const char *draft_work_path(const struct draft *draft);
/*
 * Call it before the command starts, with the sandbox's PID 1 as the host numbers it. The draft
 * stays busy for as long as that process lives, also if pinwrap does not.
 */
int draft_attach(struct draft *draft, pid_t init, struct error *error);
/* Call it once no process of the sandbox is left. Records the baselines of what is new. */
int draft_finish(struct draft *draft, struct draft_summary *summary, struct error *error);
/* Unlocks. A draft that draft_open() made, and in which no command started, is removed. */
void draft_close(struct draft *draft);
DEFINE_AUTO(draft, struct draft *, draft_close)

/* Drops a draft in whatever state. Adds a sentence to `notices` if that leaves files behind. */
int draft_discard(const char *name, struct strings *notices, struct error *error);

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

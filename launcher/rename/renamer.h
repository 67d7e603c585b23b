/*
 * Lets a sandbox rename the directories of its overlays. Such a call waits until a worker has made
 * the directory movable. Then it goes on, so the kernel renames with the caller's own rights.
 */
#pragma once

#include "launcher/rename/worker.h"

/* A directory whose rename was left to fail. */
struct unmoved {
	char *path;
	char *cause;
	uint64_t moment;
};

struct renamer {
	struct notifier *notifier; /* NULL unless it has joined, and not left */
	struct overlays overlays;
	struct worker_options options;
	struct loop_source source;
	struct worker worker;
	struct notification served; /* by the worker */
	char *served_path;
	uint64_t check_at; /* whether the callers are still there */
	VEC(struct notification) waiting;
	VEC(struct unmoved) unmoved; /* the latest few, each path once */
};

/* Whether the policy leaves it on. */
bool renamer_is_allowed(const struct seccomp_policy *policy);

/* Borrows all. Call it before any command starts. */
void renamer_join(struct renamer *renamer, const struct plan *plan, int root,
		  struct worker_options options, struct notifier *notifier, struct loop *loop);
/* Returns whether it has taken the call, and will resume it. */
bool renamer_take(struct renamer *renamer, const struct notification *call);
/* Adds a line for each directory that could not be made movable since that moment. */
void renamer_notices(const struct renamer *renamer, uint64_t since, struct strings *lines);
/* Returns once nothing changes the overlays any more. `unmoved` stays. */
void renamer_leave(struct renamer *renamer);
void renamer_cleanup(struct renamer *renamer);

/* Holds a running sandbox to its plan, while the host goes on changing the files under it. */
#pragma once

#include "base/loop.h"
#include "launcher/mount/plan.h"

struct guard;

/* Borrows the plan. */
struct guard *guard_new(const struct plan *plan);

/*
 * Checks that what bwrap mounted is what was planned; call it before the command starts. Borrows
 * the sandbox's mount namespace until the guard is freed.
 */
int guard_attach(struct guard *guard, int root, int mount_namespace, struct error *error);
/* Has the loop call guard_check() when there is work. */
void guard_join(struct guard *guard, struct loop *loop);
/* Puts protections back. After a failure the run must end at once. */
int guard_check(struct guard *guard, struct error *error);
/* The last look, once no process is left in the sandbox. */
int guard_finish(struct guard *guard, struct error *error);
/* Host paths that appeared during the run and were renamed or only noticed, for the report. */
const struct strings *guard_blocked(const struct guard *guard);
/* A sentence on each of those. */
const struct strings *guard_notices(const struct guard *guard);

void guard_free(struct guard *guard);
DEFINE_AUTO(guard, struct guard *, guard_free)

/*
 * Tells, after a run, whether the host may have changed a path during it. A path that exists is
 * judged by its change time. A removed path has none, so the top directories of the workspace are
 * listed before the run, up to a fixed limit. Deeper down, a missing name counts as possibly
 * removed if its directory changed.
 */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "base/memory.h"

struct host_changes;

/* Records the present time, and lists the top of the workspace. The caller frees it. */
struct host_changes *host_changes_begin(int workspace);
/* For a run of which only the start is known. */
struct host_changes *host_changes_since(struct timespec start);
struct timespec host_changes_start_time(const struct host_changes *host_changes);
/* Returns once every further change gets a later time than the start. */
void host_changes_wait_for_tick(const struct host_changes *host_changes);
bool host_changes_may_include(const struct host_changes *host_changes, int workspace,
			      const char *path);
void host_changes_free(struct host_changes *host_changes);
DEFINE_AUTO(host_changes, struct host_changes *, host_changes_free)

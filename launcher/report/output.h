/* The places that [output] names on the host. */
#pragma once

#include "policy/policy.h"

struct output;

/*
 * Makes the files for `stdout` and `stderr`, and checks that `collect-to` can be made. Call it
 * before the mounts are planned, so that the files are there to be protected. A dry run makes none.
 */
int output_open(const struct policy *policy, bool dry_run, struct output **result,
		struct error *error);
/* Refuses a report that is one of those files. */
int output_check_report(const struct output_policy *policy, const char *path, struct error *error);
/* Empties the files, once nothing can refuse the run any more. */
int output_start(const struct output *output, struct error *error);
/* The file that captures stream 1 or 2, or -1. `output` may be NULL. */
int output_file(const struct output *output, int stream);
/* The directory that is to hold `collect-to`, or -1. */
int output_collect_parent(const struct output *output);

void output_free(struct output *output);
DEFINE_AUTO(output, struct output *, output_free)

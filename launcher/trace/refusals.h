/* Gathers the calls and socket families that the filter refused. */
#pragma once

#include "launcher/trace/finding.h"

struct refusal {
	char *name;
	int number; /* the errno */
	struct seccomp_data call;
	uint64_t time;
};

/* One for each name, so there are few. */
struct refusals {
	struct refusal *items;
	size_t count;
	size_t capacity;
};

void refusals_record(struct refusals *refusals, const struct seccomp_data *call, int number,
		     uint64_t time);
void refusals_conclude(const struct refusals *refusals, const struct seccomp_policy *policy,
		       struct findings *findings);
void refusals_cleanup(struct refusals *refusals);

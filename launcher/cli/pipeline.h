/* The stages that run, check and explain share, so that none can disagree with another. */
#pragma once

#include <sys/resource.h>

#include "launcher/cli/command.h"
#include "launcher/draft/draft.h"
#include "launcher/mount/overlay.h"
#include "launcher/report/report.h"

/* The flags of those commands that are not policy keys. */
extern const struct flag pipeline_flags[];

/* Empty when zeroed. */
struct pipeline {
	struct policy *policy;
	struct strings labels;
	struct report *report; /* opened by `run`, or NULL */
	struct sources *sources;
	struct plan *plan;
	struct draft *draft;
	struct overlay overlay;
	struct rlimit files; /* as the caller had it */
};

/* After a failure, `policy` is what its sound lines say, or NULL. */
int pipeline_load(struct pipeline *pipeline, const struct arguments *arguments,
		  struct error *error);
/* Pins the sources and plans the mounts. Unless `is_real`, it writes nothing. */
int pipeline_plan(struct pipeline *pipeline, const struct arguments *arguments, bool is_real,
		  struct error *error);
/* Both, for a launch that is only looked at; with every fault, of the policy and of its sources. */
int pipeline_rehearse(struct pipeline *pipeline, const struct arguments *arguments,
		      struct error *error);
void pipeline_print_warnings(const struct pipeline *pipeline);
void pipeline_cleanup(struct pipeline *pipeline);

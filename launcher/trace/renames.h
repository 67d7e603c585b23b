/* Turns the directories that an overlay would not rename into findings. */
#pragma once

#include "launcher/rename/renamer.h"
#include "launcher/trace/finding.h"

/* Adds none unless the policy has turned the renamer off: its own failures are told in any run. */
void renames_conclude(const struct renamer *renamer, const struct seccomp_policy *policy,
		      uint64_t time, struct findings *findings);

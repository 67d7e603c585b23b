/* Looks a missed path up on the host, and suggests the policy lines that would allow it. */
#pragma once

#include "launcher/trace/finding.h"
#include "launcher/trace/misses.h"

/* Adds nothing if the call would have failed outside the sandbox too. */
void remedy_find(const struct miss *miss, const struct policy *policy, const struct plan *plan,
		 struct findings *findings);

/* The command chooses what a trace lists, so a line that gives much away must say so. */
#pragma once

#include "launcher/trace/finding.h"

/* Sets `caution` in each such remedy. */
void risk_add_warnings(struct findings *findings);

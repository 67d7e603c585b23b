/*
 * Warns of suggested lines that weaken the sandbox much. The command decides what a trace lists, so
 * it could provoke such a suggestion.
 */
#pragma once

#include "launcher/trace/finding.h"

/* Sets `caution` in each such remedy. */
void risk_add_warnings(struct findings *findings);

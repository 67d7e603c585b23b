/* The flag --trace, and what it prints after the run. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/trace/trace.h"

extern const struct flag trace_flags[];

/* To standard error, as a policy. `arguments` are those of the run. */
void trace_print(const struct trace *trace, const struct arguments *arguments);

/* What pinwrap has to say after a command has run. When all is well, that is nothing. */
#pragma once

#include "launcher/cli/pipeline.h"
#include "launcher/mount/guard.h"
#include "launcher/net/log.h"
#include "launcher/report/outcome.h"

void epilogue_print(const struct pipeline *pipeline, const struct strings *command,
		    const struct guard *guard, const struct network_log *refusals,
		    const struct outcome *outcome);
/* Settles the pipeline's draft, and on a terminal says what it holds and what to type next. */
int epilogue_finish_draft(const struct pipeline *pipeline, const char *name, struct error *error);

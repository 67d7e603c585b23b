/* What pinwrap has to say after a command has run. When all is well, that is nothing. */
#pragma once

#include "launcher/report/outcome.h"
#include "launcher/sandbox/sandbox.h"

/* False if a limit or a signal ended the run and nobody reads standard error: printing would hang.
 */
bool epilogue_may_print(const struct outcome *outcome);
/* About what the command missed. `seen` is what it looked for. */
void epilogue_print_advice(const struct launch *launch, const char *program,
			   const struct outcome *outcome, const struct lookups *seen);
void epilogue_print(const struct sandbox *sandbox, const struct outcome *outcome);
void epilogue_print_limit(const struct outcome *outcome, const char *what);
/* Settles the launch's draft, and may say what it holds and what to type next. */
int epilogue_finish_draft(const struct launch *launch, const struct outcome *outcome,
			  bool may_print, struct error *error);

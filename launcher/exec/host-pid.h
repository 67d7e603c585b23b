/*
 * Notices a command that is told to watch a process of the host, as a language server watches its
 * editor. No such process exists in the sandbox, so the command concludes that it has ended.
 */
#pragma once

#include "base/buffer.h"

/*
 * Looks at the options in `argv`, and at a language server's first message if that waits on
 * standard input, where it stays. Returns a warning with the mend, for the caller to free, or NULL.
 */
char *host_pid_warning(const struct strings *argv);

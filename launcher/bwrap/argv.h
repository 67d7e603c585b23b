/* Builds the whole call of bubblewrap. */
#pragma once

#include "launcher/bwrap/call.h"

/* Starts nothing. The arguments end in "--", the init's path and the number of its socket. */
int bwrap_argv_build(struct bwrap_call *call, const struct bwrap_request *request,
		     struct error *error);

/* The supervisor's event loop, and all that it looks after during one run. */
#pragma once

#include "launcher/exec/jobcontrol.h"
#include "launcher/exec/streams.h"
#include "launcher/limits/limits.h"
#include "launcher/supervise/supervise.h"

struct watch {
	const struct job *job;
	struct sandbox sandbox;
	struct terminal terminal;
	struct streams streams;
	struct jobcontrol control;
	struct usage_monitor monitor;
	struct limits limits;
	int workspace; /* as the sandbox sees it, if something is to be collected */
	bool running;
	bool reported; /* the init has sent `ending` */
	struct ending ending;
};

/* Returns 0 when the init has spoken, or a signal that asked pinwrap to end before then. */
int watch_setup(struct watch *watch, struct error *error);
/* From the command's start until the init reports its end, or is gone. */
int watch_command(struct watch *watch, struct error *error);
/* Delivers the output that is still on its way. */
int watch_drain(struct watch *watch, struct error *error);

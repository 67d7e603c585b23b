/* Tries each feature on this machine. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum health {
	HEALTH_OK,
	HEALTH_LIMITED, /* commands run, but without this feature */
	HEALTH_FAILED,  /* no command runs */
	HEALTH_SKIPPED, /* it builds on something that does not work */
};

struct verdict {
	const char *name;
	enum health health;
	char *message;
	char *hint; /* or NULL */
};

/* Empty when zeroed. */
struct verdicts {
	VEC(struct verdict) list;
	bool commands_run;
};

/* Changes PATH and XDG_STATE_HOME in this process. */
void doctor_examine(struct verdicts *verdicts);
void verdicts_cleanup(struct verdicts *verdicts);

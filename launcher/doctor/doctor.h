/* Tries each feature on this machine. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

enum check_status {
	CHECK_OK,
	CHECK_LIMITED, /* commands run, but without this feature */
	CHECK_FAILED,  /* no command runs */
	CHECK_SKIPPED, /* it builds on something that does not work */
};

struct check_result {
	const char *name;
	enum check_status status;
	char *message;
	char *hint; /* or NULL */
};

/* Empty when zeroed. */
struct check_results {
	VEC(struct check_result) list;
	bool commands_run;
};

/* Changes PATH and XDG_STATE_HOME in this process. */
void doctor_run_checks(const struct strings *policies, struct check_results *results);
void check_results_cleanup(struct check_results *results);

/* The file that --report names. docs/report.schema.json describes it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/json.h"
#include "launcher/mount/plan.h"
#include "launcher/report/outcome.h"

/* All of it is borrowed, and each list may be NULL. */
struct report_facts {
	const struct strings *command;
	const struct strings *labels; /* KEY=VALUE; the last one of a key counts */
	json_t *mounts;
	json_t *network_denied;
	const struct strings *blocked;
};

struct report;

/* The field `mounts`. `plan` may be NULL. */
json_t *report_mounts(const struct plan *plan);

/*
 * Takes hold of the directory, and refuses a place where the report could not be written. Removes
 * an earlier report, which would pass for this run's if pinwrap were killed; a dry run does not.
 */
int report_open(const char *path, bool dry_run, struct report **result, struct error *error);
int report_remove_earlier(const struct report *report, struct error *error);
/* Absolute, with no symlink in it. */
const char *report_path(const struct report *report);
/*
 * For a place that the sandbox may write: puts a report of status "failed" there, so that there is
 * a file to protect, and nothing forged is left if pinwrap is killed.
 */
int report_reserve(struct report *report, const struct report_facts *facts, struct error *error);
/*
 * Replaces the file atomically. If `error` has a fault, the first one is reported, and the status
 * is "refused" or "failed". A failure to write is added to it.
 */
int report_write(struct report *report, const struct report_facts *facts,
		 const struct outcome *outcome, struct error *error);

void report_free(struct report *report);
DEFINE_AUTO(report, struct report *, report_free)

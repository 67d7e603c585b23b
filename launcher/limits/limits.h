/* Holds a run to [limits]: decides when to measure, which limit was reached, and how it ends. */
#pragma once

#include "launcher/limits/eviction.h"
#include "launcher/limits/quota.h"
#include "launcher/report/outcome.h"

/* Moments are by clock_now(), and NEVER where nothing is due. */
struct limits {
	const struct limits_policy *policy;
	const struct init_client *init;
	struct usage_monitor *monitor;
	struct quota quota;
	struct eviction eviction;         /* for USAGE_SHARED */
	struct timespec started_by_files; /* by the clock that stamps them */
	uint64_t started;
	uint64_t next_reading;
	uint64_t empty_since; /* for USAGE_SHARED */
	uint64_t terminate_at;
	uint64_t kill_at;
	uint64_t force_at;
	bool terminated;
	bool killed;
	const char *reached; /* the key's name, or NULL */
};

/* Whether a limit depends on pinwrap's running. */
bool limits_need_watching(const struct limits_policy *policy);
/* For the relays, or NULL if output is not limited. */
struct quota *limits_quota(struct limits *limits);

/* As the command starts. */
void limits_start(struct limits *limits);
/* Call after each event, and by limits_deadline(). */
int limits_enforce(struct limits *limits, struct error *error);
uint64_t limits_deadline(const struct limits *limits);
/* A shared sandbox with no process is not measured. Call this when one may be about to start. */
void limits_wake(struct limits *limits);
/* Ends it as a timeout would, though no limit is reached. */
void limits_stop(struct limits *limits);
/* Until when a slow reader may hold up the rest of the output. */
uint64_t limits_drain_deadline(const struct limits *limits);
/* Output was lost to that deadline, so the run must not pass for a complete one. */
void limits_note_late_reader(struct limits *limits);

/*
 * For the owner of a shared sandbox: sets `cause` if a command that has just ended passed its
 * limits. Returns 1, or 0 if that is not known yet.
 */
int limits_find_eviction(struct limits *limits, struct eviction_query query,
			 enum eviction_cause *cause, struct error *error);
/* For that command's client: the answer, which may be EVICTION_NONE. */
void limits_note_eviction(struct limits *limits, enum eviction_cause cause);

/* When all has ended: fills in the usage and the verdict. `ending` is NULL if the init was killed.
 */
int limits_conclude(struct limits *limits, const struct ending *ending, struct outcome *outcome,
		    struct error *error);
void limits_cleanup(struct limits *limits);

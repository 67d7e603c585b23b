/* What a trace found, and the policy lines that may allow it. */
#pragma once

#include <linux/seccomp.h>

#include "launcher/mount/plan.h"

struct remedy {
	char *section;
	char *key;   /* with its flags */
	char *value; /* unquoted */
	/* A line of the user's that this one contradicts; no file if there is none. */
	struct origin replaces;
	const char *caution; /* what the line gives away, if that is much; or NULL */
};

enum finding_kind {
	FINDING_CALL,
	FINDING_MISSING,
	FINDING_HIDDEN,
	FINDING_UNWRITABLE,
	FINDING_32_BIT,
	FINDING_RENAME_OFF,    /* an overlay's EXDEV, for want of rename-directories */
	FINDING_RENAME_NESTED, /* the same, for nested-sandboxes */
};

struct finding {
	enum finding_kind kind;
	char *subject; /* a path inside, a call or a socket family */
	char *cause;   /* the rule behind it, or NULL */
	size_t others; /* further subjects that it stands for */
	uint64_t time;
	bool is_routine;    /* programs ask for it as they start, and do without */
	bool is_on_the_way; /* a directory that was only passed, or made for what is below it */
	char *writes;       /* inside: what must become writable, or NULL */
	struct seccomp_data call;    /* of FINDING_CALL */
	VEC(struct remedy) remedies; /* untried; the narrowest first */
};

struct findings {
	struct finding *items;
	size_t count;
	size_t capacity;
	bool is_partial; /* some paths went unrecorded */
};

/* Copies the strings. `replaced` is the provenance of a contradicting line, or NULL. */
void finding_offer(struct finding *finding, const char *section, const char *key, const char *value,
		   const struct provenance *replaced);
/* Whether the call would get through under this policy and its plan. */
bool finding_is_cured(const struct finding *finding, const struct policy *policy,
		      const struct plan *plan);
/* Whether no trace should offer to mount it: the home directory, or one above it. */
bool finding_is_too_broad(const struct policy *policy, const char *path);

/* Joins those that one line serves, and sorts the latest first. */
void findings_group(struct findings *findings, const struct policy *policy,
		    const struct plan *plan);
void findings_cleanup(struct findings *findings);

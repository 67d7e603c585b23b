/*
 * An error gathers faults on its way up, and the command line prints it once. A function that
 * takes one returns -1 after adding a fault. Messages hold names raw: printing escapes them.
 */
#pragma once

#include <errno.h>

#include "base/memory.h"

enum error_code {
	ERROR_USAGE,
	ERROR_POLICY_SYNTAX,
	ERROR_POLICY_UNKNOWN_KEY,
	ERROR_POLICY_VALUE,
	ERROR_POLICY_CONFLICT,
	ERROR_POLICY_UNTRUSTED,
	ERROR_SOURCE_UNAVAILABLE,
	ERROR_SOURCE_SYMLINK,
	ERROR_SOURCE_TYPE,
	ERROR_SOURCE_CHANGED,
	ERROR_TARGET_INVALID,
	ERROR_PATH_OUTSIDE_WORKSPACE,
	ERROR_WORKSPACE_TOO_BROAD,
	ERROR_LIMIT_EXCEEDED,
	ERROR_PROTECTION_LOST,
	ERROR_TREE_SPECIAL_FILE,
	ERROR_TREE_SYMLINK,
	ERROR_DIGEST_MISMATCH,
	ERROR_DESTINATION_EXISTS,
	ERROR_DRAFT_CONFLICT,
	ERROR_DRAFT_BUSY,
	ERROR_DRAFT_REFUSED,
	ERROR_PORT_UNAVAILABLE,
	ERROR_SANDBOX_UNAVAILABLE,
	ERROR_SANDBOX_EXISTS,
	ERROR_SANDBOX_UNKNOWN,
	ERROR_IO,
	ERROR_CODE_COUNT,
};

/* Where a rule was written: a file and line, or a flag's name and line 0. NULL: nowhere. */
struct origin {
	const char *file;
	unsigned line;
};

/* All but the message may be NULL. */
struct fault {
	enum error_code code;
	char *message;
	char *hint;
	char *path;
	char *file;
	unsigned line;
};

/* Empty when zeroed. */
struct error {
	VEC(struct fault) faults;
};

/*
 * Adds a fault. The second form appends the text of errno, and sets the hint if descriptors ran
 * out. Both keep errno.
 */
#define error_set(error, code, ...) error_result(error_add(error, code, 0, __VA_ARGS__))
#define error_errno(error, code, ...) error_result(error_add(error, code, errno, __VA_ARGS__))

/* These add to the latest fault what it does not have yet, and return -1 too. */
#define error_hint(error, ...) error_result(error_add_hint(error, __VA_ARGS__))
#define error_path(error, path) error_result(error_add_path(error, path))
#define error_at(error, origin) error_result(error_add_origin(error, origin))

/* The code's public spelling. */
const char *error_code_name(enum error_code code);
/* strerror(), but for a number whose text would not name the cause. */
const char *error_reason(int number);
/* "file:line", or the flag alone. The caller frees it. */
char *error_origin_text(struct origin origin);
/* Adds the faults of `from`, and leaves that empty. Returns -1. */
int error_move(struct error *error, struct error *from);
/* Drops every fault. */
void error_cleanup(struct error *error);

/* Behind the macros, which let a compiler see the -1. */
struct error *error_add(struct error *error, enum error_code code, int number, const char *format,
			...) PRINTF(4);
struct error *error_add_hint(struct error *error, const char *format, ...) PRINTF(2);
struct error *error_add_path(struct error *error, const char *path);
struct error *error_add_origin(struct error *error, struct origin origin);

static inline int error_result(const struct error *error)
{
	(void)error;
	return -1;
}

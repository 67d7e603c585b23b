/* The value of a credential, for the moment in which pinwrap passes it on. */
#pragma once

#include "policy/policy.h"

#define SECRET_PLACEHOLDER_PREFIX "pinwrap-placeholder-"

enum {
	SECRET_MAX_SIZE = 16384
};

struct secret {
	char value[SECRET_MAX_SIZE + 2]; /* empty if an optional one has none */
	char *placeholder;
};

/* Into a zeroed secret. No fault shows any of the value. */
int secret_read(const struct policy *policy, const struct credential_rule *rule,
		struct secret *secret, struct error *error);
/*
 * Puts the placeholder wherever pinwrap's environment or the policy's has the value, so that no
 * other variable carries it in, and no core file has it.
 */
void secret_withdraw(const struct secret *secret, const struct credential_rule *rule,
		     struct policy *policy);
/*
 * A copy of NAME=VALUE, for a running sandbox that has `environment`. Where that has a placeholder,
 * the caller's variable of the same name is taken for the value, and replaced.
 */
char *secret_mask(const struct strings *environment, const char *entry);
/* Wipes it. */
void secret_cleanup(struct secret *secret);

#include "launcher/limits/grants.h"

#include <sys/resource.h>

#include "launcher/limits/affinity.h"

static int check_grant(unsigned resource, const char *key, struct limit_setting limit,
		       struct error *error)
{
	struct rlimit own;

	if (limit.value == LIMIT_NONE ||
	    (getrlimit(resource, &own) == 0 && limit.value <= own.rlim_max))
		return 0;
	error_set(error, ERROR_SANDBOX_UNAVAILABLE, "\"%s\" is over pinwrap's own hard limit", key);
	error_hint(error, "ask for no more than \"ulimit -H%c\" shows, or have that raised",
		   resource == RLIMIT_STACK ? 's' : 'n');
	return error_at(error, limit.from.origin);
}

int grants_check(const struct limits_policy *limits, struct error *error)
{
	int result = check_grant(RLIMIT_STACK, "stack", limits->stack, error);

	result |= check_grant(RLIMIT_NOFILE, "open-files", limits->open_files, error);
	return result | affinity_check(limits, error);
}

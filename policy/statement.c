#include "policy/statement.h"

#include <string.h>

#include "base/user.h"

/* A file with more faults is probably not a policy. */
enum {
	MAX_FAULTS = 50
};

static char *without_quotes(const char *name)
{
	size_t length = strlen(name);

	if (length >= 2 && strchr("\"'", name[0]) && name[length - 1] == name[0])
		return xstrndup(name + 1, length - 2);
	return xstrdup(name);
}

int heading_parse(const char *section, const char *name, struct heading *heading,
		  struct error *error)
{
	const struct section *found = keys_find_section(section, error);

	*heading = (struct heading){ 0 };
	if (!found)
		return -1;
	if (found->named != (name[0] != '\0')) {
		error_set(error, ERROR_POLICY_SYNTAX, "[%s] %s name", found->name,
			  found->named ? "needs a" : "takes no");
		if (strcmp(found->name, "credential") == 0)
			return error_hint(error, "any will do, as in [credential tracker]");
		return error_hint(error,
				  "[mount NAME] describes one mount; [mounts] lists several");
	}

	AUTO(string) char *bare = found->named ? without_quotes(name) : NULL;

	if (bare && user_check_name(bare, found->name, ERROR_POLICY_SYNTAX, error) < 0)
		return -1;
	*heading = (struct heading){ found, STEAL(bare) };
	return 0;
}

void heading_cleanup(struct heading *heading)
{
	free(heading->name);
	*heading = (struct heading){ 0 };
}

struct statement *statements_add(struct statements *statements, const struct heading *heading,
				 const char *key, const char *value, struct origin origin,
				 struct error *error)
{
	struct statement statement = { .heading.section = heading->section, .origin = origin };

	statement.key = keys_find(heading->section, key, &statement.flags, error);
	if (!statement.key) {
		error_at(error, origin);
		return NULL;
	}
	statement.heading.name = heading->name ? xstrdup(heading->name) : NULL;
	statement.value = xstrdup(value);
	return VEC_PUSH(statements, statement);
}

bool statements_give_up(struct error *error, size_t earlier_faults, struct origin next)
{
	if (error->faults.count - earlier_faults < MAX_FAULTS)
		return false;
	error_set(error, ERROR_POLICY_SYNTAX, "too many faults; the rest is not read");
	error_hint(error, "mend those first; pinwrap-policy(5) has the grammar");
	error_at(error, next);
	return true;
}

void statements_cleanup(struct statements *statements)
{
	VEC_EACH (statement, statements) {
		heading_cleanup(&statement->heading);
		free(statement->value);
		free(statement->target);
	}
	free(statements->items);
	*statements = (struct statements){ 0 };
}

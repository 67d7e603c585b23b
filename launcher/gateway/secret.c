#include "launcher/gateway/secret.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"

/* A shorter value may be a part of anything. */
enum {
	SHORTEST_SOUGHT = 8
};

static const char space[] = " \t\r\n";

static char *value_in(char *entry, const char *variable)
{
	size_t length = strlen(variable);

	return strncmp(entry, variable, length) == 0 && entry[length] == '=' ? entry + length + 1
									     : NULL;
}

/* A policy that `explain` printed may set the placeholder. */
static const char *find_variable(const struct policy *policy, const char *variable)
{
	VEC_EACH (rule, &policy->env.set) {
		const char *value = value_in(rule->text, variable);

		if (value && !text_starts_with(value, SECRET_PLACEHOLDER_PREFIX))
			return value;
	}
	return getenv(variable);
}

static int read_file(const struct credential_rule *rule, struct secret *secret, struct error *error)
{
	const char *path = rule->file.value;
	AUTO(fd) int pinned = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (pinned < 0 && errno == ENOENT)
		return 0;
	if (pinned >= 0 && fstat(pinned, &status) == 0 && !S_ISREG(status.st_mode)) {
		error_set(error, ERROR_SOURCE_TYPE, "[credential %s] names no regular file: %s",
			  rule->name, path);
		return error_hint(error, "leave out \"file\", and start pinwrap with %s set",
				  rule->variable.value);
	}

	AUTO(fd) int file = pinned < 0 ? -1 : fd_reopen(pinned, O_RDONLY);
	ssize_t length = file < 0 ? -1 : read(file, secret->value, sizeof(secret->value) - 1);

	if (length < 0)
		return error_errno(error, ERROR_SOURCE_UNAVAILABLE,
				   "can't read %s for [credential %s]", path, rule->name);
	/* So that the check for one line of text finds it. */
	for (char *nul; (nul = memchr(secret->value, 0, (size_t)length));)
		*nul = 1;
	return 0;
}

/* As an editor or a copy and paste may leave it. */
static void trim(char *value)
{
	size_t start = text_starts_with(value, "\xef\xbb\xbf") ? 3 : 0;
	size_t end = strlen(value);

	start += strspn(value + start, space);
	while (end > start && strchr(space, value[end - 1]))
		end--;
	memmove(value, value + start, end - start);
	value[end - start] = '\0';
}

static int refuse_missing(const struct credential_rule *rule, struct error *error)
{
	const char *file = rule->file.value;

	error_set(error, ERROR_SOURCE_UNAVAILABLE,
		  "[credential %s] has no value: %s is %s or empty", rule->name,
		  file ? file : rule->variable.value, file ? "missing" : "unset");
	return error_hint(error,
			  "give it one; or, to do without, add --set credential.%s.optional=yes",
			  rule->name);
}

static int check_value(const struct credential_rule *rule, char *value, struct error *error)
{
	bool is_sound = strlen(value) <= SECRET_MAX_SIZE;

	trim(value);
	for (const char *at = value; *at; at++)
		is_sound &= *at >= ' ' && *at <= '~';
	if (is_sound)
		return *value || rule->optional.value ? 0 : refuse_missing(rule, error);
	error_set(error, ERROR_POLICY_VALUE,
		  "the value of [credential %s] is not one line of ASCII, of up to %d bytes",
		  rule->name, SECRET_MAX_SIZE);
	return error_hint(error, "%s must hold the token alone",
			  rule->file.value ? rule->file.value : rule->variable.value);
}

int secret_read(const struct policy *policy, const struct credential_rule *rule,
		struct secret *secret, struct error *error)
{
	const char *given = rule->file.value ? NULL : find_variable(policy, rule->variable.value);

	secret->placeholder = xasprintf(SECRET_PLACEHOLDER_PREFIX "%s", rule->name);
	if (given)
		memcpy(secret->value, given, strnlen(given, sizeof(secret->value) - 1));
	if ((rule->file.value && read_file(rule, secret, error) < 0) ||
	    check_value(rule, secret->value, error) < 0) {
		explicit_bzero(secret->value, sizeof(secret->value));
		return error_at(error,
				(rule->file.value ? rule->file : rule->variable).from.origin);
	}
	return 0;
}

/* Returns what is to take the entry's place, and wipes its value; or NULL. */
static char *replace(const struct secret *secret, const char *variable, char *entry)
{
	size_t length = strlen(secret->value);
	char *value = strchr(entry, '=');
	bool is_own = value_in(entry, variable);
	struct buffer text = { 0 };

	if (!value || (!is_own && (length < SHORTEST_SOUGHT || !strstr(value + 1, secret->value))))
		return NULL;

	const char *rest = is_own ? value + 1 + strlen(value + 1) : value + 1;

	buffer_append(&text, entry, (size_t)(value + 1 - entry));
	for (const char *found; (found = strstr(rest, secret->value)); rest = found + length)
		buffer_printf(&text, "%.*s%s", (int)(found - rest), rest, secret->placeholder);
	buffer_printf(&text, "%s", is_own ? secret->placeholder : rest);
	explicit_bzero(value + 1, strlen(value + 1));
	return buffer_take(&text);
}

void secret_withdraw(const struct secret *secret, const struct credential_rule *rule,
		     struct policy *policy)
{
	for (char **entry = environ; *entry; entry++) {
		char *other = replace(secret, rule->variable.value, *entry);

		if (other)
			*entry = other;
	}
	VEC_EACH (set, &policy->env.set) {
		char *other = replace(secret, rule->variable.value, set->text);

		if (other) {
			free(set->text);
			set->text = other;
		}
	}
}

char *secret_mask(const struct strings *environment, const char *entry)
{
	char *masked = xstrdup(entry);

	VEC_EACH (inside, environment) {
		size_t length = strcspn(*inside, "=");

		if (!text_starts_with(*inside + length, "=" SECRET_PLACEHOLDER_PREFIX))
			continue;

		AUTO(string) char *name = xstrndup(*inside, length);
		const char *value = getenv(name);
		struct secret secret = { .placeholder = xstrdup(*inside + length + 1) };

		snprintf(secret.value, sizeof(secret.value), "%s", value ? value : "");
		trim(secret.value);

		char *other = replace(&secret, "", masked);

		secret_cleanup(&secret);
		if (other) {
			free(masked);
			masked = other;
		}
	}
	return masked;
}

void secret_cleanup(struct secret *secret)
{
	explicit_bzero(secret->value, sizeof(secret->value));
	free(secret->placeholder);
}

#include "policy/credential.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "policy/endpoint.h"
#include "policy/setting.h"

bool credential_is_section(const struct section *section)
{
	return strcmp(section->name, "credential") == 0;
}

static struct credential_rule *find_or_add(const struct value_context *context)
{
	const char *name = context->statement->heading.name;
	struct policy *policy = context->policy;

	VEC_EACH (rule, &policy->credentials)
		if (strcmp(rule->name, name) == 0)
			return rule;
	if (policy->credentials.count == CREDENTIAL_MAX)
		return NULL;
	return VEC_PUSH(&policy->credentials,
			(struct credential_rule){ .name = xstrdup(name), .from = context->from });
}

static int refuse_too_many(const char *what, int most, struct error *error)
{
	error_set(error, ERROR_LIMIT_EXCEEDED, "there are more than %d %s", most, what);
	return error_hint(error, "join some by a wildcard, or leave some out");
}

static int add_host(const struct value_context *context, struct credential_rule *rule,
		    const char *text)
{
	AUTO(string) char *lower = text_lower(text);
	struct credential_host host = {
		.rule = { .private = context->statement->flags & KEY_PRIVATE,
			  .from = context->from },
		.is_plain = text_starts_with(lower, "http://") || text_starts_with(lower, "ws://"),
	};

	if (rule->hosts.count == CREDENTIAL_MAX)
		return refuse_too_many("hosts of one credential", CREDENTIAL_MAX, context->error);
	if (endpoint_parse_host(text, &host.rule, context->error) < 0)
		return -1;
	host.rule.port = host.rule.port ? host.rule.port : 443;
	VEC_PUSH(&rule->hosts, host);
	return 0;
}

static int apply_hosts(const struct value_context *context, struct credential_rule *rule)
{
	AUTO(string) char *text = NULL;
	AUTO(strings) struct strings words = { 0 };
	int result = value_expand(context, EXPAND_WORDS, &text);

	while (text && !text[0] && rule->hosts.count > 0)
		free(rule->hosts.items[--rule->hosts.count].rule.host);
	strings_split(&words, text ? text : "", ", \t\n");
	VEC_EACH (word, &words)
		if (add_host(context, rule, *word) < 0)
			result = error_at(context->error, context->statement->origin);
	return result;
}

static bool is_method(const char *word)
{
	static const char *const methods[] = { "GET",      "HEAD",      "POST", "PUT",    "PATCH",
					       "DELETE",   "OPTIONS",   "COPY", "MOVE",   "MKCOL",
					       "PROPFIND", "PROPPATCH", "LOCK", "UNLOCK", "REPORT",
					       "SEARCH",   "PURGE" };

	for (size_t i = 0; i < ARRAY_SIZE(methods); i++)
		if (strcmp(word, methods[i]) == 0)
			return true;
	return false;
}

/* A list, or a template from an API's manual, would match nothing, and so except nothing. */
static bool is_path_pattern(const char *path)
{
	return path[0] == '/' && !strpbrk(path, "?#%{}<>") && !strstr(path, ",/") &&
	       !strstr(path, "/:") && !strstr(path, "//");
}

static int apply_request(const struct value_context *context, const char *text, struct rules *rules)
{
	AUTO(strings) struct strings words = { 0 };

	strings_split(&words, text, " \t");
	if (words.count == 0) {
		rules_cleanup(rules);
		return 0;
	}
	if (rules->count == POLICY_MAX_RULES)
		return refuse_too_many("paths of one credential", POLICY_MAX_RULES, context->error);

	char *method = words.items[0], *path = words.items[words.count - 1];

	for (char *at = method; words.count > 1 && *at; at++)
		*at = (char)toupper((unsigned char)*at);
	/* An exception holds with and without one. */
	if (strcmp(context->statement->key->name, "except") == 0 && path[1] &&
	    text_ends_with(path, "/"))
		path[strlen(path) - 1] = '\0';
	if (is_path_pattern(path) &&
	    (words.count == 1 || (words.count == 2 && is_method(method)))) {
		VEC_PUSH(rules,
			 (struct rule){ .text = strings_join(&words, " "), .from = context->from });
		return 0;
	}
	error_set(context->error, ERROR_POLICY_VALUE, "expected [METHOD] /PATH, not \"%s\"", text);
	return error_hint(
		context->error,
		"as in GET /v1/issues/*: one method or none, * for what varies, no query or "
		"%%-escape; repeat the key for each");
}

/* Else the value would be shown, as a path or a host. */
static int check_not_expanded(const struct value_context *context, const char *variable)
{
	const char *at = context->statement->value;

	while (variable && (at = strchr(at, '$'))) {
		at += at[1] == '{' ? 2 : 1;

		const char *end = text_starts_with(at, variable) ? at + strlen(variable) : NULL;

		if (!end || isalnum((unsigned char)*end) || *end == '_')
			continue;
		error_set(context->error, ERROR_POLICY_VALUE,
			  "\"%s\" can't have $%s, which is the secret",
			  context->statement->key->name, variable);
		return error_hint(context->error,
				  "\"env = %s\" is enough: the value goes into a header", variable);
	}
	return 0;
}

int credential_apply(const struct value_context *context)
{
	const struct key *key = context->statement->key;
	struct credential_rule *rule = find_or_add(context);
	AUTO(string) char *text = NULL;

	if (!rule)
		return refuse_too_many("credentials", CREDENTIAL_MAX, context->error);
	if (key->type != KEY_WORD && check_not_expanded(context, rule->variable.value) < 0)
		return -1;
	if (key->type == KEY_CREDENTIAL_HOSTS)
		return apply_hosts(context, rule);
	if (value_expand(context, EXPAND_TEXT, &text) < 0)
		return -1;
	if (key->type == KEY_REQUESTS)
		return apply_request(context, text, VALUE_FIELD(struct rules, rule, key->field));
	return setting_apply(context, text, rule);
}

/* One that only stands in for `keep` yields to any other with its variable. */
static bool is_wanted(const struct policy *policy, const struct credential_rule *rule)
{
	const char *variable = rule->variable.value;

	if (!rule->if_kept.value || !variable)
		return true;
	VEC_EACH (other, &policy->credentials)
		if (!other->if_kept.value && other->variable.value &&
		    strcmp(other->variable.value, variable) == 0)
			return false;
	return policy_keeps_variable(policy, variable);
}

static bool differs_in_scheme(const struct credential_rule *one,
			      const struct credential_rule *other)
{
	VEC_EACH (a, &one->hosts)
		VEC_EACH (b, &other->hosts)
			if (a->is_plain != b->is_plain && a->rule.port == b->rule.port &&
			    strcmp(a->rule.host, b->rule.host) == 0)
				return true;
	return false;
}

/* The header would be checked or rewritten for another purpose. */
static bool is_reserved(const char *header)
{
	static const char *const reserved[] = { "host",       "content-length", "transfer-encoding",
						"connection", "upgrade",        "cookie" };

	for (size_t i = 0; header && i < ARRAY_SIZE(reserved); i++)
		if (strcasecmp(header, reserved[i]) == 0)
			return true;
	return false;
}

/* `rule` is the last of the policy's. */
static int check(const struct policy *policy, const struct credential_rule *rule,
		 struct error *error)
{
	if (!rule->variable.value || rule->hosts.count == 0) {
		error_set(error, ERROR_POLICY_VALUE, "[credential %s] has no %s", rule->name,
			  rule->variable.value ? "host" : "env");
		return error_hint(
			error,
			rule->variable.value
				? "add \"host = NAME\" for the server that takes it"
				: "add \"env = NAME\" for the variable that the command reads");
	}
	if (is_reserved(rule->header.value)) {
		error_set(error, ERROR_POLICY_VALUE, "a credential can't go into the header %s",
			  rule->header.value);
		return error_hint(error,
				  "name the one that the server documents, such as X-Api-Key");
	}
	VEC_EACH (other, &policy->credentials) {
		bool shares =
			other != rule && strcmp(other->variable.value, rule->variable.value) == 0;

		if (!shares && !differs_in_scheme(rule, other))
			continue;
		error_set(error, ERROR_POLICY_CONFLICT,
			  "[credential %s] and [credential %s] have %s", other->name, rule->name,
			  shares ? "the same env" : "one host and port, with and without TLS");
		return error_hint(error, "keep one of the two; \"host\" can be repeated");
	}
	return 0;
}

void credential_finish(struct policy *policy, struct error *error)
{
	size_t count = policy->credentials.count;
	bool wanted[CREDENTIAL_MAX];

	for (size_t i = 0; i < count; i++)
		wanted[i] = is_wanted(policy, &policy->credentials.items[i]);
	policy->credentials.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct credential_rule *rule =
			VEC_PUSH(&policy->credentials, policy->credentials.items[i]);

		if (wanted[i] && check(policy, rule, error) == 0)
			continue;
		if (wanted[i])
			error_at(error, rule->from.origin);
		credential_rule_cleanup(rule);
		policy->credentials.count--;
	}
	VEC_EACH (rule, &policy->credentials) {
		for (size_t i = 0; i < rule->hosts.count && !rule->if_kept.value; i++) {
			struct host_rule allowed = rule->hosts.items[i].rule;

			allowed.host = xstrdup(allowed.host);
			VEC_PUSH(&policy->network.allow, allowed);
		}
	}
}

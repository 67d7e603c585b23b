#include "policy/list.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/endpoint.h"
#include "policy/line.h"
#include "policy/mistake.h"
#include "policy/pattern.h"
#include "policy/spell.h"

static struct rules *rules_of(const struct value_context *context)
{
	return VALUE_FIELD(struct rules, context->policy, context->statement->key->field);
}

static struct port_rules *ports_of(const struct value_context *context)
{
	return VALUE_FIELD(struct port_rules, context->policy, context->statement->key->field);
}

static int add_suspect_rule(const struct value_context *context, const char *text,
			    const struct mistake *mistake)
{
	bool optional = context->statement->flags & KEY_OPTIONAL;

	if (rules_of(context)->count == POLICY_MAX_RULES) {
		error_set(context->error, ERROR_LIMIT_EXCEEDED, "\"%s\" has more than %d entries",
			  context->statement->key->name, POLICY_MAX_RULES);
		return error_hint(context->error, "join some, by a wildcard or by their directory");
	}
	VEC_PUSH(rules_of(context),
		 (struct rule){ xstrdup(text), optional, context->from, mistake });
	return 0;
}

static int add_rule(const struct value_context *context, const char *text)
{
	return add_suspect_rule(context, text, NULL);
}

/* Two stars that start a name stay in one directory, where their matches mask the mistake. */
static int check_double_star(const struct value_context *context, const char *text)
{
	const struct statement *statement = context->statement;
	const char *stars = text;

	while ((stars = strstr(stars, "/**")) && strchr("/*", stars[3]))
		stars++;
	if (!stars)
		return 0;

	AUTO(string) char *meant = xasprintf("%.*s/**/%s", (int)(stars - text), text, stars + 2);
	AUTO(string)
	char *mend = spell_rule(statement->origin, statement->heading.section->name,
				statement->key->name, meant);

	error_set(context->error, ERROR_POLICY_VALUE,
		  "** crosses directories only where it stands alone between slashes: %s", text);
	return error_hint(context->error, "write %s; or, for one directory, a single *", mend);
}

static int add_workspace_pattern(const struct value_context *context, const char *text)
{
	if (check_double_star(context, text) < 0)
		return -1;
	return add_suspect_rule(context, text, mistake_find(context, text, true));
}

static int add_host_pattern(const struct value_context *context, const char *text)
{
	AUTO(string) char *path = NULL;
	AUTO(pattern) struct pattern pattern = { 0 };

	if (check_double_star(context, text) < 0 ||
	    value_host_path(context, text, true, &path) < 0 ||
	    pattern_compile(text[0] == '!' ? text : path, &pattern, context->error) < 0)
		return -1;

	AUTO(string) char *whole = xasprintf("%s%s", path, text_ends_with(text, "/") ? "/" : "");

	return add_suspect_rule(context, whole, mistake_find(context, text, true));
}

static int add_host_path(const struct value_context *context, const char *text)
{
	AUTO(string) char *path = NULL;

	if (value_host_path(context, text, false, &path) < 0 ||
	    value_check_target(path, context->error) < 0)
		return -1;
	return add_rule(context, path);
}

static int add_directory(const struct value_context *context, const char *text)
{
	AUTO(string) char *path = NULL;

	if (value_host_path(context, text, false, &path) < 0)
		return -1;
	if (!strchr(path, ':'))
		return add_suspect_rule(context, path, mistake_find(context, text, false));
	error_set(context->error, ERROR_POLICY_VALUE, "a directory in PATH can't hold ':': %s",
		  path);
	return error_hint(context->error, "repeat the key for each directory");
}

/* It starts at the top, so a leading ** is no more than a * unless a slash follows. */
static int add_result_pattern(const struct value_context *context, const char *text)
{
	AUTO(string) char *anchored = xasprintf("%s%s", text[0] == '*' ? "./" : "", text);

	if (text[0] == '!') {
		error_set(context->error, ERROR_POLICY_VALUE, "a pattern can't be negated: %s",
			  text);
		return error_hint(context->error,
				  "name only what is wanted; ./! starts a name with '!'");
	}
	return check_double_star(context, anchored) < 0 ? -1 : add_workspace_pattern(context, text);
}

static int add_workspace_path(const struct value_context *context, const char *text)
{
	const struct mistake *mistake = mistake_find(context, text, false);

	/* What passes as a path, as by its quotes, is not judged again. */
	if (mistake && context->statement->key->names_results && pattern_is_meant(text))
		return add_result_pattern(context, text);
	return add_suspect_rule(context, text, mistake);
}

static int add_replacement(const struct value_context *context, const char *text)
{
	size_t length = strcspn(text, "=");
	AUTO(string) char *written = xstrndup(text, length);
	AUTO(string) char *path = path_clean(written);

	if (!text[length] || !text[length + 1] || strcmp(path, ".") == 0) {
		error_set(context->error, ERROR_POLICY_VALUE, "expected PATH=FILE, not \"%s\"",
			  text);
		return error_hint(context->error,
				  "such as .env=.env.example; \"hide\" takes a path alone");
	}
	if (!path_within(path, ".") || text[0] == '~') {
		error_set(context->error, ERROR_PATH_OUTSIDE_WORKSPACE,
			  "the path to replace does not start in the workspace: %s", written);
		error_path(context->error, written);
		return error_hint(
			context->error,
			"name it from the top of the workspace; [mount NAME] takes a target elsewhere");
	}
	/* Taken as a name, it would be made, and the files that were meant would stay readable. */
	if (strpbrk(path, "*?$") && !text_starts_with(text, "./")) {
		error_set(context->error, ERROR_POLICY_VALUE,
			  "the path to replace takes no wildcard or variable: %s", written);
		return error_hint(context->error,
				  "repeat the key for each file; ./%s is that very name", path);
	}

	AUTO(string)
	char *clean = xasprintf("%s%s%s", strpbrk(path, "*?$~") ? "./" : "", path, text + length);

	return add_rule(context, clean);
}

static bool is_name(const char *text, size_t length, const char *others)
{
	for (size_t i = 0; i < length; i++)
		if (!isalnum((unsigned char)text[i]) && !strchr(others, text[i]))
			return false;
	return length > 0;
}

static int add_variable(const struct value_context *context, const char *name)
{
	if (is_name(name, strlen(name), "_.-*?[]!"))
		return add_rule(context, name);
	error_set(context->error, ERROR_POLICY_VALUE, "this is no variable's name: %s", name);
	return error_hint(context->error,
			  "\"keep\" takes names such as LANG or LC_*; \"set\" takes NAME=VALUE");
}

static int add_assignment(const struct value_context *context, const char *text)
{
	size_t length = strcspn(text, "=");

	if (text[length] && is_name(text, length, "_.-"))
		return add_rule(context, text);
	error_set(context->error, ERROR_POLICY_VALUE, "expected NAME=VALUE, not \"%.*s\"",
		  (int)length, text);
	return error_hint(
		context->error,
		"a name has letters, digits and '_'; \"keep\" passes on the host's value");
}

static int add_syscall(const struct value_context *context, const char *text)
{
	AUTO(string) char *name = xstrdup(text);
	bool is_family = strncasecmp(text, "AF_", 3) == 0;

	for (char *at = name; *at; at++)
		*at = (char)(is_family ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
	if (is_name(name, strlen(name), "_"))
		return add_rule(context, name);
	error_set(context->error, ERROR_POLICY_VALUE, "this is no system call's name: %s", text);
	return error_hint(context->error, "write names such as ptrace, with spaces between them");
}

static int add_ports(const struct value_context *context, const char *text)
{
	struct port_rule rule = { .from = context->from };

	if (endpoint_parse_ports(text, &rule, context->error) < 0)
		return -1;
	VEC_PUSH(ports_of(context), rule);
	return 0;
}

static int add_host(const struct value_context *context, const char *text)
{
	struct host_rule rule = { .private = context->statement->flags & KEY_PRIVATE,
				  .from = context->from };

	return endpoint_add_host(&context->policy->network, text, rule, context->error);
}

/* The flags' SOURCE:TARGET would be one missing path here, which "optional" would pass over. */
static int check_one_path(const struct value_context *context)
{
	const char *written = context->statement->value;

	if (context->layer->literal || strchr("\"'", *written) ||
	    !(strstr(written, ":/") || text_ends_with(written, ":ro") ||
	      text_ends_with(written, ":rw")))
		return 0;
	error_set(context->error, ERROR_POLICY_VALUE, "[mounts] takes one path, not %s", written);
	return error_hint(context->error,
			  "[mount NAME] has a source and a target; quote it if it is one path");
}

static int add_mount(const struct value_context *context, const char *text)
{
	const struct statement *statement = context->statement;
	struct mount_rule mount = {
		.mode = statement->key->mode,
		.optional = statement->flags & KEY_OPTIONAL,
		.follow = (statement->flags & KEY_FOLLOW) || statement->key->mode == MOUNT_MIRROR,
		.create = statement->flags & KEY_CREATE,
		.glob = statement->flags & KEY_GLOB,
		.from = context->from,
	};
	AUTO(string) char *source = NULL;

	if (check_one_path(context) < 0)
		return -1;
	if (mount.glob && mount.create) {
		error_set(context->error, ERROR_POLICY_CONFLICT, "a glob can't be created: %s",
			  text);
		return error_hint(context->error, "drop the flag \"create\", or the flag \"glob\"");
	}
	if (mount.mode != MOUNT_TMPFS && value_host_path(context, text, mount.glob, &source) < 0)
		return -1;

	const char *own_path = source ? source : text;
	const char *target = statement->target ? statement->target : own_path;

	if (value_check_target(target, context->error) < 0)
		return -1;
	mount.mistake = mistake_find(context, text, mount.glob);
	mount.target = path_clean(target);
	mount.source = STEAL(source);
	VEC_PUSH(&context->policy->mounts, mount);
	return 0;
}

static void clear(const struct value_context *context)
{
	const struct key *key = context->statement->key;

	if (key->type == KEY_MOUNTS) {
		/* With no target, it marks the place for merge_lists(). */
		VEC_PUSH(&context->policy->mounts, (struct mount_rule){ .mode = key->mode });
	} else if (key->type == KEY_PORTS) {
		ports_of(context)->count = 0;
	} else if (key->type == KEY_HOSTS) {
		VEC_EACH (rule, &context->policy->network.allow)
			free(rule->host);
		context->policy->network.allow.count = 0;
	} else {
		rules_cleanup(rules_of(context));
	}
}

static const struct list_type {
	int (*add)(const struct value_context *context, const char *text);
	enum expand_style style;
} list_types[] = {
	[KEY_HOST_PATTERNS] = { add_host_pattern, EXPAND_PATTERN },
	[KEY_HOST_PATHS] = { add_host_path, EXPAND_TEXT },
	[KEY_WORKSPACE_PATTERNS] = { add_workspace_pattern, EXPAND_PATTERN },
	[KEY_WORKSPACE_PATHS] = { add_workspace_path, EXPAND_TEXT },
	[KEY_REPLACEMENTS] = { add_replacement, EXPAND_TEXT },
	[KEY_DIRECTORIES] = { add_directory, EXPAND_TEXT },
	[KEY_VARIABLES] = { add_variable, EXPAND_WORDS },
	[KEY_ASSIGNMENTS] = { add_assignment, EXPAND_TEXT },
	[KEY_SYSCALLS] = { add_syscall, EXPAND_WORDS },
	[KEY_PORTS] = { add_ports, EXPAND_WORDS },
	[KEY_HOSTS] = { add_host, EXPAND_WORDS },
	[KEY_MOUNTS] = { add_mount, EXPAND_TEXT },
};

/* In NAME=VALUE, the quotes and the "~" may start after the "=". */
static int expand_entry(const struct value_context *context, enum expand_style style, char **text)
{
	const char *written = context->statement->value;
	const char *equals = strchr(written, '=');
	enum key_type type = context->statement->key->type;

	if ((type != KEY_ASSIGNMENTS && type != KEY_REPLACEMENTS) || context->layer->literal ||
	    !equals || strchr("\"'", written[0]))
		return value_expand(context, style, text);

	AUTO(string) char *name = xstrndup(written, (size_t)(equals - written));
	AUTO(string) char *value = NULL;

	if (value_expand_part(context, equals + 1 + line_space(equals + 1), style, &value) < 0)
		return -1;
	*text = value ? xasprintf("%s=%s", line_trim(name), value) : NULL;
	return 0;
}

int list_apply(const struct value_context *context)
{
	const struct statement *statement = context->statement;
	const struct list_type *type = &list_types[statement->key->type];
	enum expand_style style = statement->flags & KEY_GLOB ? EXPAND_PATTERN : type->style;
	AUTO(string) char *text = NULL;
	AUTO(strings) struct strings words = { 0 };
	int result = 0;

	if (expand_entry(context, style, &text) < 0)
		return -1;
	if (text && !text[0])
		clear(context);
	else if (text)
		strings_split(&words, text, style == EXPAND_WORDS ? ", \t\n" : "");
	VEC_EACH (word, &words)
		if (type->add(context, *word) < 0)
			result = error_at(context->error, statement->origin);
	return result;
}

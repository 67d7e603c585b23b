#include "policy/setting.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "base/user.h"
#include "policy/cpus.h"
#include "policy/units.h"

static bool holds_text(const struct key *key)
{
	return key->type >= KEY_PATH && key->type <= KEY_HOME_NAME;
}

static int parse_cpus(const char *text, char **value, struct error *error)
{
	struct cpus cpus;

	if (strcasecmp(text, "none") == 0)
		return 0;
	*value = xstrdup(text);
	if (cpus_parse(text, &cpus) == 0)
		return 0;
	error_set(error, ERROR_POLICY_VALUE, "cpus can't be \"%s\"", text);
	return error_hint(error, "write a count such as 2, a set such as 0-3,8 or 2-2, or none");
}

/* It is not shown: this is where a secret is written by mistake. */
static int parse_word(const struct value_context *context, const char *text, char **value)
{
	const char *key = context->statement->key->name;
	bool is_word = !strchr(context->statement->value, '$');

	for (const char *at = text; *at; at++)
		is_word &= isalnum((unsigned char)*at) || *at == '_' ||
			   (*at == '-' && strcmp(key, "env") != 0);
	*value = xstrdup(text);
	if (is_word)
		return 0;
	error_set(context->error, ERROR_POLICY_VALUE, "\"%s\" takes only a name", key);
	return error_hint(
		context->error,
		"as in \"env = TRACKER_TOKEN\" and \"header = X-Api-Key\", with no $ or value");
}

static int parse_text(const struct value_context *context, const char *text, char **value)
{
	switch (context->statement->key->type) {
	case KEY_PATH:
		return value_host_path(context, text, false, value);
	case KEY_TARGET:
		*value = path_clean(text);
		return value_check_target(text, context->error);
	case KEY_CPUS:
		return parse_cpus(text, value, context->error);
	case KEY_WORD:
		return parse_word(context, text, value);
	case KEY_DIGEST:
		*value = units_parse_digest(text);
		if (*value)
			return 0;
		error_set(context->error, ERROR_POLICY_VALUE, "this is no digest: %s", text);
		return error_hint(context->error,
				  "write sha256: or tree-sha256: and 64 hex digits, "
				  "as \"pinwrap digest PATH\" prints them");
	default:
		*value = xstrdup(text);
		return user_check_name(text, "home", ERROR_POLICY_VALUE, context->error);
	}
}

static int parse_boolean(const char *text, uint64_t *number)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off",
					     "on", "0",   "1",     "n",    "y" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(words[i], text) == 0) {
			*number = i % 2;
			return 0;
		}
	}
	return -1;
}

static int parse_number(const struct key *key, const char *text, uint64_t *number,
			struct error *error)
{
	static const struct {
		int (*parse)(const char *text, uint64_t *number);
		const char *hint;
	} kinds[] = {
		[KEY_BOOLEAN] = { parse_boolean, "write yes or no" },
		[KEY_SIZE] = { units_parse_size, "write a size such as 512M or 1.5GiB, or none" },
		[KEY_TIME] = { units_parse_time,
			       "write a time such as 90s, 500ms or 10m, or none" },
		[KEY_COUNT] = { units_parse_count, "write a whole number, or none" },
	};

	if (key->type == KEY_CHOICE) {
		int choice = keys_find_choice(key, text, error);

		*number = (uint64_t)choice;
		return choice < 0 ? -1 : 0;
	}

	assert(kinds[key->type].parse);

	bool parsed = kinds[key->type].parse(text, number) == 0;

	if (parsed && (*number > 0 || key->may_be_zero || key->type == KEY_BOOLEAN))
		return 0;
	error_set(error, ERROR_POLICY_VALUE, "%s can't be \"%s\"", key->name, text);
	return error_hint(error, "%s", parsed ? "\"none\" lifts a limit" : kinds[key->type].hint);
}

static uint64_t load_number(const struct key *key, const void *object)
{
	if (key->type == KEY_BOOLEAN)
		return *VALUE_FIELD(const bool, object, key->field);
	if (key->type == KEY_CHOICE)
		return *VALUE_FIELD(const unsigned, object, key->field);
	return *VALUE_FIELD(const uint64_t, object, key->field);
}

static void store_number(const struct key *key, void *object, uint64_t number)
{
	_Static_assert(sizeof(enum mount_mode) == sizeof(unsigned), "an enum is an unsigned");

	if (key->type == KEY_BOOLEAN)
		*VALUE_FIELD(bool, object, key->field) = number;
	else if (key->type == KEY_CHOICE)
		*VALUE_FIELD(unsigned, object, key->field) = (unsigned)number;
	else
		*VALUE_FIELD(uint64_t, object, key->field) = number;
}

/* Records this statement as the value's origin. Refuses if its own layer set another value. */
static int set_provenance(const struct value_context *context, void *object, bool differs)
{
	const struct key *key = context->statement->key;
	struct provenance *from = VALUE_FIELD(struct provenance, object, key->from);

	if (differs && from->origin.file && from->layer == context->from.layer)
		return value_refuse_conflict(key->name, from->origin, context->error);
	*from = context->from;
	return 0;
}

static int apply_text(const struct value_context *context, const char *text, void *object)
{
	char **field = VALUE_FIELD(char *, object, context->statement->key->field);
	AUTO(string) char *value = NULL;

	if (text[0] && parse_text(context, text, &value) < 0)
		return -1;
	if (set_provenance(context, object, strcmp(*field ? *field : "", value ? value : "") != 0) <
	    0)
		return -1;
	free(*field);
	*field = STEAL(value);
	return 0;
}

int setting_apply(const struct value_context *context, const char *text, void *object)
{
	const struct key *key = context->statement->key;
	uint64_t number = 0;

	if (holds_text(key))
		return apply_text(context, text, object);
	if (parse_number(key, text, &number, context->error) < 0 ||
	    set_provenance(context, object, load_number(key, object) != number) < 0)
		return -1;
	store_number(key, object, number);
	return 0;
}

char *setting_text(const struct key *key, const void *object)
{
	if (holds_text(key)) {
		const char *text = *VALUE_FIELD(char *const, object, key->field);

		return text ? xstrdup(text) : NULL;
	}

	uint64_t number = load_number(key, object);

	switch (key->type) {
	case KEY_BOOLEAN:
		return xstrdup(number ? "yes" : "no");
	case KEY_CHOICE:
		return xstrdup(key->choices[number]);
	case KEY_SIZE:
		return units_size_text(number);
	case KEY_TIME:
		return units_time_text(number);
	default:
		return units_count_text(number);
	}
}

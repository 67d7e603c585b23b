#include "policy/mistake.h"

#include <string.h>

#include "base/path.h"
#include "policy/foreign.h"
#include "policy/pattern.h"
#include "policy/spell.h"

static const struct diagnosis {
	const char *cause;   /* what follows "this"; NULL for a list */
	const char *general; /* the mend, where no rule can be offered */
} diagnoses[] = {
	[FOREIGN_QUOTES] = { "has quotes that count as part of the name", "leave them out" },
	[FOREIGN_ARRAY] = { NULL, "give each entry by itself, without brackets" },
	[FOREIGN_REGEX] = { "looks like a regular expression",
			    "write one with *, ? and [...], such as *.pem, for each alternative" },
	[FOREIGN_BRACES] = { NULL, "braces don't expand: give each entry by itself" },
	[FOREIGN_LIST] = { NULL, "give each entry by itself" },
	[FOREIGN_UNEXPANDED] = { "has a ~ or a variable that nothing has expanded",
				 "write the path out" },
	[FOREIGN_BACKSLASH] = { "has a backslash, which separates no directories", "write /" },
	[FOREIGN_BRACKET] = { "has a [ that is not closed", "close it with ]" },
	[FOREIGN_WILDCARD] = { "has a wildcard, and the key takes a path", "name each path" },
};

/* The statement's key with `flags`. The caller frees it, as it does what the next ones return. */
static char *key_with(const struct statement *statement, unsigned flags)
{
	struct buffer key = { 0 };

	buffer_printf(&key, "%s", statement->key->name);
	for (unsigned bit = 0; keys_flag_names[bit]; bit++)
		if (flags & 1U << bit)
			buffer_printf(&key, ",%s", keys_flag_names[bit]);
	return buffer_take(&key);
}

static char *spell_like(const struct statement *statement, const char *section, const char *key,
			const char *value)
{
	AUTO(string)
	char *whole = statement->target ? xasprintf("%s:%s", value, statement->target) : NULL;

	return spell_rule(statement->origin, section, key, whole ? whole : value);
}

/* `meant` has "~" and variables as they were written. NULL if one of those has no value. */
static char *expand_meant(const struct value_context *context, const char *meant, bool is_pattern)
{
	AUTO(string) char *quoted = xasprintf("\"%s\"", meant);
	AUTO(expansion) struct expansion expansion = { 0 };
	AUTO(error) struct error unfit = { 0 };

	expand_value(quoted, is_pattern ? EXPAND_PATTERN : EXPAND_TEXT, context->policy, &expansion,
		     &unfit);
	return STEAL(expansion.text);
}

static char *spell_meant(const struct value_context *context, const char *meant, bool is_pattern)
{
	const struct statement *statement = context->statement;
	const char *section = statement->heading.section->name;
	AUTO(string) char *key = key_with(statement, statement->flags);
	AUTO(string) char *quoted = xasprintf("\"%s\"", meant);
	AUTO(string) char *expanded = expand_meant(context, meant, is_pattern);

	/* No pattern is negated, but one key undoes each of the others. */
	if (is_pattern && meant[0] == '!' && statement->key->type != KEY_MOUNTS)
		return strcmp(statement->key->name, "hide") == 0
			       ? spell_like(statement, section, "show,optional", meant + 1)
			       : NULL;
	if (!expanded)
		return NULL;
	if (context->layer->literal)
		return spell_like(statement, section, key, expanded);
	return spell_line(key, strpbrk(meant, "#;'") ? quoted : meant);
}

static char *spell_all(const struct value_context *context, const struct strings *meant,
		       bool is_pattern)
{
	AUTO(strings) struct strings rules = { 0 };

	VEC_EACH (value, meant) {
		char *rule = spell_meant(context, *value, is_pattern);

		if (!rule)
			return NULL;
		strings_take(&rules, rule);
	}
	return rules.count ? strings_join(&rules, context->layer->literal ? " " : " and ") : NULL;
}

static char *spell_glob(const struct statement *statement, const char *text)
{
	AUTO(string)
	char *key = key_with(statement, (statement->flags | KEY_GLOB) & ~(unsigned)KEY_CREATE);

	return statement->key->flags & KEY_GLOB && !statement->target
		       ? spell_like(statement, "mounts", key, text)
		       : NULL;
}

/* How to name a file that is really called so, and is not there now. */
static char *mend_for_name(const struct value_context *context, const char *text,
			   enum foreign_syntax syntax, bool is_pattern)
{
	const struct statement *statement = context->statement;

	if (!is_pattern)
		return xstrdup("make it first, or put it in quotes in a policy file");

	bool keeps_wildcards =
		syntax == FOREIGN_LIST || syntax == FOREIGN_BRACES || syntax == FOREIGN_UNEXPANDED;
	AUTO(string) char *pattern = keeps_wildcards ? pattern_disarm(text) : pattern_literal(text);
	AUTO(string) char *key = key_with(statement, statement->flags | KEY_OPTIONAL);

	return spell_like(statement, statement->heading.section->name, key, pattern);
}

static bool may_be_missing(const struct statement *statement)
{
	const struct key *key = statement->key;

	return statement->flags & (KEY_OPTIONAL | KEY_CREATE) || key->type == KEY_WORKSPACE_PATHS ||
	       key->type == KEY_DIRECTORIES ||
	       (key->type == KEY_MOUNTS && key->mode == MOUNT_TMPFS);
}

/* The value without a file's quotes. NULL if those say that it is one name, there or not. */
static char *unquoted(const struct value_context *context, bool is_pattern)
{
	const char *written = context->statement->value;
	size_t length = strlen(written);

	if (context->layer->literal || !strchr("\"'", written[0]))
		return xstrdup(written);
	if (strchr(written + 1, written[0]) != written + length - 1 ||
	    (may_be_missing(context->statement) && !(is_pattern && strpbrk(written, "*?["))))
		return NULL;
	return xstrndup(written + 1, length - 2);
}

static void add_evidence(const struct value_context *context, const struct strings *meant,
			 struct mistake *mistake)
{
	enum key_type type = context->statement->key->type;
	bool is_in_workspace = type == KEY_WORKSPACE_PATTERNS || type == KEY_WORKSPACE_PATHS;

	VEC_EACH (value, meant) {
		AUTO(string) char *path = expand_meant(context, *value, false);

		if (path)
			strings_take(&mistake->evidence,
				     is_in_workspace ? STEAL(path)
						     : path_join(context->layer->directory, path));
	}
}

const struct mistake *mistake_find(const struct value_context *context, const char *text,
				   bool is_pattern)
{
	const struct statement *statement = context->statement;
	AUTO(string) char *written = context->from.built_in ? NULL : unquoted(context, is_pattern);
	AUTO(foreign_reading) struct foreign_reading reading = { 0 };
	struct foreign_value value = { written, is_pattern,
				       !context->layer->literal && statement->value[0] != '\'' };

	if (written)
		foreign_read(value, &reading);
	if (reading.syntax == FOREIGN_NONE)
		return NULL;

	enum foreign_syntax syntax = reading.syntax;
	const struct diagnosis *diagnosis = &diagnoses[syntax];
	const char *list =
		is_pattern ? "looks like a list of patterns" : "looks like a list of paths";
	AUTO(string)
	char *rules = syntax == FOREIGN_WILDCARD ? spell_glob(statement, text)
						 : spell_all(context, &reading.meant, is_pattern);
	AUTO(string) char *as_name = mend_for_name(context, text, syntax, is_pattern);
	struct mistake *mistake = xcalloc(1, sizeof(*mistake));

	mistake->message = xasprintf("this %s, and names nothing as it is: %s",
				     diagnosis->cause ? diagnosis->cause : list, written);
	mistake->hint = xasprintf("%s%s; or, for that very name, %s", rules ? "write " : "",
				  rules ? rules : diagnosis->general, as_name);
	mistake->is_bracketed = syntax == FOREIGN_ARRAY;
	mistake->is_doubtful = reading.is_doubtful;
	if (reading.is_doubtful)
		add_evidence(context, &reading.meant, mistake);
	return *VEC_PUSH(&context->policy->mistakes, mistake);
}

int mistake_refuse(const struct mistake *mistake, bool must_exist, struct origin origin,
		   struct error *error)
{
	error_set(error, must_exist ? ERROR_SOURCE_UNAVAILABLE : ERROR_POLICY_VALUE, "%s",
		  mistake->message);
	error_hint(error, "%s", mistake->hint);
	return error_at(error, origin);
}

/* An empty value clears the list, so "hide = #a.pem" would show all that was hidden. */
static int refuse_swallowed(const struct statement *statement, const char *comment,
			    struct error *error)
{
	AUTO(string) char *key = key_with(statement, statement->flags);
	AUTO(string)
	char *mend = spell_like(statement, statement->heading.section->name, key, comment);

	error_set(error, ERROR_POLICY_VALUE,
		  "%s is a comment, so the value is empty, which clears \"%s\"", comment,
		  statement->key->name);
	error_hint(error, "write %s; or, to clear the list, put a space after the %c", mend,
		   comment[0]);
	return error_at(error, statement->origin);
}

static int check_cut_list(const struct statement *statement, const char *comment,
			  struct error *error)
{
	AUTO(strings) struct strings words = { 0 };
	AUTO(strings) struct strings rules = { 0 };
	AUTO(string) char *key = key_with(statement, statement->flags);

	strings_split(&words, comment, ";, \t");
	strings_take(&rules, spell_line(key, statement->value));
	VEC_EACH (word, &words) {
		if (!strstr(*word, "*.") && !strstr(*word, "/*") && !strstr(*word, ".*"))
			return 0;
		strings_take(&rules, spell_line(key, *word));
	}
	if (words.count == 0)
		return 0;

	AUTO(string) char *mend = strings_join(&rules, " and ");

	error_set(error, ERROR_POLICY_VALUE,
		  "this looks like a list of patterns, but a comment starts at \"%s\"", comment);
	error_hint(error, "write %s; or, for a comment, start it with #", mend);
	return error_at(error, statement->origin);
}

int mistake_check_comment(const struct statement *statement, const char *comment,
			  struct error *error)
{
	enum key_type type = statement->key->type;
	bool is_pattern = type == KEY_WORKSPACE_PATTERNS || type == KEY_HOST_PATTERNS;

	if (!is_pattern && type != KEY_REPLACEMENTS)
		return 0;
	if (!statement->value[0])
		return comment[0] && !strpbrk(comment, " \t") && comment[strspn(comment, "#;")]
			       ? refuse_swallowed(statement, comment, error)
			       : 0;
	return is_pattern && comment[0] == ';' ? check_cut_list(statement, comment, error) : 0;
}

#include "policy/keys.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

static int hint_nearest(const char *word, const struct strings *known, struct error *error)
{
	struct suggestion suggestion = { .word = word };
	AUTO(string) char *all = strings_join(known, ", ");

	VEC_EACH (name, known)
		text_suggest(&suggestion, *name);
	if (suggestion.best)
		return error_hint(error, "did you mean \"%s\"?", suggestion.best);
	return error_hint(error, "use one of: %s", all);
}

const struct section *keys_find_section(const char *name, struct error *error)
{
	for (const struct section *section = keys_sections; section->name; section++)
		if (strcasecmp(section->name, name) == 0)
			return section;

	AUTO(strings) struct strings known = { 0 };

	for (const struct section *section = keys_sections; section->name; section++)
		strings_add(&known, section->name);
	error_set(error, ERROR_POLICY_UNKNOWN_KEY, "there is no section [%s]", name);
	hint_nearest(name, &known, error);
	return NULL;
}

static const struct key *key_named(const struct section *section, const char *name)
{
	for (const struct key *key = section->keys; key->name; key++)
		if (strcasecmp(key->name, name) == 0)
			return key;
	return NULL;
}

static int refuse_key(const struct section *section, const char *name, struct error *error)
{
	AUTO(strings) struct strings known = { 0 };
	AUTO(strings) struct strings others = { 0 };
	AUTO(string) char *plural = xasprintf("%ss", name);

	error_set(error, ERROR_POLICY_UNKNOWN_KEY, "[%s] has no key \"%s\"", section->name, name);
	for (const struct section *other = keys_sections; other->name; other++)
		if (key_named(other, name))
			strings_take(&others,
				     xasprintf(other->named ? "[%s NAME]" : "[%s]", other->name));
	if (key_named(section, "set") && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
		return error_hint(error, "to set a variable, write: set = %s=VALUE", name);
	if (others.count > 0 && !key_named(section, plural)) {
		AUTO(string) char *places = strings_join(&others, " or ");

		return error_hint(error, "did you mean to put it in %s?", places);
	}
	for (const struct key *key = section->keys; key->name; key++)
		strings_add(&known, key->name);
	return hint_nearest(name, &known, error);
}

static int add_flag(const struct key *key, const char *name, unsigned *flags, struct error *error)
{
	for (unsigned bit = 0; keys_flag_names[bit]; bit++) {
		if ((key->flags & 1U << bit) && strcasecmp(keys_flag_names[bit], name) == 0) {
			*flags |= 1U << bit;
			return 0;
		}
	}

	AUTO(strings) struct strings known = { 0 };

	for (unsigned bit = 0; keys_flag_names[bit]; bit++)
		if (key->flags & 1U << bit)
			strings_add(&known, keys_flag_names[bit]);
	error_set(error, ERROR_POLICY_UNKNOWN_KEY, "\"%s\" has no flag \"%s\"", key->name, name);
	if (known.count == 0)
		return error_hint(error, "it takes no flags: write %s = VALUE", key->name);
	return hint_nearest(name, &known, error);
}

const struct key *keys_find(const struct section *section, const char *text, unsigned *flags,
			    struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	strings_split(&words, text, ", \t");

	const char *name = words.count > 0 ? words.items[0] : "";
	const struct key *key = key_named(section, name);

	if (!key) {
		refuse_key(section, name, error);
		return NULL;
	}
	*flags = 0;
	for (size_t i = 1; i < words.count; i++)
		if (add_flag(key, words.items[i], flags, error) < 0)
			return NULL;
	return key;
}

int keys_find_choice(const struct key *key, const char *text, struct error *error)
{
	for (int i = 0; key->choices[i]; i++)
		if (strcasecmp(key->choices[i], text) == 0)
			return i;

	AUTO(strings) struct strings known = { 0 };

	for (const char *const *choice = key->choices; *choice; choice++)
		strings_add(&known, *choice);
	error_set(error, ERROR_POLICY_VALUE, "%s can't be \"%s\"", key->name, text);
	return hint_nearest(text, &known, error);
}

#include "policy/spell.h"

#include <string.h>

#include "base/text.h"
#include "policy/expand.h"

char *spell_line(const char *key, const char *written)
{
	return xasprintf("\"%s = %s\"", key, written);
}

char *spell_setting(const char *section, const char *key, const char *value)
{
	AUTO(string) char *setting = xasprintf("%s.%s=%s", section, key, value);
	AUTO(string) char *word = text_quote(setting);

	return xasprintf("--set %s", word);
}

char *spell_rule(struct origin like, const char *section, const char *key, const char *value)
{
	AUTO(string) char *quoted = like.line > 0 ? expand_quote(value) : text_quote(value);

	if (like.line > 0)
		return spell_line(key, quoted);
	if (like.file && text_starts_with(like.file, "--") && strcmp(like.file + 2, key) == 0)
		return xasprintf("%s %s", like.file, quoted);
	return spell_setting(section, key, value);
}

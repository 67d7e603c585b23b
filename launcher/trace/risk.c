#include "launcher/trace/risk.h"

#include <string.h>

#include "base/text.h"
#include "policy/pattern.h"
#include "policy/profile.h"

static const struct known_risk {
	const char *key; /* without its flags */
	const char *value;
	const char *warning;
} risks[] = {
	{ "git", "open", "your own git would then run what the command puts there" },
	{ "nested-sandboxes", "yes",
	  "it opens more of the kernel, and weakens read-only and hide" },
	{ "socket", NULL, "the command could then do all that its server does" },
	{ "show", NULL, "it may hold a secret" },
};

static const char *risk_of(const struct remedy *remedy)
{
	for (size_t i = 0; i < ARRAY_SIZE(risks); i++)
		if (text_starts_with(remedy->key, risks[i].key) &&
		    (!risks[i].value || strcmp(remedy->value, risks[i].value) == 0))
			return risks[i].warning;
	return NULL;
}

/* The profile's patterns are bare names, and what lies below a match is secret too. */
static bool is_secret(const struct strings *secrets, const char *path)
{
	AUTO(strings) struct strings names = { 0 };

	strings_split(&names, path, "/");
	VEC_EACH (name, &names)
		VEC_EACH (secret, secrets)
			if (pattern_part_matches(*secret, *name))
				return true;
	return false;
}

void risk_add_warnings(struct findings *findings)
{
	AUTO(strings) struct strings secrets = { 0 };

	profile_secrets(&secrets);
	VEC_EACH (finding, findings) {
		VEC_EACH (remedy, &finding->remedies) {
			remedy->caution = risk_of(remedy);
			if (!remedy->caution && finding->kind == FINDING_MISSING &&
			    is_secret(&secrets, finding->subject))
				remedy->caution = "it may hold a secret";
		}
	}
}

#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"
#include "launcher/draft/draft.h"
#include "launcher/mount/home.h"
#include "policy/profile.h"

struct inventory {
	struct profile_entries profiles;
	struct draft_listing drafts;
	struct strings homes;
};

static void inventory_cleanup(struct inventory *inventory)
{
	profile_entries_cleanup(&inventory->profiles);
	draft_listing_cleanup(&inventory->drafts);
	strings_cleanup(&inventory->homes);
}

static void print_as_json(const struct inventory *inventory)
{
	json_t *profiles = json_array();
	json_t *drafts = json_array();
	json_t *homes = json_array();

	VEC_EACH (profile, &inventory->profiles)
		json_array_append_new(profiles,
				      json_pack("{s:o, s:o, s:o}", "name", json_text(profile->name),
						"summary", json_text(profile->summary), "path",
						json_text(profile->path)));
	VEC_EACH (draft, &inventory->drafts.entries)
		json_array_append_new(drafts,
				      json_pack("{s:o, s:o, s:b}", "name", json_text(draft->name),
						"workspace", json_text(draft->workspace), "busy",
						draft->busy));
	VEC_EACH (name, &inventory->homes) {
		AUTO(string) char *path = home_path(*name);

		json_array_append_new(homes, json_pack("{s:o, s:o}", "name", json_text(*name),
						       "path", json_text(path)));
	}
	print_json(json_pack("{s:o, s:o, s:o}", "profiles", profiles, "drafts", drafts, "homes",
			     homes));
}

static void print_as_text(const struct inventory *inventory)
{
	print_line("Profiles:");
	VEC_EACH (profile, &inventory->profiles)
		print_line("  %-12s %s%s%s", profile->name, profile->path ? profile->path : "",
			   profile->path && profile->summary[0] ? ": " : "", profile->summary);
	print_line("Drafts:%s", inventory->drafts.entries.count ? "" : " none");
	VEC_EACH (draft, &inventory->drafts.entries)
		print_line("  %-12s %s%s", draft->name,
			   draft->workspace ? draft->workspace : "(unreadable)",
			   draft->busy ? " (in use)" : "");
	print_line("Kept homes:%s", inventory->homes.count ? "" : " none");
	VEC_EACH (name, &inventory->homes) {
		AUTO(string) char *path = home_path(*name);

		print_line("  %-12s %s", *name, path);
	}
}

static int list(const struct arguments *arguments, struct error *error)
{
	AUTO(inventory) struct inventory inventory = { 0 };

	drafts_recover();
	profile_list(&inventory.profiles);
	home_list(&inventory.homes);
	if (draft_list(&inventory.drafts, error) < 0)
		return -1;
	if (arguments_have(arguments, "json"))
		print_as_json(&inventory);
	else
		print_as_text(&inventory);
	return 0;
}

static const struct flag flags[] = {
	{ "json", 0, NULL, "print JSON" },
	{ 0 },
};

const struct command command_list = {
	.name = "list",
	.summary = "List profiles, drafts and kept homes",
	.details = "\"pinwrap discard\" removes a draft or a kept home.\n",
	.flags = { flags },
	.run = list,
};

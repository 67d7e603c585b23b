#include "launcher/cli/drafts.h"
#include "launcher/cli/print.h"
#include "launcher/cli/shortcut.h"
#include "launcher/draft/draft.h"
#include "launcher/mount/home.h"
#include "launcher/project/trusted.h"
#include "policy/profile.h"

struct inventory {
	struct profile_entries profiles;
	struct draft_listing drafts;
	struct strings homes;
	struct trust trust;
};

static void inventory_cleanup(struct inventory *inventory)
{
	profile_entries_cleanup(&inventory->profiles);
	draft_listing_cleanup(&inventory->drafts);
	strings_cleanup(&inventory->homes);
	trust_cleanup(&inventory->trust);
}

/* Whether its files are still those that were trusted. */
static bool is_intact(const struct trust_entry *entry)
{
	AUTO(trusted) struct trusted trusted = trusted_from(entry);
	AUTO(error) struct error difference = { 0 };

	return trusted.project.read_trusted(&trusted.project, &difference) == 0;
}

static json_t *json_project(const struct trust_entry *entry)
{
	json_t *files = json_array();

	VEC_EACH (file, &entry->files) {
		AUTO(string) char *digest = xasprintf("sha256:%s", file->digest.text);

		json_array_append_new(files, json_pack("{s:o, s:s}", "path", json_text(file->path),
						       "digest", digest));
	}
	return json_pack("{s:o, s:o, s:b, s:o}", "directory", json_text(entry->directory), "path",
			 json_text(trust_policy(entry)), "intact", is_intact(entry), "files",
			 files);
}

static json_t *json_profile(const struct profile_entry *profile)
{
	AUTO(strings) struct strings words = { 0 };

	shortcut_command(profile->name, &words);

	json_t *command = words.count > 0 ? json_array() : json_null();

	VEC_EACH (word, &words)
		json_array_append_new(command, json_text(*word));
	return json_pack("{s:o, s:o, s:o, s:o}", "name", json_text(profile->name), "summary",
			 json_text(profile->summary), "path", json_text(profile->path), "command",
			 command);
}

static void print_as_json(const struct inventory *inventory)
{
	json_t *profiles = json_array();
	json_t *drafts = json_array();
	json_t *homes = json_array();
	json_t *projects = json_array();

	VEC_EACH (profile, &inventory->profiles)
		json_array_append_new(profiles, json_profile(profile));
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
	VEC_EACH (entry, &inventory->trust.entries)
		json_array_append_new(projects, json_project(entry));
	print_json(json_pack("{s:o, s:o, s:o, s:o}", "profiles", profiles, "drafts", drafts,
			     "homes", homes, "projects", projects));
}

static void print_as_text(const struct inventory *inventory)
{
	AUTO(strings) struct strings shortcuts = { 0 };

	shortcut_names(&shortcuts);

	AUTO(string) char *names = strings_join(&shortcuts, " ");

	print_line("Profiles:");
	VEC_EACH (profile, &inventory->profiles)
		print_line("  %-12s %s%s%s", profile->name, profile->path ? profile->path : "",
			   profile->path && profile->summary[0] ? ": " : "", profile->summary);
	print_line("Started by \"pinwrap PROFILE\": %s", names);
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
	print_line("Trusted policies:%s", inventory->trust.entries.count ? "" : " none");
	VEC_EACH (entry, &inventory->trust.entries)
		print_line("  %s%s", trust_policy(entry),
			   is_intact(entry) ? "" : " (changed or gone)");
}

static int list(const struct arguments *arguments, struct error *error)
{
	AUTO(inventory) struct inventory inventory = { 0 };

	drafts_recover();
	profile_list(&inventory.profiles);
	home_list(&inventory.homes);
	if (draft_list(&inventory.drafts, error) < 0 || trust_load(&inventory.trust, error) < 0)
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
	.summary = "List profiles, drafts, kept homes and trusted policies",
	.details =
		"\"pinwrap discard\" removes a draft or a kept home, and \"pinwrap trust --revoke\"\n"
		"the trust in a policy.\n",
	.flags = { flags },
	.run = list,
};

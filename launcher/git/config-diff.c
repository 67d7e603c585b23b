#include "launcher/git/config-diff.h"

#include <string.h>

#include "base/text.h"

struct sided_setting {
	const struct git_setting *setting;
	bool is_after;
};

static int compare_settings(const void *left, const void *right)
{
	const struct sided_setting *one = left, *other = right;
	int order = strcmp(one->setting->key, other->setting->key);

	if (order == 0)
		order = one->is_after - other->is_after;
	return order ? order : (one->setting > other->setting) - (one->setting < other->setting);
}

static bool starts_alike(const struct strings *shorter, const struct strings *longer)
{
	for (size_t i = 0; i < shorter->count; i++)
		if (i == longer->count || strcmp(shorter->items[i], longer->items[i]) != 0)
			return false;
	return true;
}

static bool is_void(const struct git_change *change)
{
	return change->before.count == change->after.count &&
	       starts_alike(&change->before, &change->after);
}

void git_change_settle(struct git_change *change)
{
	strings_cleanup(&change->before);
	strings_cleanup(&change->after);
}

void git_changes_find(struct git_changes *changes, const struct git_config *before,
		      const struct git_config *after)
{
	VEC(struct sided_setting) all = { 0 };

	VEC_EACH (setting, &before->settings)
		VEC_PUSH(&all, (struct sided_setting){ setting, false });
	VEC_EACH (setting, &after->settings)
		VEC_PUSH(&all, (struct sided_setting){ setting, true });
	if (all.count > 1)
		qsort(all.items, all.count, sizeof(*all.items), compare_settings);
	for (size_t i = 0; i < all.count;) {
		const char *key = all.items[i].setting->key;
		struct git_change change = { 0 };

		for (; i < all.count && strcmp(all.items[i].setting->key, key) == 0; i++)
			strings_add(all.items[i].is_after ? &change.after : &change.before,
				    all.items[i].setting->value);
		if (is_void(&change))
			git_change_settle(&change);
		else
			VEC_PUSH(&changes->list, change)->key = xstrdup(key);
	}
	free(all.items);
}

static int compare_key(const void *key, const void *change)
{
	return strcmp(key, ((const struct git_change *)change)->key);
}

struct git_change *git_changes_get(const struct git_changes *changes, const char *key)
{
	if (changes->list.count == 0)
		return NULL;
	return bsearch(key, changes->list.items, changes->list.count, sizeof(struct git_change),
		       compare_key);
}

void git_changes_print(struct buffer *text, const struct git_changes *changes,
		       const struct git_config *config)
{
	VEC_EACH (setting, &config->settings)
		if (!git_changes_get(changes, setting->key))
			git_config_print(text, setting->key, setting->value);
	VEC_EACH (change, &changes->list)
		VEC_EACH (value, &change->after)
			git_config_print(text, change->key, *value);
}

static bool is_one_new_value(const struct git_change *change)
{
	return change && change->before.count == 0 && change->after.count == 1;
}

/* The two keys that "git remote add" sets read better as that. */
static void add_remote_command(const struct git_changes *changes, struct git_change *url,
			       struct strings *commands)
{
	AUTO(string) char *name = git_config_subsection(url->key, "remote", "url");

	if (!name || !is_one_new_value(url) || name[0] == '-' || url->after.items[0][0] == '-')
		return;

	AUTO(string) char *key = xasprintf("remote.%s.fetch", name);
	AUTO(string) char *usual = xasprintf("+refs/heads/*:refs/remotes/%s/*", name);
	struct git_change *fetch = git_changes_get(changes, key);

	if (!is_one_new_value(fetch) || strcmp(fetch->after.items[0], usual) != 0)
		return;

	AUTO(string) char *quoted_name = text_quote(name);
	AUTO(string) char *quoted_url = text_quote(url->after.items[0]);

	strings_take(commands, xasprintf("remote add %s %s", quoted_name, quoted_url));
	git_change_settle(url);
	git_change_settle(fetch);
}

static void add_config_commands(const struct git_change *change, struct strings *commands)
{
	AUTO(string) char *key = text_quote(change->key);
	/* Since 2.46, git drops a "--" that comes first. */
	const char *end_of_options = change->key[0] == '-' ? "--local -- " : "";
	bool is_single = change->before.count <= 1 && change->after.count == 1;
	bool only_adds = starts_alike(&change->before, &change->after);

	if (!is_single && !only_adds)
		strings_take(commands, xasprintf("config --unset-all %s%s", end_of_options, key));
	for (size_t i = only_adds ? change->before.count : 0; i < change->after.count; i++) {
		AUTO(string) char *value = text_quote(change->after.items[i]);

		strings_take(commands, xasprintf("config %s%s%s %s", is_single ? "" : "--add ",
						 end_of_options, key, value));
	}
}

void git_changes_to_commands(struct git_changes *changes, struct strings *commands)
{
	VEC_EACH (change, &changes->list)
		add_remote_command(changes, change, commands);
	VEC_EACH (change, &changes->list)
		add_config_commands(change, commands);
}

void git_changes_cleanup(struct git_changes *changes)
{
	VEC_EACH (change, &changes->list) {
		git_change_settle(change);
		free(change->key);
	}
	free(changes->list.items);
}

/*
 * The input is what a command appends to its private config. What is printed reads back the same,
 * and nothing but a branch's upstream on the known remote would come back.
 */
#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "launcher/git/allowlist.h"
#include "launcher/git/upstream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char real_text[] = "[remote \"origin\"]\nurl = /origin\n"
				"[branch \"main\"]\nremote = origin\nmerge = refs/heads/main\n";

static void check_upstream(const struct git_setting *setting)
{
	AUTO(string) char *of_remote = git_config_subsection(setting->key, "branch", "remote");
	AUTO(string) char *of_merge = git_config_subsection(setting->key, "branch", "merge");
	const char *branch = of_remote ? of_remote : of_merge;

	if (!branch || strcmp(branch, "main") == 0 || strpbrk(setting->key, "\n\r") ||
	    strpbrk(setting->value, "\n\r:* ") ||
	    !(of_remote ? strcmp(setting->value, "origin") == 0
			: text_starts_with(setting->value, "refs/heads/")))
		abort();
}

static void check_round_trip(const struct git_changes *changes, const struct git_config *real,
			     const struct git_config *copy)
{
	AUTO(buffer) struct buffer printed = { 0 };
	AUTO(git_config) struct git_config again = { 0 };
	AUTO(git_changes) struct git_changes left = { 0 };

	git_changes_print(&printed, changes, real);
	git_config_parse(&again, printed.data);
	git_changes_find(&left, copy, &again);
	if (left.list.count > 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(string) char *added = xstrndup((const char *)data, size);
	AUTO(string) char *text = xasprintf("%s%s", real_text, added);
	AUTO(git_config) struct git_config real = { 0 };
	AUTO(git_config) struct git_config copy = { 0 };
	AUTO(git_config) struct git_config upstreams = { 0 };
	AUTO(git_changes) struct git_changes changes = { 0 };
	AUTO(strings) struct strings commands = { 0 };

	git_config_parse(&real, real_text);
	if (!git_config_parse(&copy, text))
		return 0;
	VEC_EACH (setting, &copy.settings)
		git_allowlist_classify(setting);
	git_changes_find(&changes, &real, &copy);
	check_round_trip(&changes, &real, &copy);
	git_upstream_select(&changes, &real, &real, &upstreams);
	VEC_EACH (setting, &upstreams.settings)
		check_upstream(setting);
	git_changes_to_commands(&changes, &commands);
	if ((changes.list.count > 0) != (commands.count > 0))
		abort();
	return 0;
}

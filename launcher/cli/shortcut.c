#include "launcher/cli/shortcut.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/project/repository.h"
#include "launcher/project/trusted.h"
#include "policy/load.h"
#include "policy/profile.h"

/* "include" would take a name with a slash or that ending for a file, such as a project's. */
static bool is_profile(const char *name)
{
	if (strchr(name, '/') || text_ends_with(name, ".ini") || name[0] == '.' || !name[0])
		return false;

	AUTO(string) char *path = profile_user_file(name);

	return path || profile_built_in(name);
}

/* With the options, if there are any, as the later layers. */
static int load(const char *name, const struct arguments *options, struct policy **policy,
		struct error *error)
{
	AUTO(statements) struct statements statements = { 0 };
	AUTO(heading) struct heading heading = { 0 };

	if (heading_parse("policy", "", &heading, error) < 0 ||
	    !statements_add(&statements, &heading, "include", name,
			    (struct origin){ "--policy", 0 }, error) ||
	    (options && policy_flags_read(options, &statements, error) < 0))
		return -1;
	return policy_load(&statements, policy, error);
}

/* Other faults are left to the run, where an option may mend them and a report tells of them. */
static int read_command(const char *name, struct strings *words, struct error *error)
{
	AUTO(policy) struct policy *policy = NULL;
	AUTO(error) struct error faults = { 0 };

	if (commands_find(name) || strcmp(name, "help") == 0 || !is_profile(name))
		return 0;

	int result = load(name, NULL, &policy, &faults);

	if (policy)
		VEC_EACH (word, &policy->command)
			strings_add(words, word->text);
	return result < 0 && words->count == 0 ? error_move(error, &faults) : 0;
}

void shortcut_command(const char *name, struct strings *words)
{
	AUTO(error) struct error told_when_used = { 0 };

	read_command(name, words, &told_when_used);
}

void shortcut_names(struct strings *names)
{
	AUTO(profile_entries) struct profile_entries profiles = { 0 };

	profile_list(&profiles);
	VEC_EACH (profile, &profiles) {
		AUTO(strings) struct strings words = { 0 };

		shortcut_command(profile->name, &words);
		if (words.count > 0)
			strings_add(names, profile->name);
	}
}

static int refuse_unknown(const char *name, struct error *error)
{
	struct suggestion command = { .word = name };
	struct suggestion profile = { .word = name };
	AUTO(strings) struct strings names = { 0 };

	shortcut_names(&names);
	VEC_EACH (known, &names)
		text_suggest(&profile, *known);
	for (const struct command *const *known = commands; *known; known++)
		text_suggest(&command, (*known)->name);
	error_set(error, ERROR_USAGE, "\"%s\" is not a pinwrap command", name);
	if (command.best && profile.best)
		error_hint(error, "did you mean \"%s\" or \"%s\"?", command.best, profile.best);
	if (command.best || profile.best)
		error_hint(error, "did you mean \"%s\"?",
			   command.best ? command.best : profile.best);
	return error_hint(error, "\"pinwrap run COMMAND\" runs a program; see \"pinwrap --help\"");
}

static int find_command(const char *name, struct strings *words, struct error *error)
{
	if (read_command(name, words, error) < 0)
		return -1;
	if (words->count > 0)
		return 0;
	if (commands_find(name)) {
		error_set(error, ERROR_USAGE, "the options of %s come after it", name);
		return error_hint(error, "only a profile's name follows options, as in "
					 "\"pinwrap --draft fix claude\"");
	}
	if (!is_profile(name))
		return refuse_unknown(name, error);
	error_set(error, ERROR_USAGE, "the profile \"%s\" has no command of its own", name);
	return error_hint(error, "name one: pinwrap run -p %s -- COMMAND", name);
}

int shortcut_check(const char *name, struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	return find_command(name, &words, error);
}

/* The top that -r would take, or NULL where -r would be refused. */
static char *find_top(const char *current, const struct arguments *options)
{
	AUTO(error) struct error refusal = { 0 };
	AUTO(trust) struct trust trust = { 0 };

	if (!arguments_have(options, "no-project") && trust_load(&trust, &refusal) < 0)
		return NULL;
	return repository_workspace(current, trusted_choose(&trust, current), &refusal);
}

/* Whether the workspace is left to pinwrap. A pipe can be read only once, so it counts as no. */
static bool is_workspace_open(const char *name, const struct arguments *options)
{
	AUTO(strings) struct strings policies = { 0 };
	AUTO(policy) struct policy *policy = NULL;
	AUTO(error) struct error found_again_later = { 0 };
	struct stat status;

	arguments_values(options, "policy", &policies);
	VEC_EACH (path, &policies)
		if (strchr(*path, '/') && (stat(*path, &status) < 0 || !S_ISREG(status.st_mode)))
			return false;
	load(name, options, &policy, &found_again_later);
	return policy && policy->workspace.mount.source && policy->workspace.mount.from.built_in;
}

/* pinwrap itself stays where it is, so that a relative path in an option means what it seems to. */
static void add_way_to_top(const char *name, const struct arguments *options, struct strings *words)
{
	AUTO(string) char *current = getcwd(NULL, 0);
	AUTO(string) char *top = current ? find_top(current, options) : NULL;
	AUTO(strings) struct strings below = { 0 };
	AUTO(buffer) struct buffer upwards = { 0 };

	if (!top || strcmp(top, current) == 0 || !path_within(current, top) ||
	    arguments_have(options, "repo") || !is_workspace_open(name, options))
		return;
	strings_add(words, "--repo");
	strings_split(&below, path_below(current, top), "/");
	for (size_t i = 0; i < below.count; i++)
		buffer_printf(&upwards, "../");
	if (!arguments_have(options, "directory"))
		strings_take(words, xasprintf("--directory=%s", upwards.data));
}

int shortcut_expand(char *const *words, struct strings *run_words, struct error *error)
{
	AUTO(arguments) struct arguments given = { 0 };
	AUTO(strings) struct strings command = { 0 };

	if (arguments_parse(commands_find("run"), words, &given, error) < 0)
		return -1;
	if (given.operands.count == 0) {
		error_set(error, ERROR_USAGE, "no profile follows the options");
		return error_hint(error, "as in \"pinwrap --draft fix claude\"; or start with run");
	}

	const char *name = given.operands.items[0];
	/* The profile can turn the first off, and an option can overrule all. */
	const char *const profiles[] = { "instructions", name, "broker" };

	if (find_command(name, &command, error) < 0)
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
		strings_take(run_words, xasprintf("--policy=%s", profiles[i]));
	add_way_to_top(name, &given, run_words);
	VEC_EACH (option, &given.flags)
		strings_take(run_words,
			     xasprintf("--%s%s%s", option->flag->name, option->value ? "=" : "",
				       option->value ? option->value : ""));
	strings_add(run_words, "--");
	VEC_EACH (word, &command)
		strings_add(run_words, *word);
	for (size_t i = 1; i < given.operands.count; i++)
		strings_add(run_words, given.operands.items[i]);
	return 0;
}

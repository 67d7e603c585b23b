#include "launcher/cli/advice.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/mount/view.h"
#include "launcher/trace/executable.h"
#include "policy/load.h"
#include "policy/profile.h"

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static char *find_on_host(const struct policy *policy, const char *command)
{
	const char *search = getenv("PATH");
	AUTO(strings) struct strings directories = { 0 };

	if (strchr(command, '/'))
		strings_add(&directories, ".");
	else
		strings_split(&directories, search ? search : "", ":");
	VEC_EACH (directory, &directories) {
		AUTO(string) char *absolute = path_join(policy->directory, *directory);
		AUTO(string) char *path = path_join(absolute, command);

		if (is_program(path))
			return STEAL(path);
	}
	return NULL;
}

static bool is_inside(const struct plan *plan, const char *path)
{
	AUTO(view) struct view view = { 0 };

	view_look(plan, path, &view);
	return view.state != VIEW_ABSENT;
}

static bool mounts(const struct policy *policy, const char *path)
{
	VEC_EACH (rule, &policy->mounts) {
		AUTO(string) char *real = rule->source ? realpath(rule->source, NULL) : NULL;

		if (real && (path_within(path, rule->target) || path_within(path, real)))
			return true;
		if (rule->glob && rule->source &&
		    fnmatch(rule->source, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
			return true;
	}
	return false;
}

/* The first built-in profile that would bring in both the name and what it leads to. */
static const char *profile_for(const struct plan *plan, const char *named, const char *real)
{
	for (const struct profile_text *profile = profile_texts; profile->name; profile++) {
		struct given_flag flag = { &policy_flags[0], profile->name };
		struct arguments arguments = { .flags = { &flag, 1, 1 } };
		struct statements statements = { 0 };
		AUTO(policy) struct policy *policy = NULL;
		AUTO(error) struct error unfit = { 0 };

		policy_flags_read(&arguments, &statements, &unfit);
		if (policy_load(&statements, &policy, &unfit) == 0 && mounts(policy, named) &&
		    (mounts(policy, real) || is_inside(plan, real)))
			return profile->name;
	}
	return NULL;
}

/* What to mount for a program: the package around a bin directory, unless others share that. */
static char *tree_around(const struct policy *policy, const char *program)
{
	AUTO(string) char *directory = path_parent(program);
	AUTO(string) char *package = path_parent(directory);
	AUTO(string) char *above = path_parent(package);
	const char *home = policy->home ? policy->home : "/";

	if (path_within(home, directory))
		return xstrdup(program);
	if (strcmp(path_name(directory), "bin") != 0 || path_within(home, package) ||
	    strcmp(above, home) == 0)
		return STEAL(directory);
	return STEAL(package);
}

static void add_mount_flag(struct buffer *flags, const char *tree)
{
	AUTO(string) char *real = realpath(tree, NULL);
	bool is_linked = real && strcmp(real, tree) != 0;
	AUTO(string) char *value = is_linked ? xasprintf("%s:%s", real, tree) : xstrdup(tree);
	AUTO(string) char *quoted = text_quote(value);

	buffer_printf(flags, "%s--ro %s", flags->length ? " " : "", quoted);
}

static char *flags_for(const struct launch *launch, const char *named)
{
	AUTO(string) char *real = realpath(named, NULL);
	const char *profile = real ? profile_for(launch->plan, named, real) : NULL;
	AUTO(string) char *tree = tree_around(launch->policy, named);
	AUTO(string) char *directory = path_parent(named);
	struct buffer flags = { 0 };
	bool needs_name = !is_inside(launch->plan, directory) || !real || strcmp(real, named) == 0;

	if (profile)
		return xasprintf("-p %s", profile);
	if (needs_name)
		add_mount_flag(&flags, tree);
	if (real && !(needs_name && path_within(real, tree)) && !is_inside(launch->plan, real)) {
		AUTO(string) char *behind = tree_around(launch->policy, real);

		add_mount_flag(&flags, behind);
	}
	return buffer_take(&flags);
}

static char *hint_for_present(const struct launch *launch, const char *command, const char *found)
{
	AUTO(fd) int file = open(found, O_PATH | O_CLOEXEC);
	struct executable executable = executable_read(file);
	AUTO(string) char *interpreter = executable.interpreter;
	AUTO(string) char *directory = path_parent(found);
	AUTO(string) char *quoted = text_quote(directory);

	if (executable.is_script && interpreter && !is_inside(launch->plan, interpreter)) {
		if (!is_program(interpreter))
			return xasprintf("its interpreter %s does not exist", interpreter);

		AUTO(string) char *flags = flags_for(launch, interpreter);

		return xasprintf("its interpreter %s is not in the sandbox; add: %s", interpreter,
				 flags);
	}
	if (strchr(command, '/'))
		return xstrdup("it is there, but its loader is not");
	return xasprintf("%s is not on the sandbox's PATH; add: --set env.path=%s", directory,
			 quoted);
}

static char *hint_for(const struct launch *launch, const char *command)
{
	AUTO(string) char *found = find_on_host(launch->policy, command);
	const struct source *workspace = launch->sources->workspace;

	if (!found)
		return NULL;

	const char *below = workspace ? path_below(found, workspace->path) : NULL;
	AUTO(string) char *inside = below ? path_join(workspace->target, below) : xstrdup(found);

	if (command[0] == '/' && strcmp(inside, found) != 0)
		return xasprintf("in the sandbox it is %s", inside);
	if (is_inside(launch->plan, inside))
		return hint_for_present(launch, command, found);

	AUTO(string) char *flags = flags_for(launch, found);

	return xasprintf("%s is on the host, but not in the sandbox; add: %s", found, flags);
}

void advice_print_exec_failure(const struct launch *launch, const char *command, int number)
{
	AUTO(string) char *hint = number == ENOENT ? hint_for(launch, command) : NULL;

	print_notice("%s: %s", command, number == ENOENT ? "command not found" : strerror(number));
	if (hint)
		print_hint(hint);
	else if (number == ENOEXEC)
		print_hint("a script needs a first line such as #!/bin/sh");
	else if (number == ENOENT && strchr(command, ' '))
		print_hint("no shell reads the command; give each word apart, or use: sh -c '...'");
}

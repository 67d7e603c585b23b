#include "launcher/cli/advice.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/git/place.h"
#include "launcher/mount/resolve.h"
#include "launcher/mount/view.h"
#include "launcher/toolchain/program.h"
#include "launcher/toolchain/shadow.h"
#include "policy/load.h"
#include "policy/profile.h"
#include "policy/system.h"

enum {
	/* The kernel's limit for scripts that are interpreters. */
	MAX_INTERPRETERS = 4,
	MAX_LOOKUPS_NAMED = 8,
};

/* The flags that bring programs of the host into the sandbox. */
struct remedy {
	const struct launch *launch;
	VEC(struct policy *) profiles; /* what each "-p" among the flags comes to */
	struct strings trees;          /* that the flags mount in their own places */
	struct strings flags;
};

static void remedy_cleanup(struct remedy *remedy)
{
	VEC_EACH (profile, &remedy->profiles)
		policy_free(*profile);
	free(remedy->profiles.items);
	strings_cleanup(&remedy->trees);
	strings_cleanup(&remedy->flags);
}

static void add_flag(struct remedy *remedy, const char *start, const char *value)
{
	AUTO(string) char *quoted = text_quote(value);
	AUTO(string) char *flag = xasprintf("%s%s", start, quoted);

	if (!strings_contain(&remedy->flags, flag))
		strings_take(&remedy->flags, STEAL(flag));
}

static bool is_inside(const struct plan *plan, const char *path)
{
	AUTO(view) struct view view = { 0 };

	view_look(plan, path, &view);
	return view.state != VIEW_ABSENT;
}

/* Where the sandbox has, or would have, the host's path. The caller frees it. */
static char *place_inside(const struct launch *launch, const char *path)
{
	return launch->sources->workspace ? git_place_inside(launch->sources, path) : xstrdup(path);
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

/* Whether, with the flags so far, the sandbox has the canonical path itself, be it a link. */
static bool is_provided(const struct remedy *remedy, const char *path)
{
	AUTO(string) char *inside = place_inside(remedy->launch, path);
	const struct mount_op *op = plan_deciding(remedy->launch->plan, inside);

	if (op && !op->source->in_state && op->kind != OP_TMPFS)
		return true;
	VEC_EACH (tree, &remedy->trees)
		if (path_within(path, *tree))
			return true;
	VEC_EACH (profile, &remedy->profiles)
		if (mounts(*profile, path))
			return true;
	return false;
}

static struct policy *load_profile(const char *name)
{
	struct given_flag flag = { &policy_flags[0], name };
	struct arguments arguments = { .flags = { &flag, 1, 1 } };
	struct statements statements = { 0 };
	AUTO(policy) struct policy *policy = NULL;
	AUTO(error) struct error unfit = { 0 };

	policy_flags_read(&arguments, &statements, &unfit);
	return policy_load(&statements, &policy, &unfit) == 0 ? STEAL(policy) : NULL;
}

static bool uses_profile(const struct policy *policy, const char *name)
{
	AUTO(string) char *origin = xasprintf("profile:%s", name);

	return strings_contain(&policy->origins, origin);
}

/* Adds the first built-in profile that brings the path in, if there is one. */
static bool add_profile(struct remedy *remedy, const char *path)
{
	for (const struct profile_text *profile = profile_texts; profile->name; profile++) {
		AUTO(policy) struct policy *policy = load_profile(profile->name);

		/* A file of the user's may have taken the name. */
		if (policy && uses_profile(policy, profile->name) &&
		    !uses_profile(remedy->launch->policy, profile->name) && mounts(policy, path)) {
			add_flag(remedy, "-p ", profile->name);
			VEC_PUSH(&remedy->profiles, STEAL(policy));
			return true;
		}
	}
	return false;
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

static void add_mount(struct remedy *remedy, const char *source, const char *target)
{
	/* The flag splits at the last ":/". */
	bool is_plain = strcmp(source, target) == 0 && !strstr(source, ":/");
	AUTO(string) char *value = is_plain ? xstrdup(source) : xasprintf("%s:%s", source, target);

	add_flag(remedy, "--ro ", value);
}

/* For a program, or a link to one. */
static void provide_file(struct remedy *remedy, const char *path)
{
	if (is_provided(remedy, path) || add_profile(remedy, path))
		return;

	char *tree = tree_around(remedy->launch->policy, path);
	AUTO(string) char *real = realpath(tree, NULL);

	add_mount(remedy, real ? real : tree, tree);
	strings_take(&remedy->trees, tree);
}

/* A link can't be mounted, so what is needed behind it is mounted in its place. */
static void provide_directory_link(struct remedy *remedy, const char *link,
				   const struct strings *files)
{
	AUTO(string) char *real = realpath(link, NULL);

	if (!real || is_provided(remedy, link))
		return;
	VEC_EACH (file, files) {
		AUTO(string) char *tree = tree_around(remedy->launch->policy, *file);
		const char *below = path_below(tree, real);
		AUTO(string) char *target = below ? path_join(link, below) : xstrdup(link);

		if (path_within(*file, real))
			add_mount(remedy, below ? tree : real, target);
	}
}

/* Each link on the way to the program, and the program. */
static void provide_program(struct remedy *remedy, const char *path)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	AUTO(strings) struct strings files = { 0 };

	if (resolve_path(path, &resolved) < 0)
		return;
	VEC_EACH (link, &resolved.links)
		if (program_is_at(*link))
			strings_add(&files, *link);
	strings_add(&files, resolved.path);
	VEC_EACH (file, &files)
		provide_file(remedy, *file);
	VEC_EACH (link, &resolved.links)
		if (!strings_contain(&files, *link))
			provide_directory_link(remedy, *link, &files);
}

/* A mounted directory stays on PATH by itself, unless it is the workspace's or behind a link. */
static void provide_tool(struct remedy *remedy, const char *found)
{
	AUTO(string) char *named = path_parent(found);
	AUTO(string) char *real = realpath(named, NULL);
	const struct source *workspace = remedy->launch->sources->workspace;

	if (!real)
		return;

	AUTO(string) char *path = path_join(real, path_name(found));
	AUTO(string) char *inside = place_inside(remedy->launch, real);
	AUTO(resolved) struct resolved way = RESOLVED_NONE;
	size_t flags = remedy->flags.count;
	bool stays = !workspace || !path_within(real, workspace->path);

	provide_program(remedy, path);
	resolve_path(named, &way);
	VEC_EACH (link, &way.links)
		stays &= is_provided(remedy, *link);
	if (!stays || remedy->flags.count == 0 ||
	    (remedy->flags.count == flags &&
	     !shadow_is_on_path(remedy->launch->policy, remedy->launch->plan, named) &&
	     is_inside(remedy->launch->plan, inside)))
		add_flag(remedy, "--set env.path=", inside);
}

/* Whether the sandbox lacks the program that the host runs for `command`, which it has at `found`.
 */
static bool is_lacking(const struct launch *launch, const char *command, const char *found)
{
	AUTO(string) char *inside = place_inside(launch, found);

	return strchr(command, '/') ? !is_inside(launch->plan, inside)
				    : !shadow_is_users(launch->policy, launch->plan, command);
}

/* The flags that the command needs, and its interpreters in turn. The caller frees them. */
static char *flags_for(const struct launch *launch, const char *command)
{
	AUTO(remedy) struct remedy remedy = { .launch = launch };
	AUTO(string) char *next = xstrdup(command);

	for (unsigned depth = 0; next && depth <= MAX_INTERPRETERS; depth++) {
		AUTO(string) char *name = STEAL(next);
		AUTO(string) char *found = program_find(launch->policy, name);

		if (!found)
			break;
		if (is_lacking(launch, name, found))
			(strchr(name, '/') ? provide_program : provide_tool)(&remedy, found);
		next = program_interpreter(found);
	}
	return strings_join(&remedy.flags, " ");
}

/* Takes over `cause`. Without flags to add, there is only that to say. */
static char *with_flags(char *cause, const struct launch *launch, const char *command)
{
	AUTO(string) char *owned = cause;
	AUTO(string) char *flags = flags_for(launch, command);

	return flags[0] ? xasprintf("%s; add: %s", owned, flags) : STEAL(owned);
}

static char *hint_for_interpreter(const struct launch *launch, const char *command,
				  const char *found)
{
	AUTO(string) char *interpreter = program_interpreter(found);
	AUTO(string) char *place = interpreter ? program_find(launch->policy, interpreter) : NULL;

	if (interpreter && !place)
		return xasprintf("its interpreter %s does not exist", interpreter);
	if (!place || !is_lacking(launch, interpreter, place))
		return NULL;
	return with_flags(xasprintf("its interpreter %s is not in the sandbox", place), launch,
			  command);
}

static char *hint_for(const struct launch *launch, const char *command)
{
	AUTO(string) char *found = program_find(launch->policy, command);
	const struct source *image = launch->sources->image.tree;

	/* The host's programs would lack their libraries there. */
	if (image && !strchr(command, ' ') &&
	    (!found || !strchr(command, '/') || system_holds(found) ||
	     is_inside(launch->plan, found)))
		return xasprintf("the image %s lacks it, or its interpreter or loader",
				 image->path);
	if (!found)
		return NULL;

	AUTO(string) char *inside = place_inside(launch, found);
	AUTO(string) char *directory = path_parent(found);

	if (command[0] == '/' && strcmp(inside, found) != 0)
		return xasprintf("in the sandbox it is %s", inside);
	if (!is_inside(launch->plan, inside))
		return with_flags(xasprintf("%s is on the host, but not in the sandbox", found),
				  launch, command);
	if (is_lacking(launch, command, found))
		return with_flags(xasprintf("%s is not on the sandbox's PATH", directory), launch,
				  command);

	char *hint = hint_for_interpreter(launch, command, found);

	return hint ? hint : xstrdup("it is there, but its loader is not");
}

/* Returns whether there was something to say, as does the next. */
static bool print_shadowed(const struct launch *launch, const char *tool)
{
	AUTO(string) char *other = shadow_find(launch->policy, launch->plan, tool);
	AUTO(string) char *users = other ? program_find(launch->policy, tool) : NULL;

	if (!users)
		return false;

	AUTO(string) char *hint = with_flags(xstrdup("to run yours"), launch, tool);

	print_notice("warning: %s is %s in the sandbox, not your %s", tool, other, users);
	print_hint(hint);
	return true;
}

static bool print_withheld(const struct launch *launch, const char *file)
{
	AUTO(string) char *real = realpath(file, NULL);
	AUTO(remedy) struct remedy remedy = { .launch = launch };

	/* Then the command would not have had it outside either. */
	if (!real || access(real, R_OK) < 0)
		return false;
	add_mount(&remedy, real, file);

	bool is_default = path_within(file, "/etc");
	AUTO(string) char *word = text_quote(file);
	AUTO(string)
	char *other_way =
		is_default ? xstrdup("") : xasprintf("to do without it, use --hide %s; ", word);
	AUTO(string)
	char *hint =
		xasprintf("%sif it holds no secret, add: %s", other_way, remedy.flags.items[0]);

	print_notice("warning: the command looked for %s, which stays out as it %s", file,
		     is_default ? "is not what a package shipped" : "may hold a token");
	print_hint(hint);
	return true;
}

void advice_print_shadowed(const struct launch *launch, const char *command)
{
	if (strings_contain(&launch->monitored.tools, command) ||
	    shadow_is_link(launch->policy, launch->plan, command))
		print_shadowed(launch, command);
}

void advice_print_lookups(const struct launch *launch, const struct lookups *seen,
			  const char *command)
{
	size_t named = 0;

	VEC_EACH (tool, &seen->tools)
		if (named < MAX_LOOKUPS_NAMED && strcmp(*tool, command) != 0)
			named += print_shadowed(launch, *tool);
	VEC_EACH (file, &seen->files)
		if (named < MAX_LOOKUPS_NAMED)
			named += print_withheld(launch, *file);
	if (named == MAX_LOOKUPS_NAMED)
		print_notice("warning: there may be more such, which show once these are mended");
}

void advice_print_interpreter(const struct launch *launch, const char *command)
{
	if (launch->sources->image.tree)
		return;

	AUTO(string) char *found = program_find(launch->policy, command);
	AUTO(string) char *hint = found ? hint_for_interpreter(launch, command, found) : NULL;

	if (hint)
		print_hint(hint);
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

#include "launcher/launch/environment.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/gateway/secret.h"
#include "launcher/mount/view.h"
#include "launcher/toolchain/lookup-monitor.h"

static const char usual_path[] = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

static char **find(const struct strings *environment, const char *name)
{
	size_t length = strcspn(name, "=");

	VEC_EACH (entry, environment)
		if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
			return entry;
	return NULL;
}

/* Takes over `entry`. */
static void put(struct strings *environment, char *entry)
{
	char **earlier = find(environment, entry);

	if (earlier) {
		free(*earlier);
		*earlier = entry;
	} else {
		strings_take(environment, entry);
	}
}

static bool is_kept(const struct policy *policy, const char *entry)
{
	AUTO(string) char *name = xstrndup(entry, strcspn(entry, "="));

	return policy_keeps_variable(policy, name) && strchr(entry, '=');
}

static bool shows_host(const struct mount_op *op)
{
	const struct source *source = op->source;

	return source->path && !source->in_state && strcmp(source->target, "/") != 0 &&
	       !op_hides(op) &&
	       (source->crossed.count > 0 || strcmp(source->path, source->target) == 0);
}

/* As when a profile takes one program from ~/.local/bin. */
static bool holds_mirrored_program(const struct plan *plan, const char *directory)
{
	VEC_EACH (op, &plan->ops) {
		const char *below = path_below(op->target, directory);
		mode_t mode = op->source->status.st_mode;

		if (below && !strchr(below, '/') && !op->protects && shows_host(op) &&
		    S_ISREG(mode) && (mode & S_IXUSR))
			return true;
	}
	return false;
}

/* Not the workspace: a planted node_modules/.bin/git must not become "git" unasked. */
static bool is_same_inside(const struct plan *plan, const char *directory)
{
	if (directory[0] != '/')
		return false;

	const struct mount_op *op = plan_deciding(plan, directory);
	AUTO(view) struct view view = { 0 };

	/* A link that is no mirror leads to the home or the workspace. */
	if (op && op->kind == OP_LINK && !op->source->path) {
		view_look(plan, directory, &view);
		directory = view.path;
		op = view.op;
	}
	if (op && op->source == plan->sources->workspace)
		return false;
	return (op && shows_host(op)) || holds_mirrored_program(plan, directory);
}

static void add_once(struct strings *list, const char *text)
{
	if (!strings_contain(list, text))
		strings_add(list, text);
}

/* The host's order is kept, so that the version of a tool that the user chose is the one found. */
static char *default_path(const struct plan *plan)
{
	const char *host = getenv("PATH");
	const char *of_bundle = bundle_variable(&plan->sources->image.bundle, "PATH");
	AUTO(strings) struct strings candidates = { 0 };
	AUTO(strings) struct strings usual = { 0 };
	AUTO(strings) struct strings path = { 0 };

	strings_split(&candidates, host ? host : "", ":");
	strings_split(&usual, of_bundle ? of_bundle : usual_path, ":");
	VEC_EACH (candidate, &candidates) {
		AUTO(string) char *directory = path_clean(*candidate);

		if (is_same_inside(plan, directory))
			add_once(&path, directory);
	}
	VEC_EACH (directory, &usual)
		add_once(&path, *directory);
	return strings_join(&path, ":");
}

static const char *value_set(const struct policy *policy, const char *name)
{
	size_t length = strlen(name);

	VEC_EACH (rule, &policy->env.set)
		if (strncmp(rule->text, name, length) == 0 && rule->text[length] == '=')
			return rule->text + length + 1;
	return NULL;
}

const char *environment_value(const struct policy *policy, const char *name)
{
	const char *value = value_set(policy, name);

	return value || !policy_keeps_variable(policy, name) ? value : getenv(name);
}

static char *build_path(const struct policy *policy, const struct plan *plan, bool is_monitored)
{
	const char *chosen = environment_value(policy, "PATH");
	AUTO(string) char *rest = chosen ? xstrdup(chosen) : default_path(plan);
	struct buffer path = { 0 };

	VEC_EACH (rule, &policy->env.path)
		buffer_printf(&path, "%s:", rule->text);
	if (is_monitored && !chosen)
		buffer_printf(&path, "%s:", LOOKUP_MONITOR_DIRECTORY);
	buffer_printf(&path, "%s", rest);
	return buffer_take(&path);
}

char *environment_path(const struct policy *policy, const struct plan *plan)
{
	return build_path(policy, plan, false);
}

void environment_monitor_path(const struct policy *policy, const struct plan *plan,
			      struct strings *environment)
{
	AUTO(string) char *path = build_path(policy, plan, true);

	put(environment, xasprintf("PATH=%s", path));
}

/* Tools put these names into their output and their caches, so the user's own spelling is kept. */
static void put_directory(struct strings *environment, const char *name, const char *real,
			  const struct plan *plan)
{
	const char *spelled = getenv(name);
	AUTO(view) struct view view = { 0 };

	if (spelled && spelled[0] == '/' && strcmp(spelled, real) != 0) {
		AUTO(string) char *clean = path_clean(spelled);

		view_look(plan, spelled, &view);
		if (strcmp(clean, spelled) == 0 && strcmp(view.path, real) == 0)
			real = spelled;
	}
	put(environment, xasprintf("%s=%s", name, real));
}

static bool has_terminal_description(const struct sources *sources)
{
	VEC_EACH (source, &sources->mounts)
		if (text_starts_with((*source)->target, ENVIRONMENT_TERMINFO "/"))
			return true;
	return false;
}

void environment_build(const struct policy *policy, const struct plan *plan,
		       struct strings *environment)
{
	const struct strings *defaults = &plan->sources->image.bundle.environment;

	for (char **entry = environ; *entry; entry++)
		if (is_kept(policy, *entry) && !find(environment, *entry))
			strings_add(environment, *entry);
	for (size_t i = defaults->count; i-- > 0;)
		if (!find(environment, defaults->items[i]))
			strings_add(environment, defaults->items[i]);
	put_directory(environment, "HOME", plan->sources->home, plan);
	put(environment, xasprintf("USER=%s", plan->sources->user));
	put(environment, xasprintf("LOGNAME=%s", plan->sources->user));
	/* Makefiles read it, and no shell may come before them to set it. */
	put_directory(environment, "PWD", plan->sources->directory, plan);
	put(environment, xstrdup("PINWRAP=1"));
	/* A git from outside /usr would look for the generated file under its own prefix. */
	if (plan->sources->git_config)
		put(environment, xasprintf("GIT_CONFIG_SYSTEM=%s", plan->sources->git_config));
	if (has_terminal_description(plan->sources))
		put(environment, xstrdup("TERMINFO=" ENVIRONMENT_TERMINFO));
	VEC_EACH (rule, &policy->env.set)
		put(environment, xstrdup(rule->text));
	VEC_EACH (variable, &plan->sources->variables)
		put(environment, xstrdup(*variable));

	AUTO(string) char *path = environment_path(policy, plan);

	put(environment, xasprintf("PATH=%s", path));
	strings_sort(environment);
}

void environment_change_directory(struct strings *environment, const char *usual, const char *other)
{
	if (strcmp(usual, other) != 0)
		put(environment, xasprintf("PWD=%s", other));
}

static bool has_placeholder(const struct strings *environment, const char *name)
{
	char **entry = find(environment, name);

	return entry && strstr(*entry, SECRET_PLACEHOLDER_PREFIX);
}

void environment_amend(struct strings *environment, const struct strings *variables)
{
	VEC_EACH (variable, variables) {
		if (strchr(*variable, '='))
			put(environment, secret_mask(environment, *variable));
		for (char **entry = environ; *entry && !strchr(*variable, '='); entry++) {
			AUTO(string) char *name = xstrndup(*entry, strcspn(*entry, "="));

			if (fnmatch(*variable, name, 0) == 0 && strchr(*entry, '=') &&
			    !has_placeholder(environment, name))
				put(environment, secret_mask(environment, *entry));
		}
	}
	strings_sort(environment);
}

void environment_list_terminal(const struct policy *policy, struct strings *names)
{
	static const char *const variables[] = { "TERM", "COLORTERM" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		if (policy_keeps_variable(policy, variables[i]) && !value_set(policy, variables[i]))
			strings_add(names, variables[i]);
}

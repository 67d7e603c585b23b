#include "launcher/launch/environment.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"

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

static bool is_kept(const struct rules *keep, const char *entry)
{
	AUTO(string) char *name = xstrndup(entry, strcspn(entry, "="));

	VEC_EACH (rule, keep)
		if (fnmatch(rule->text, name, 0) == 0)
			return strchr(entry, '=') != NULL;
	return false;
}

/* Not the workspace: a planted node_modules/.bin/git must not become "git" unasked. */
static bool is_same_inside(const struct plan *plan, const char *directory)
{
	const struct mount_op *op = directory[0] == '/' ? plan_deciding(plan, directory) : NULL;

	if (!op || op_hides(op) || op->source == plan->sources->workspace)
		return false;
	return op->source->kind == SOURCE_LINK ||
	       (op->source->kind == SOURCE_HOST && !op->source->in_state &&
		(op->source->crossed.count > 0 ||
		 strcmp(op->source->path, op->source->target) == 0));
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
	AUTO(strings) struct strings candidates = { 0 };
	AUTO(strings) struct strings usual = { 0 };
	AUTO(strings) struct strings path = { 0 };

	strings_split(&candidates, host ? host : "", ":");
	strings_split(&usual, usual_path, ":");
	VEC_EACH (candidate, &candidates) {
		AUTO(string) char *directory = path_clean(*candidate);

		if (is_same_inside(plan, directory))
			add_once(&path, directory);
	}
	VEC_EACH (directory, &usual)
		add_once(&path, *directory);
	return strings_join(&path, ":");
}

static void put_path(struct strings *environment, const struct rules *front,
		     const struct plan *plan)
{
	char **chosen = find(environment, "PATH");
	AUTO(string) char *rest = chosen ? xstrdup(*chosen + strlen("PATH=")) : default_path(plan);
	struct buffer entry = { 0 };

	buffer_printf(&entry, "PATH=");
	VEC_EACH (rule, front)
		buffer_printf(&entry, "%s:", rule->text);
	buffer_printf(&entry, "%s", rest);
	put(environment, buffer_take(&entry));
}

void environment_build(const struct policy *policy, const struct plan *plan,
		       struct strings *environment)
{
	for (char **entry = environ; *entry; entry++)
		if (is_kept(&policy->env.keep, *entry) && !find(environment, *entry))
			strings_add(environment, *entry);
	put(environment, xasprintf("HOME=%s", plan->sources->home));
	put(environment, xasprintf("USER=%s", plan->sources->user));
	put(environment, xasprintf("LOGNAME=%s", plan->sources->user));
	/* Makefiles read it, and no shell may come before them to set it. */
	put(environment, xasprintf("PWD=%s", plan->sources->directory));
	put(environment, xstrdup("PINWRAP=1"));
	/* A git from outside /usr would look for the generated file under its own prefix. */
	if (plan->sources->git_config)
		put(environment, xasprintf("GIT_CONFIG_SYSTEM=%s", plan->sources->git_config));
	VEC_EACH (rule, &policy->env.set)
		put(environment, xstrdup(rule->text));
	put_path(environment, &policy->env.path, plan);
	strings_sort(environment);
}

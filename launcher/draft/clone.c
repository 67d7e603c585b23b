#include "launcher/draft/clone.h"

#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/baselines.h"
#include "launcher/draft/lock.h"
#include "launcher/draft/running.h"
#include "launcher/draft/tool.h"
#include "launcher/tree/remove.h"

/* Each ends in NULL. What is linked is never written in place. */
static const char *const copied[] = { "record", "baselines", "modes",          "protected",
				      "early",  "upper",     "snapshot.stamp", NULL };
static const char *const linked[] = { "bases", "snapshot", NULL };

static int copy_names(const struct draft *origin, const char *from, const char *to,
		      const char *const *names, struct error *error)
{
	AUTO(string) char *program = tool_find("cp", origin->workspace_path);
	AUTO(strings) struct strings words = { 0 };

	if (!program)
		return error_set(error, ERROR_IO, "--from needs cp, and none is on PATH");
	/* The overlay's marks are attributes, and only when they are named is losing one a failure.
	 */
	strings_split(&words, "--archive --preserve=xattr", " ");
	strings_add(&words, names == linked ? "--link" : "--reflink=auto");
	strings_take(&words, xasprintf("--target-directory=%s", to));

	size_t options = words.count;

	for (; *names; names++) {
		AUTO(string) char *path = path_join(from, *names);

		if (access(path, F_OK) == 0)
			strings_take(&words, STEAL(path));
	}
	if (words.count == options)
		return 0;
	return tool_run((const char *[]){ program, NULL }, NULL,
			(struct tool_call){ .words = (const char *const *)words.items }, error);
}

static int copy_layers(const struct draft *origin, const struct draft *copy, const char *name,
		       struct error *error)
{
	AUTO(string) char *from = path_join(origin->path, name);
	AUTO(string) char *to = path_join(copy->path, name);
	AUTO(string) char *work = path_join(name, "work");

	if (access(from, F_OK) < 0)
		return 0;

	AUTO(fd) int made = fd_make_directories(copy->directory, work, 0700);

	if (made < 0)
		return store_write_failed(copy, error);
	return copy_names(origin, from, to, copied, error) < 0
		       ? -1
		       : copy_names(origin, from, to, linked, error);
}

static int fill(struct draft *origin, const struct draft *copy, struct error *error)
{
	AUTO(baselines) struct baselines baselines = { 0 };
	struct timespec start;

	/* That makes all of it readable. */
	if (!origin->is_shared && (store_open_layers(origin, error) < 0 ||
				   baselines_update(origin, &baselines, error) < 0))
		return -1;
	lock_admit_views(origin);

	/* The copy of a run in progress is like one that was killed. */
	bool is_running = running_find(origin, &start);

	if (copy_layers(origin, copy, ".", error) < 0 ||
	    copy_layers(origin, copy, STORE_REPOSITORY, error) < 0)
		return origin->is_shared
			       ? error_hint(error, "try again once draft %s is not in use",
					    origin->name)
			       : -1;
	if (is_running && running_mark(copy, start, 0, error) < 0)
		return -1;
	return syncfs(copy->directory) < 0 ? store_write_failed(copy, error) : 0;
}

int clone_draft(struct draft *origin, const struct draft *draft, struct error *error)
{
	AUTO(error) struct error ignored = { 0 };
	uint64_t token = 0;

	if (getrandom(&token, sizeof(token), 0) < 0)
		return error_errno(error, ERROR_IO, "can't make up a temporary name");

	/* It is swept if pinwrap dies. */
	AUTO(string) char *name = store_trash_name(token);
	AUTO(string) char *parent = path_parent(origin->path);
	AUTO(string) char *path = path_join(parent, name);
	AUTO(fd) int directory = fd_make_directories(origin->parent, name, 0700);
	const struct draft copy = {
		.name = draft->name, .path = path, .directory = directory, .unused = true
	};

	if (directory < 0 || flock(directory, LOCK_EX) < 0)
		return store_write_failed(&copy, error);

	int result = fill(origin, &copy, error);

	if (result == 0 &&
	    renameat2(origin->parent, name, origin->parent, draft->name, RENAME_NOREPLACE) == 0)
		return 1;
	if (result == 0 && errno != EEXIST)
		result = store_write_failed(&copy, error);
	tree_remove(origin->parent, name, &ignored);
	return result;
}

#include "launcher/toolchain/shadow.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/launch/environment.h"
#include "launcher/mount/view.h"
#include "launcher/toolchain/program.h"

/* A directory on PATH may be one that a sandbox has filled. */
enum {
	MAX_ENTRIES = 4000
};

/* The host's file that the sandbox has at `path`, or NULL. The caller frees it. */
static char *shown_at(const struct plan *plan, const char *path)
{
	AUTO(view) struct view view = { 0 };

	view_look(plan, path, &view);
	if (view.state == VIEW_ABSENT || view.state == VIEW_HIDDEN || !view.op ||
	    !view.op->source->path)
		return NULL;
	return source_host_path(view.op->source, view.path);
}

/* Returns the index of the directory, or -1; and the host's file, which the caller frees. */
static ssize_t find_inside(const struct plan *plan, const struct strings *directories,
			   const char *tool, char **file)
{
	for (size_t i = 0; i < directories->count; i++) {
		AUTO(string) char *path = path_join(directories->items[i], tool);
		AUTO(string) char *shown = shown_at(plan, path);

		if (shown && program_is_at(shown)) {
			*file = STEAL(shown);
			return (ssize_t)i;
		}
	}
	return -1;
}

static void list_path(const struct policy *policy, const struct plan *plan,
		      struct strings *directories)
{
	AUTO(string) char *path = environment_path(policy, plan);

	strings_split(directories, path, ":");
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat first, second;

	return stat(one, &first) == 0 && stat(other, &second) == 0 && fd_same_file(&first, &second);
}

/* A virtual environment's Python is a link to the system's, but has the packages of its place. */
static bool is_same_environment(const struct plan *plan, const char *users, const char *directory)
{
	if (!text_starts_with(path_name(users), "py"))
		return true;

	AUTO(string) char *marker = path_join(users, "../../pyvenv.cfg");
	AUTO(string) char *inside = path_join(directory, "../pyvenv.cfg");
	AUTO(string) char *shown = shown_at(plan, inside);

	return access(marker, F_OK) < 0 || (shown && is_same_file(marker, shown));
}

bool shadow_is_users(const struct policy *policy, const struct plan *plan, const char *tool)
{
	AUTO(strings) struct strings directories = { 0 };
	AUTO(string) char *users = program_find(policy, tool);
	AUTO(string) char *file = NULL;

	list_path(policy, plan, &directories);

	ssize_t index = users ? find_inside(plan, &directories, tool, &file) : -1;

	return index >= 0 && is_same_file(users, file) &&
	       is_same_environment(plan, users, directories.items[index]);
}

bool shadow_is_on_path(const struct policy *policy, const struct plan *plan, const char *directory)
{
	AUTO(strings) struct strings directories = { 0 };

	list_path(policy, plan, &directories);
	return strings_contain(&directories, directory);
}

/* A policy with a PATH of its own asks for other tools than the user's. */
static const char *users_path(const struct policy *policy)
{
	const char *host = getenv("PATH");
	const char *chosen = environment_value(policy, "PATH");

	return !host || (chosen && strcmp(chosen, host) != 0) ? "" : host;
}

char *shadow_find(const struct policy *policy, const struct plan *plan, const char *tool)
{
	AUTO(strings) struct strings directories = { 0 };
	AUTO(string) char *users = program_find(policy, tool);
	AUTO(string) char *other = NULL;

	list_path(policy, plan, &directories);

	ssize_t index = users ? find_inside(plan, &directories, tool, &other) : -1;

	if (index < 0 || (is_same_file(users, other) &&
			  is_same_environment(plan, users, directories.items[index])))
		return NULL;
	/* What the user's policy puts in front of PATH is meant to win. */
	if ((size_t)index < policy->env.path.count && !policy->env.path.items[index].from.built_in)
		return NULL;
	return path_join(directories.items[index], tool);
}

/* The user's PATH, as far as it can take the place of the system's programs. */
struct search {
	struct strings inside;  /* the sandbox's PATH */
	struct strings present; /* what the sandbox mounts and has on that */
	struct strings lacking;
};

static void search_cleanup(struct search *search)
{
	strings_cleanup(&search->inside);
	strings_cleanup(&search->present);
	strings_cleanup(&search->lacking);
}

static bool is_present(const struct search *search, const struct plan *plan, const char *directory)
{
	const struct mount_op *op = plan_deciding(plan, directory);

	return op && op->source->path && !op->source->in_state && !op_hides(op) &&
	       strings_contain(&search->inside, directory);
}

static void search_begin(struct search *search, const struct policy *policy,
			 const struct plan *plan)
{
	AUTO(strings) struct strings entries = { 0 };

	list_path(policy, plan, &search->inside);
	strings_split(&entries, users_path(policy), ":");
	VEC_EACH (entry, &entries) {
		AUTO(string) char *directory = path_join(policy->directory, *entry);
		struct strings *list =
			is_present(search, plan, directory) ? &search->present : &search->lacking;

		if (strcmp(directory, "/usr/bin") == 0 || strcmp(directory, "/bin") == 0)
			break;
		if (!strings_contain(list, directory))
			strings_take(list, STEAL(directory));
	}
}

bool shadow_is_link(const struct policy *policy, const struct plan *plan, const char *tool)
{
	AUTO(search) struct search search = { 0 };

	if (plan->sources->image.tree)
		return false;
	search_begin(&search, policy, plan);
	VEC_EACH (directory, &search.present) {
		AUTO(string) char *path = path_join(*directory, tool);

		if (!strchr(tool, '/') && readlink(path, &(char){ 0 }, 1) > 0)
			return true;
	}
	return false;
}

static void list_names(const char *directory, struct strings *names)
{
	AUTO(fd) int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct fd_entries entries = { .fd = fd };
	const struct dirent64 *entry;

	for (size_t n = 0; fd >= 0 && n < MAX_ENTRIES && (entry = fd_entries_next(&entries)); n++)
		if (entry->d_type != DT_DIR && !text_starts_with(entry->d_name, "."))
			strings_add(names, entry->d_name);
}

/* Moves the names that the directory has too. Only /usr/bin is slower to list than to ask. */
static void take_namesakes(const char *directory, struct strings *names, struct strings *tools)
{
	bool is_large = strcmp(directory, "/usr/bin") == 0;
	AUTO(fd) int fd = is_large ? open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	AUTO(strings) struct strings listed = { 0 };

	if (!is_large)
		list_names(directory, &listed);
	VEC_EACH (name, names)
		if (*name && (is_large ? faccessat(fd, *name, F_OK, 0) == 0
				       : strings_contain(&listed, *name)))
			strings_take(tools, STEAL(*name));
}

void shadow_list_suspects(const struct policy *policy, const struct plan *plan,
			  struct strings *tools)
{
	AUTO(search) struct search search = { 0 };
	AUTO(strings) struct strings names = { 0 };

	search_begin(&search, policy, plan);
	VEC_EACH (directory, &search.lacking)
		list_names(*directory, &names);
	for (size_t i = 0; names.count > 0 && i < search.inside.count; i++) {
		const char *directory = search.inside.items[i];
		const struct mount_op *op = plan_deciding(plan, directory);

		/* No toolchain has a namesake in an sbin, and a linked /bin is /usr/bin again. */
		if (!text_ends_with(directory, "/sbin") &&
		    !strings_contain(&search.lacking, directory) &&
		    !(op && op->kind == OP_LINK && strcmp(directory, "/bin") == 0))
			take_namesakes(directory, &names, tools);
	}
}

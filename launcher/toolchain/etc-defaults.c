#include "launcher/toolchain/etc-defaults.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/toolchain/conffiles.h"
#include "launcher/toolchain/etc-cache.h"
#include "launcher/toolchain/lookup-monitor.h"

#define TREE "/etc/.pinwrap"

static const char reason[] = "a runtime's defaults, as packaged";

/* The entries that are the sandbox's concern. */
struct selection {
	VEC(const struct etc_entry *) entries;
	bool has_top;
	bool fits_tree; /* the policy has nothing of its own among them */
};

static void selection_cleanup(struct selection *selection)
{
	free(selection->entries.items);
	*selection = (struct selection){ 0 };
}

static bool may_hide_in_etc(const struct policy *policy)
{
	VEC_EACH (rule, &policy->hide) {
		const char *first = rule->text + strspn(rule->text, "/");

		if (text_starts_with(first, "etc") || strcspn(first, "*?[\\") < strcspn(first, "/"))
			return true;
	}
	return false;
}

/* A profile's mirror of one file, as it names for systems without dpkg, gives way to its copy. */
static bool is_covered(const struct source *source, const struct etc_entries *entries)
{
	VEC_EACH (entry, entries)
		if (strcmp(entry->path, source->target) == 0)
			return entry->kind == ETC_FILE && source->from.built_in &&
			       source->mode == MOUNT_MIRROR;
	return false;
}

static bool has_room_below(const struct sources *sources, const char *top,
			   const struct etc_entries *entries)
{
	VEC_EACH (source, &sources->mounts)
		if (path_within((*source)->target, top) && !is_covered(*source, entries))
			return false;
	return true;
}

/* Where the policy has mounted a runtime's whole directory, that stands. */
static void select_entries(const struct sources *sources, const struct policy *policy,
			   const struct etc_entries *entries, struct selection *selection)
{
	bool is_mounted = false;

	selection_cleanup(selection);
	selection->fits_tree = !may_hide_in_etc(policy);
	VEC_EACH (entry, entries) {
		if (etc_entry_is_top(entry)) {
			is_mounted = sources_find(sources, entry->path) != NULL;
			selection->has_top |= !is_mounted;
			selection->fits_tree &=
				is_mounted || has_room_below(sources, entry->path, entries);
		}
		if (is_mounted && entry->kind != ETC_IGNORED)
			continue;
		VEC_PUSH(&selection->entries, entry);
		selection->fits_tree &=
			entry->kind != ETC_WITHHELD || lookup_monitor_has_place(sources);
	}
}

/* Else an administrator's edit would go unnoticed. A link changes only with its directory. */
static bool is_current(const struct selection *selection)
{
	VEC_EACH (entry, &selection->entries)
		if (((*entry)->kind != ETC_LINK || etc_entry_is_top(*entry)) &&
		    !etc_entry_is_current(*entry))
			return false;
	return true;
}

static void link_top(struct sources *sources, const char *top)
{
	AUTO(string) char *text = path_join(TREE, path_name(top));

	for (size_t i = sources->mounts.count; i-- > 0;)
		if (path_within(sources->mounts.items[i]->target, top))
			sources_remove(sources, sources->mounts.items[i]);
	sources_add_link(sources, top, text, reason);
}

/* Takes over `tree`, whose lock then lasts as long as the sources. */
static int add_tree(struct sources *sources, const struct selection *selection, int tree,
		    struct strings *withheld, struct error *error)
{
	/* It is planned and reported as the system profile's small things are. */
	static const struct mount_rule as_mirror = { .mode = MOUNT_MIRROR, .optional = true };
	struct source *source = sources_add(sources, SOURCE_HOST, TREE);

	source->fd = tree;
	source->path = fd_path(tree);
	source->rule = &as_mirror;
	source->reason = reason;
	source->from.built_in = source->best_effort = source->in_state = true;
	if (!source->path || fstat(tree, &source->status) < 0) {
		error_errno(error, ERROR_IO, "can't hold the copies of the defaults in /etc");
		sources_remove(sources, source);
		return -1;
	}
	VEC_EACH (entry, &selection->entries) {
		if (etc_entry_is_top(*entry))
			link_top(sources, (*entry)->path);
		if ((*entry)->kind == ETC_WITHHELD)
			strings_add(withheld, (*entry)->path);
	}
	return 0;
}

static int add_file(struct sources *sources, const struct etc_entry *entry, struct error *error)
{
	if (sources_add_text(sources, entry->path, &entry->content, reason, error) < 0)
		return -1;

	struct source *source = sources_find(sources, entry->path);

	source->path = xstrdup(entry->path);
	source->status.st_mode = entry->status.st_mode & (S_IFMT | 0755);
	source->status.st_mtim = entry->status.st_mtim;
	return 0;
}

static bool is_taken(const struct sources *sources, const char *path)
{
	VEC_EACH (source, &sources->mounts)
		if (path_within((*source)->target, path) || path_within(path, (*source)->target))
			return true;
	return false;
}

static void withhold(struct sources *sources, const struct etc_entry *entry,
		     struct strings *withheld)
{
	if (lookup_monitor_has_place(sources)) {
		sources_add_link(sources, entry->path, entry->content.data, "not as packaged");
		strings_add(withheld, entry->path);
	} else {
		strings_take(&sources->warnings,
			     xasprintf("%s stays out, as it is not what a package shipped",
				       entry->path));
	}
}

static int add_each(struct sources *sources, const struct selection *selection,
		    struct strings *withheld, struct error *error)
{
	VEC_EACH (item, &selection->entries) {
		const struct etc_entry *entry = *item;

		if (is_taken(sources, entry->path))
			continue;
		if (entry->kind == ETC_FILE && add_file(sources, entry, error) < 0)
			return -1;
		if (entry->kind == ETC_LINK)
			sources_add_link(sources, entry->path, entry->content.data, reason);
		if (entry->kind == ETC_WITHHELD)
			withhold(sources, entry, withheld);
	}
	return 0;
}

int etc_defaults_pin(struct sources *sources, const struct policy *policy, bool may_create,
		     struct strings *withheld, struct error *error)
{
	const struct source *usr = sources_find(sources, "/usr");
	AUTO(etc_entries) struct etc_entries entries = { 0 };
	AUTO(selection) struct selection selection = { 0 };

	if (!usr || !usr->from.built_in || sources_deciding(sources, TREE) ||
	    access(CONFFILES_DPKG, F_OK) < 0)
		return 0;

	AUTO(fd) int tree = etc_cache_open(&entries);

	select_entries(sources, policy, &entries, &selection);
	if (tree < 0 || !selection.fits_tree || !is_current(&selection)) {
		fd_cleanup(&tree);
		etc_entries_cleanup(&entries);
		etc_scan(&entries);
		select_entries(sources, policy, &entries, &selection);
		if (may_create && selection.fits_tree)
			tree = etc_cache_store(&entries, policy->home);
	}
	if (!selection.has_top)
		return 0;
	return tree < 0 ? add_each(sources, &selection, withheld, error)
			: add_tree(sources, &selection, fd_steal(&tree), withheld, error);
}

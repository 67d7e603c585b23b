#include "launcher/toolchain/etc-scan.h"

#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "launcher/toolchain/conffiles.h"
#include "launcher/toolchain/lookup-monitor.h"

enum {
	LARGEST_FILE = 1 << 20,
	/* A larger one holds something else than defaults, and each entry costs every launch. */
	LARGEST_DIRECTORY = 200,
};

/* Any change to a file, or to the names in a directory, changes it. The caller frees it. */
static char *take_stamp(const char *path, struct stat *status)
{
	if (lstat(path, status) < 0)
		*status = (struct stat){ 0 };
	return xasprintf("%jx.%jx.%jx", (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
			 (uintmax_t)clock_nanoseconds(status->st_ctim));
}

bool etc_entry_is_current(const struct etc_entry *entry)
{
	AUTO(string) char *stamp = take_stamp(entry->path, &(struct stat){ 0 });

	return strcmp(stamp, entry->stamp) == 0;
}

bool etc_entry_is_top(const struct etc_entry *entry)
{
	return entry->kind != ETC_IGNORED &&
	       path_name(entry->path) == entry->path + strlen("/etc/");
}

/* The stamp comes before the content, so that a change in between shows the next time. */
static struct etc_entry *add(struct etc_entries *entries, const char *path)
{
	struct etc_entry *entry =
		VEC_PUSH(entries, (struct etc_entry){ .kind = ETC_IGNORED, .path = xstrdup(path) });

	entry->stamp = take_stamp(path, &entry->status);
	return entry;
}

/* Its text becomes absolute, as the copy may lie elsewhere than the link does. */
static bool read_link(const struct conffiles *conffiles, struct etc_entry *entry)
{
	AUTO(string) char *text = fd_read_link(AT_FDCWD, entry->path);
	AUTO(string) char *parent = path_parent(entry->path);
	AUTO(string) char *next = path_join(parent, text ? text : "/");
	bool leads_inside = path_within(next, "/usr") || path_within(next, "/etc/alternatives");

	VEC_EACH (top, &conffiles->tops)
		leads_inside |= path_within(next, *top);
	buffer_printf(&entry->content, "%s", next);
	return leads_inside;
}

static enum etc_kind examine(const struct conffiles *conffiles, struct etc_entry *entry,
			     struct strings *names)
{
	mode_t mode = entry->status.st_mode;

	if (mode == 0)
		return ETC_IGNORED;
	if (S_ISLNK(mode))
		return read_link(conffiles, entry) ? ETC_LINK : ETC_WITHHELD;
	/* A package's script may have made a password, and then keeps it from the other users. */
	if (!(mode & S_IROTH))
		return ETC_WITHHELD;
	if (S_ISDIR(mode)) {
		AUTO(fd) int fd = fd_open(AT_FDCWD, entry->path, O_RDONLY | O_DIRECTORY);
		bool is_listed = fd >= 0 && (mode & S_IXOTH) && fd_list(fd, names) == 0;

		return is_listed && names->count <= LARGEST_DIRECTORY ? ETC_DIRECTORY
								      : ETC_WITHHELD;
	}
	if (fd_read_file(AT_FDCWD, entry->path, LARGEST_FILE, &entry->content) < 0)
		return ETC_WITHHELD;
	return conffiles_match(conffiles, entry->path, &entry->content) ? ETC_FILE : ETC_WITHHELD;
}

static void scan_path(const struct conffiles *conffiles, const char *path,
		      struct etc_entries *entries, struct strings *pending)
{
	struct etc_entry *entry = add(entries, path);
	AUTO(strings) struct strings names = { 0 };

	entry->kind = examine(conffiles, entry, &names);
	if (entry->kind == ETC_WITHHELD) {
		AUTO(string) char *link = lookup_monitor_link_for(path);

		buffer_truncate(&entry->content, 0);
		buffer_printf(&entry->content, "%s", link);
	}
	for (size_t i = names.count; entry->kind == ETC_DIRECTORY && i-- > 0;)
		strings_take(pending, path_join(path, names.items[i]));
}

void etc_scan(struct etc_entries *entries)
{
	AUTO(conffiles) struct conffiles conffiles = { 0 };
	AUTO(strings) struct strings pending = { 0 };

	add(entries, CONFFILES_DPKG);
	add(entries, CONFFILES_UCF);
	conffiles_read(&conffiles);
	VEC_EACH (top, &conffiles.tops)
		strings_add(&pending, *top);
	while (pending.count > 0) {
		AUTO(string) char *path = pending.items[--pending.count];

		scan_path(&conffiles, path, entries, &pending);
	}
}

void etc_entries_cleanup(struct etc_entries *entries)
{
	VEC_EACH (entry, entries) {
		free(entry->path);
		free(entry->stamp);
		buffer_cleanup(&entry->content);
	}
	free(entries->items);
	*entries = (struct etc_entries){ 0 };
}

#include "launcher/tree/listing.h"

#include <string.h>

#include "launcher/tree/fault.h"

struct entry *listing_add(struct listing *listing, const struct entry *parent, const char *name,
			  const struct stat *status)
{
	size_t name_size = strlen(name) + 1;
	struct entry *entry = xcalloc(1, sizeof(*entry) + name_size);

	memcpy(entry->name, name, name_size);
	entry->parent = parent;
	entry->mode = status->st_mode;
	if (S_ISREG(entry->mode))
		entry->size = (uint64_t)status->st_size;
	if (S_ISREG(entry->mode) || S_ISDIR(entry->mode)) {
		entry->stamp = stamp_of(status);
		stamp_settle(&entry->stamp);
	}
	*(listing->top ? &listing->last->next : &listing->top) = entry;
	listing->last = entry;
	listing->count += parent != NULL;
	listing->bytes += entry->size;
	return entry;
}

void listing_cleanup(struct listing *listing)
{
	for (struct entry *entry = listing->top, *next; entry; entry = next) {
		next = entry->next;
		if (S_ISLNK(entry->mode))
			free(entry->link);
		free(entry);
	}
	*listing = (struct listing){ 0 };
}

char *entry_path(const struct entry *entry)
{
	size_t size = 0;

	if (!entry->parent)
		return xstrdup(".");
	for (const struct entry *part = entry; part->parent; part = part->parent)
		size += strlen(part->name) + 1;

	char *path = xcalloc(size, 1);

	for (const struct entry *part = entry; part->parent; part = part->parent) {
		size_t length = strlen(part->name);

		path[--size] = part == entry ? '\0' : '/';
		size -= length;
		memcpy(path + size, part->name, length);
	}
	return path;
}

char *entry_shown(const struct entry *entry, const struct place *top)
{
	AUTO(string) char *path = entry_path(entry);

	return fault_path(top->shown, path);
}

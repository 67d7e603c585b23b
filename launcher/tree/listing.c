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

static void close_directory(struct cursor *cursor)
{
	if (cursor->directory)
		fd_cleanup(&cursor->directory_fd);
	cursor->directory = NULL;
}

int cursor_parent(struct cursor *cursor, const struct entry *entry)
{
	const struct place *top = cursor->top;

	if (!entry->parent)
		return top->parent;
	if (entry->parent == cursor->directory)
		return cursor->directory_fd;
	if (!cursor->has_top) {
		cursor->top_fd =
			fd_open(top->parent, top->name[0] ? top->name : ".", O_PATH | O_DIRECTORY);
		if (cursor->top_fd < 0)
			return -1;
		cursor->has_top = true;
	}

	/* A step down needs no lookup from the top, which would be quadratic in a deep tree. */
	bool is_step = cursor->directory && entry->parent->parent == cursor->directory;
	AUTO(string)
	char *path = is_step ? xstrdup(entry->parent->name) : entry_path(entry->parent);
	int fd = fd_open(is_step ? cursor->directory_fd : cursor->top_fd, path,
			 O_PATH | O_DIRECTORY);

	close_directory(cursor);
	cursor->directory_fd = fd;
	if (cursor->directory_fd >= 0)
		cursor->directory = entry->parent;
	return cursor->directory_fd;
}

const char *cursor_name(const struct cursor *cursor, const struct entry *entry)
{
	return entry->parent ? entry->name : cursor->top->name;
}

int cursor_read_failed(const struct cursor *cursor, const struct entry *entry, struct error *error)
{
	AUTO(string) char *shown = entry_shown(entry, cursor->top);

	return fault_errno("read", shown, error);
}

int cursor_write_failed(const struct cursor *cursor, const struct entry *entry, struct error *error)
{
	AUTO(string) char *shown = entry_shown(entry, cursor->top);

	return fault_write(shown, error);
}

void cursor_cleanup(struct cursor *cursor)
{
	close_directory(cursor);
	if (cursor->has_top)
		fd_cleanup(&cursor->top_fd);
	cursor->has_top = false;
}

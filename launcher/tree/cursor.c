#include "launcher/tree/cursor.h"

#include "launcher/tree/fault.h"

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
	const struct entry *parent = entry->parent;
	bool is_step = cursor->directory && parent->parent == cursor->directory;
	AUTO(string) char *path = is_step ? xstrdup(parent->name) : entry_path(parent);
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

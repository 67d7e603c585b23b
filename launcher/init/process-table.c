#include "launcher/init/process-table.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"

/* Of /proc/PID/stat, as proc(5) numbers them. */
enum {
	FIELD_STATE = 3,
	FIELD_PARENT,
	FIELD_GROUP,
	FIELD_SESSION,
	FIELD_FAULTS = 10,
	FIELD_CHILDREN_FAULTS,
	FIELD_USER = 14,
	FIELD_SYSTEM,
	FIELD_CHILDREN_USER,
	FIELD_CHILDREN_SYSTEM,
	FIELD_THREADS = 20,
	FIELD_BORN = 22,
	FIELD_RESIDENT = 24,
	FIELD_COUNT,
};

bool process_row_read(int proc, pid_t pid, struct process_row *row)
{
	AUTO(string) char *name = xasprintf("%d/stat", pid);
	AUTO(fd) int fd = openat(proc, name, O_RDONLY | O_CLOEXEC);
	uint64_t fields[FIELD_COUNT] = { 0 };
	char text[1024] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		return false;

	/* The process chooses its name, which may hold spaces and parentheses. */
	const char *at = strrchr(text, ')');

	for (int field = FIELD_STATE; at && field < FIELD_COUNT; field++) {
		at = strchr(at + 1, ' ');
		fields[field] = at ? strtoull(at, NULL, 10) : 0;
	}
	*row = (struct process_row){
		.pid = pid,
		.parent = (pid_t)fields[FIELD_PARENT],
		.group = (pid_t)fields[FIELD_GROUP],
		.session = (pid_t)fields[FIELD_SESSION],
		.born = fields[FIELD_BORN],
		.threads = fields[FIELD_THREADS],
		.ticks = fields[FIELD_USER] + fields[FIELD_SYSTEM],
		.reaped_ticks = fields[FIELD_CHILDREN_USER] + fields[FIELD_CHILDREN_SYSTEM],
		.faults = fields[FIELD_FAULTS],
		.reaped_faults = fields[FIELD_CHILDREN_FAULTS],
		.resident_pages = fields[FIELD_RESIDENT],
	};
	return at != NULL;
}

static int compare_rows(const void *one, const void *other)
{
	const struct process_row *a = one, *b = other;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

struct process_row *process_table_find(const struct process_table *table, pid_t pid)
{
	const struct process_row key = { .pid = pid };

	return table->count ? bsearch(&key, table->items, table->count, sizeof(key), compare_rows)
			    : NULL;
}

/* Each row is visited once. A parent that ended meanwhile has left its child to another. */
static void find_top(const struct process_table *table, int proc, struct process_row *row)
{
	VEC(struct process_row *) line = { 0 };
	pid_t top = 0;

	for (; row && row->top == 0; row = process_table_find(table, row->parent)) {
		struct process_row again;

		if (!process_table_find(table, row->parent) &&
		    process_row_read(proc, row->pid, &again))
			row->parent = again.parent;
		row->top = -1;
		VEC_PUSH(&line, row);
		if (row->parent == 1)
			top = row->pid;
	}
	if (top == 0 && row)
		top = row->top;
	VEC_EACH (member, &line)
		(*member)->top = top > 0 ? top : -1;
	free(line.items);
}

int process_table_read(struct process_table *table, int proc, uint64_t most_tasks)
{
	AUTO(fd) int directory = openat(proc, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct fd_entries entries = { .fd = directory };
	const struct dirent64 *entry;
	uint64_t tasks = 0;

	if (directory < 0)
		return -1;
	/* The kernel lists them by pid. */
	while (tasks <= most_tasks && (entry = fd_entries_next(&entries))) {
		struct process_row row;

		if (!isdigit((unsigned char)entry->d_name[0]) ||
		    !process_row_read(proc, (pid_t)strtol(entry->d_name, NULL, 10), &row))
			continue;
		row.top = row.pid == 1 ? -1 : 0;
		tasks += row.pid == 1 ? 0 : row.threads;
		VEC_PUSH(table, row);
	}
	VEC_EACH (row, table)
		find_top(table, proc, row);
	VEC_EACH (row, table)
		row->top = row->top > 0 ? row->top : 0;
	return entries.length < 0 ? -1 : 0;
}

void process_table_cleanup(struct process_table *table)
{
	free(table->items);
	*table = (struct process_table){ 0 };
}

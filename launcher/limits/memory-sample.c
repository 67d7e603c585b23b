#include "launcher/limits/memory-sample.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "launcher/limits/amount.h"
#include "launcher/limits/counter.h"

DEFINE_AUTO(file, FILE *, fclose)

struct process_memory {
	char *directory; /* in /proc */
	uint64_t private;
	bool maps_shared;
};

struct memfd {
	uint64_t inode;
	uint64_t bytes;
};

struct totals {
	VEC(struct process_memory) processes;
	VEC(struct memfd) memfds; /* those that some process has open */
};

static void totals_cleanup(struct totals *totals)
{
	VEC_EACH (process, &totals->processes)
		free(process->directory);
	free(totals->processes.items);
	free(totals->memfds.items);
}

static char *text_of(int proc, const char *directory, const char *file)
{
	AUTO(string) char *name = xasprintf("%s/%s", directory, file);

	return counter_text(proc, name);
}

static int open_of(int proc, const char *directory, const char *file)
{
	AUTO(string) char *name = xasprintf("%s/%s", directory, file);

	return openat(proc, name, O_RDONLY | O_CLOEXEC);
}

/* Returns its status, or NULL for a thread that has no memory any more. */
static char *add_process(struct totals *totals, int proc, const char *directory)
{
	AUTO(string) char *status = text_of(proc, directory, "status");

	if (!counter_find(status, "VmSize:"))
		return NULL;

	uint64_t private = counter_find(status, "RssAnon:") + counter_find(status, "VmSwap:") +
			   counter_find(status, "VmPTE:");

	VEC_PUSH(&totals->processes,
		 (struct process_memory){ xstrdup(directory), private * KIB,
					  counter_find(status, "RssShmem:") > 0 });
	return STEAL(status);
}

static char *add_member(struct totals *totals, int proc, const struct process_row *member)
{
	AUTO(string) char *pid = xasprintf("%d", member->pid);
	char *status = add_process(totals, proc, pid);

	if (status || member->threads < 2)
		return status;

	/* A process whose first thread has ended looks empty, except through another thread. */
	AUTO(fd) int tasks = open_of(proc, pid, "task");
	AUTO(strings) struct strings threads = { 0 };

	fd_list(tasks, &threads);
	for (size_t i = 0; !status && i < threads.count; i++) {
		AUTO(string) char *directory = xasprintf("%s/task/%s", pid, threads.items[i]);

		status = add_process(totals, proc, directory);
	}
	return status;
}

static void add_memfds(struct totals *totals, int proc, const struct process_memory *process)
{
	AUTO(fd) int fds = open_of(proc, process->directory, "fd");
	AUTO(strings) struct strings names = { 0 };

	fd_list(fds, &names);
	VEC_EACH (name, &names) {
		AUTO(string) char *target = fd_read_link(fds, *name);
		struct stat status;

		if (target && text_starts_with(target, "/memfd:") &&
		    fstatat(fds, *name, &status, 0) == 0)
			VEC_PUSH(&totals->memfds,
				 (struct memfd){ status.st_ino,
						 (uint64_t)status.st_blocks * STAT_BLOCK });
	}
}

static int compare_memfds(const void *one, const void *other)
{
	const struct memfd *a = one, *b = other;

	return (a->inode > b->inode) - (a->inode < b->inode);
}

static uint64_t in_memfds(struct totals *totals, int proc)
{
	uint64_t bytes = 0;

	VEC_EACH (process, &totals->processes)
		add_memfds(totals, proc, process);
	if (totals->memfds.count > 1)
		qsort(totals->memfds.items, totals->memfds.count, sizeof(struct memfd),
		      compare_memfds);
	VEC_EACH (memfd, &totals->memfds)
		if (memfd == totals->memfds.items || memfd->inode != memfd[-1].inode)
			bytes += memfd->bytes;
	return bytes;
}

/* The number in a line's column, which is counted from 0. */
static uint64_t column(const char *line, int index)
{
	for (; index > 0; index--) {
		line += strspn(line, " ");
		line += strcspn(line, " \n");
	}
	return strtoull(line, NULL, 10);
}

/* Whether this line of smaps heads shared memory that no descriptor or file stands for. */
static bool is_only_mapped(const struct totals *totals, const char *line)
{
	struct memfd key = { .inode = column(line, 4) };

	if (strstr(line, " /dev/zero (deleted)") || strstr(line, " [anon_shmem:"))
		return true;
	return strstr(line, " /memfd:") &&
	       !(totals->memfds.count && bsearch(&key, totals->memfds.items, totals->memfds.count,
						 sizeof(key), compare_memfds));
}

static uint64_t in_mappings(const struct totals *totals, int proc,
			    const struct process_memory *process)
{
	AUTO(fd) int fd = open_of(proc, process->directory, "smaps");
	AUTO(file) FILE *smaps = fd < 0 ? NULL : fdopen(fd, "r");
	AUTO(string) char *line = NULL;
	uint64_t bytes = 0;
	bool counts = false;

	if (!smaps)
		return 0;
	fd_steal(&fd);
	for (size_t size = 0; getline(&line, &size, smaps) > 0;) {
		/* A heading starts with an address; the lines under it, with a capital. */
		if (*line < 'A' || *line > 'Z')
			counts = is_only_mapped(totals, line);
		else if (counts)
			bytes += counter_find(line, "Pss:") * KIB;
	}
	return bytes;
}

static uint64_t in_segments(int segments)
{
	enum {
		COLUMN_RESIDENT = 14,
		COLUMN_SWAPPED,
		MAX_TABLE = 8 << 20,
	};
	AUTO(buffer) struct buffer table = { 0 };
	uint64_t bytes = 0;

	if (lseek(segments, 0, SEEK_SET) < 0 || fd_read_all(segments, MAX_TABLE, &table) < 0)
		return 0;
	for (const char *line = table.data; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		bytes += column(line, COLUMN_RESIDENT) + column(line, COLUMN_SWAPPED);
	}
	return bytes;
}

/* After a fork, both processes count a page. Their shares take a walk of the page tables. */
static uint64_t private_shares(const struct totals *totals, int proc)
{
	uint64_t bytes = 0;

	VEC_EACH (process, &totals->processes) {
		AUTO(string) char *sums = text_of(proc, process->directory, "smaps_rollup");

		if (sums)
			bytes +=
				(counter_find(sums, "Pss_Anon:") + counter_find(sums, "SwapPss:")) *
				KIB;
		else if (errno == EACCES)
			bytes += process->private;
	}
	return bytes;
}

void memory_sample_measure(struct memory_sample *memory_sample,
			   const struct proc_sample *proc_sample, uint64_t in_files,
			   struct reading *reading)
{
	AUTO(totals) struct totals totals = { 0 };
	uint64_t largest = 0, own = 0;

	VEC_EACH (member, &proc_sample->members) {
		AUTO(string) char *status = add_member(&totals, memory_sample->proc, member);

		if (memory_sample->spike)
			spike_note(memory_sample->spike, memory_sample->proc, member, status,
				   reading);
	}
	if (memory_sample->spike)
		spike_end_reading(memory_sample->spike, proc_sample->reaped_faults);

	uint64_t shared = in_files + in_segments(memory_sample->segments) +
			  in_memfds(&totals, memory_sample->proc);

	VEC_EACH (process, &totals.processes) {
		reading_raise(&largest, process->private);
		own += process->private;
		if (process->maps_shared)
			shared += in_mappings(&totals, memory_sample->proc, process);
	}
	reading_raise(&reading->memory, largest + in_files);
	if (totals.processes.count > 1 && own + shared > reading->memory)
		own = private_shares(&totals, memory_sample->proc);

	/* Shares shift while they are read, and vfork() doubles them, so a sum must show twice. */
	uint64_t total = own + shared;

	reading_raise(&reading->memory,
		      total < memory_sample->previous ? total : memory_sample->previous);
	memory_sample->previous = total;
}

#include "launcher/draft/differ.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/draft/conflict.h"
#include "launcher/draft/repository.h"

/* fast-import takes quadratic time over the entries of one directory. */
enum {
	BATCH_SIZE = 1000
};

/* What is being written for git to read. */
struct import {
	const struct draft *draft;
	const struct changes *changes;
	int stream;
};

char *differ_quote(const char *path)
{
	static const char named[] = "\a\b\t\n\v\f\r\"\\";
	AUTO(buffer) struct buffer quoted = { 0 };

	for (const char *next = path; *next; next++) {
		unsigned char byte = (unsigned char)*next;
		const char *known = strchr(named, byte);

		if (known)
			buffer_printf(&quoted, "\\%c", "abtnvfr\"\\"[known - named]);
		else if (byte < ' ' || byte > '~')
			buffer_printf(&quoted, "\\%03o", byte);
		else
			buffer_append(&quoted, next, 1);
	}
	return quoted.length == strlen(path) ? xstrdup(path) : xasprintf("\"%s\"", quoted.data);
}

/* Recent versions of git refuse to store such a link. */
static bool is_gitmodules_link(const struct change *change)
{
	AUTO(string) char *enclosed = xasprintf("/%s/", change->path);

	return (change->before.type == NODE_LINK || change->after.type == NODE_LINK) &&
	       strcasestr(enclosed, "/.gitmodules/");
}

const char *differ_withholds(const struct change *change)
{
	if (conflict_is_unseen(change))
		return "in conflict";
	/* git holds both sides in memory, several times over. */
	if (change->before.size > NODE_LARGE || change->after.size > NODE_LARGE)
		return "over 256 MiB";
	return is_gitmodules_link(change) ? "a link that git refuses" : NULL;
}

static int write_blob(const struct import *import, const struct change *change, bool after)
{
	const struct node *node = after ? &change->after : &change->before;
	int stream = import->stream;
	AUTO(string) char *quoted = differ_quote(change->path);
	const char *quote = quoted[0] == '"' ? "" : "\"";
	const char *mode = node->type == NODE_LINK ? "120000"
			   : node->mode & S_IXUSR  ? "100755"
						   : "100644";

	if (dprintf(stream, "M %s inline %s%s%s\ndata %llu\n", mode, quote, quoted, quote,
		    node->size) < 0 ||
	    (after ? changes_write_after(import->draft, import->changes, change, stream)
		   : node_copy(import->draft->workspace, change->path, node, stream)) < 0)
		return -1;
	return fd_write_all(stream, "\n", 1);
}

/* Writes the files of one side. Each must still have the hash that went into the digest. */
static int write_side(const struct import *import, const struct change *batch, size_t count,
		      bool after, struct error *error)
{
	for (const struct change *change = batch; change < batch + count; change++) {
		const struct node *node = after ? &change->after : &change->before;

		if (!node_has_content(node) || differ_withholds(change) ||
		    write_blob(import, change, after) == 0)
			continue;
		if (errno == ESTALE)
			error_set(error, ERROR_SOURCE_CHANGED, "%s changed while it was read",
				  change->path);
		else
			error_errno(error, ERROR_IO, "can't copy %s to compare it", change->path);
		return error_path(error, change->path);
	}
	return 0;
}

static int write_command(int stream, const char *text, struct error *error)
{
	if (fd_write_all(stream, text, strlen(text)) < 0)
		return error_errno(error, ERROR_IO, "can't write the files to compare");
	return 0;
}

/* For git-fast-import(1): a commit of the old side, one of the new on top, and print its name. */
static int write_batch(const struct import *import, const struct change *batch, size_t count,
		       struct error *error)
{
	static const char commit[] =
		"commit refs/batch\nmark :1\ncommitter <> 0 +0000\ndata 0\ndeleteall\n";

	if (write_command(import->stream, commit, error) < 0 ||
	    write_side(import, batch, count, false, error) < 0 ||
	    write_command(import->stream, commit, error) < 0 ||
	    write_side(import, batch, count, true, error) < 0)
		return -1;
	return write_command(import->stream, "\nget-mark :1\n", error);
}

/* Leaves the names of the commits to show in `commits`. */
static int import_all(const struct draft *draft, const struct changes *changes,
		      const struct repository *repository, int commits, struct error *error)
{
	static const char *const words[] = { "fast-import", "--quiet", "--depth=0", NULL };
	AUTO(fd) int stream = fd_create(repository->scratch.fd, "stream", O_RDWR, 0600);
	const struct import import = { draft, changes, stream };

	if (stream < 0 || commits < 0)
		return error_errno(error, ERROR_IO, "can't write in %s", repository->scratch.path);
	for (size_t done = 0; done < changes->list.count; done += BATCH_SIZE)
		if (write_batch(&import, changes->list.items + done,
				MIN(BATCH_SIZE, changes->list.count - done), error) < 0)
			return -1;
	lseek(stream, 0, SEEK_SET);
	return repository_run(repository,
			      (struct tool_call){ .words = words, .in = stream, .out = commits },
			      error);
}

int differ_run(const struct draft *draft, const struct changes *changes, const char *const *options,
	       int out, struct error *error)
{
	AUTO(repository) struct repository repository = { 0 };
	AUTO(fd) int commits = fd_from_bytes("", 0);
	AUTO(strings) struct strings words = { 0 };

	if (repository_open(&repository, draft->workspace_path, error) < 0 ||
	    import_all(draft, changes, &repository, commits, error) < 0)
		return -1;
	strings_split(
		&words,
		"diff-tree --stdin --no-commit-id -r --no-renames --no-ext-diff --no-textconv",
		" ");
	for (; *options; options++)
		strings_add(&words, *options);
	lseek(commits, 0, SEEK_SET);
	return repository_run(&repository,
			      (struct tool_call){ .words = (const char *const *)words.items,
						  .in = commits,
						  .out = out },
			      error);
}

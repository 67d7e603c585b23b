#include "launcher/draft/differ.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "launcher/draft/conflict.h"
#include "launcher/tree/scratch.h"

enum {
	MAX_ERROR_OUTPUT = 4096,
	/* fast-import takes quadratic time over the entries of one directory. */
	BATCH_SIZE = 1000,
	/* git holds both sides in memory, several times over. */
	MAX_FILE_SIZE = 256 << 20,
};

struct repository {
	char *program;
	struct scratch scratch;
};

static void repository_cleanup(struct repository *repository)
{
	free(repository->program);
	scratch_cleanup(&repository->scratch);
}

static char *find_git(const char *workspace_path, struct error *error)
{
	AUTO(string) char *path = process_safe_path(workspace_path);
	AUTO(strings) struct strings entries = { 0 };

	strings_split(&entries, path, ":");
	VEC_EACH (entry, &entries) {
		AUTO(string) char *program = path_join(*entry, "git");

		if (access(program, X_OK) == 0 && process_is_outside(program, workspace_path))
			return STEAL(program);
	}
	error_set(error, ERROR_IO, "a patch needs git, and none is on PATH outside the workspace");
	error_hint(error, "install git; --name-status, --json and --digest work without it");
	return NULL;
}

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
	if (change->before.size > MAX_FILE_SIZE || change->after.size > MAX_FILE_SIZE)
		return "over 256 MiB";
	return is_gitmodules_link(change) ? "a link that git refuses" : NULL;
}

static int write_blob(int root, const char *path, const struct node *node, int stream)
{
	AUTO(string) char *quoted = differ_quote(path);
	const char *quote = quoted[0] == '"' ? "" : "\"";
	const char *mode = node->type == NODE_LINK ? "120000"
			   : node->mode & S_IXUSR  ? "100755"
						   : "100644";

	if (dprintf(stream, "M %s inline %s%s%s\ndata %llu\n", mode, quote, quoted, quote,
		    node->size) < 0 ||
	    node_copy(root, path, node, stream) < 0)
		return -1;
	return fd_write_all(stream, "\n", 1);
}

/* Writes the files of one side. Each must still have the hash that went into the digest. */
static int write_side(const struct draft *draft, const struct change *batch, size_t count,
		      bool after, int stream, struct error *error)
{
	for (const struct change *change = batch; change < batch + count; change++) {
		const struct node *node = after ? &change->after : &change->before;

		if (!node_has_content(node) || differ_withholds(change) ||
		    write_blob(after ? draft->upper : draft->workspace, change->path, node,
			       stream) == 0)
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
static int write_batch(const struct draft *draft, const struct change *batch, size_t count,
		       int stream, struct error *error)
{
	static const char commit[] =
		"commit refs/batch\nmark :1\ncommitter <> 0 +0000\ndata 0\ndeleteall\n";

	if (write_command(stream, commit, error) < 0 ||
	    write_side(draft, batch, count, false, stream, error) < 0 ||
	    write_command(stream, commit, error) < 0 ||
	    write_side(draft, batch, count, true, stream, error) < 0)
		return -1;
	return write_command(stream, "\nget-mark :1\n", error);
}

static int write_file(int directory, const char *name, const char *text)
{
	AUTO(fd) int file = fd_create(directory, name, O_WRONLY, 0600);

	return file < 0 ? -1 : fd_write_all(file, text, strlen(text));
}

/* Returns a file in the new repository, for the stream. */
static int make_repository(int scratch)
{
	static const char config[] = "[core]\nbare = true\nfsync = none\ncompression = 1\n"
				     "protectNTFS = false\n"
				     "[fastimport]\nunpackLimit = 0\n";
	/* The strongest source of attributes, for a git that would read them from the trees. */
	static const char attributes[] = "* !diff !text !eol !filter !working-tree-encoding\n";

	if (mkdirat(scratch, "objects", 0700) < 0 || mkdirat(scratch, "refs", 0700) < 0 ||
	    mkdirat(scratch, "info", 0700) < 0 ||
	    write_file(scratch, "HEAD", "ref: refs/heads/none\n") < 0 ||
	    write_file(scratch, "config", config) < 0 ||
	    write_file(scratch, "info/attributes", attributes) < 0)
		return -1;
	return fd_create(scratch, "stream", O_RDWR, 0600);
}

/* `in` is a file, and is read from its start. */
static int run_git(const struct repository *repository, const char *const *words, int in, int out,
		   struct error *error)
{
	static char *const environment[] = { "GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1",
					     "GIT_ATTR_NOSYSTEM=1", "PATH=/usr/bin:/bin", NULL };
	const char *program = repository->program;
	AUTO(strings) struct strings argv = { 0 };
	AUTO(buffer) struct buffer error_output = { 0 };
	AUTO(fd) int errors = fd_from_bytes("", 0);

	strings_split(&argv, "git -C", " ");
	strings_add(&argv, repository->scratch.path);
	for (; *words; words++)
		strings_add(&argv, *words);
	lseek(in, 0, SEEK_SET);

	pid_t pid = process_spawn(&(struct process){ .program = program,
						     .argv = argv.items,
						     .environment = environment,
						     .streams = { in, out, errors } });

	if (pid < 0)
		return error_errno(error, ERROR_IO, "can't start %s", program);
	if (process_wait(pid) == 0)
		return 0;
	lseek(errors, 0, SEEK_SET);
	fd_read_all(errors, MAX_ERROR_OUTPUT, &error_output);

	const char *text = error_output.data ? error_output.data : "";

	return error_set(error, ERROR_IO, "%s %s failed: %.*s", program, argv.items[3],
			 (int)strcspn(text, "\n"), text);
}

/* Leaves the names of the commits to show in `commits`. */
static int import(const struct draft *draft, const struct changes *changes,
		  const struct repository *repository, int commits, struct error *error)
{
	static const char *const words[] = { "fast-import", "--quiet", "--depth=0", NULL };
	AUTO(fd) int stream = make_repository(repository->scratch.fd);

	if (stream < 0 || commits < 0)
		return error_errno(error, ERROR_IO, "can't write in %s", repository->scratch.path);
	for (size_t done = 0; done < changes->list.count; done += BATCH_SIZE)
		if (write_batch(draft, changes->list.items + done,
				MIN(BATCH_SIZE, changes->list.count - done), stream, error) < 0)
			return -1;
	return run_git(repository, words, stream, commits, error);
}

int differ_run(const struct draft *draft, const struct changes *changes, const char *const *options,
	       int out, struct error *error)
{
	AUTO(repository) struct repository repository = { 0 };
	AUTO(fd) int commits = fd_from_bytes("", 0);
	AUTO(strings) struct strings words = { 0 };

	repository.program = find_git(draft->workspace_path, error);
	if (!repository.program || scratch_create(&repository.scratch, error) < 0 ||
	    import(draft, changes, &repository, commits, error) < 0)
		return -1;
	strings_split(
		&words,
		"diff-tree --stdin --no-commit-id -r --no-renames --no-ext-diff --no-textconv",
		" ");
	for (; *options; options++)
		strings_add(&words, *options);
	return run_git(&repository, (const char *const *)words.items, commits, out, error);
}

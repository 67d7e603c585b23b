#include "launcher/draft/store.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/user.h"
#include "launcher/draft/record.h"
#include "launcher/tree/fault.h"
#include "launcher/tree/frozen.h"
#include "launcher/tree/remove.h"

static const char trash_prefix[] = ".trash-";

struct draft *store_name(const char *name, struct error *error)
{
	if (user_check_name(name, "draft", ERROR_USAGE, error) < 0)
		return NULL;

	AUTO(string) char *state = user_state_directory();

	if (!state) {
		error_set(error, ERROR_IO, "there is no home directory to keep drafts in");
		error_hint(error, "set XDG_STATE_HOME to a directory of your own");
		return NULL;
	}

	struct draft *draft = xcalloc(1, sizeof(*draft));

	draft->name = xstrdup(name);
	draft->path = xasprintf("%s/drafts/%s", state, name);
	draft->upper_path = path_join(draft->path, "upper");
	draft->parent = draft->directory = draft->views = draft->workspace = draft->upper = -1;
	draft->deadline = NEVER;
	return draft;
}

void store_close(struct draft *draft)
{
	AUTO(error) struct error ignored = { 0 };

	if (draft->unused)
		store_remove(draft, &ignored);
	if (draft->host_changes)
		host_changes_free(draft->host_changes);
	fd_cleanup(&draft->upper);
	fd_cleanup(&draft->workspace);
	fd_cleanup(&draft->views);
	fd_cleanup(&draft->directory);
	fd_cleanup(&draft->parent);
	free(draft->name);
	free(draft->path);
	free(draft->workspace_path);
	free(draft->upper_path);
	free(draft);
}

int store_find(struct draft *draft, struct error *error)
{
	if (draft->parent < 0)
		draft->parent = user_state_find("drafts");
	if (draft->parent < 0)
		return 0;
	draft->directory = fd_open(draft->parent, draft->name, O_RDONLY | O_DIRECTORY);
	if (draft->directory >= 0 || errno == ENOENT)
		return draft->directory >= 0;
	error_errno(error, ERROR_IO, "can't open %s", draft->path);
	return error_path(error, draft->path);
}

int store_missing(const struct draft *draft, struct error *error)
{
	AUTO(strings) struct strings names = { 0 };
	struct suggestion suggestion = { .word = draft->name };

	if (draft->parent >= 0 && fd_list(draft->parent, &names) == 0)
		VEC_EACH (name, &names)
			if (strcmp(*name, draft->name) != 0)
				text_suggest(&suggestion, *name);
	error_set(error, ERROR_DRAFT_REFUSED, "there is no draft named %s", draft->name);
	if (suggestion.best)
		error_hint(error, "did you mean \"%s\"?", suggestion.best);
	return error_hint(error, "\"pinwrap list\" shows the drafts");
}

int store_damaged(const struct draft *draft, const char *file, struct error *error)
{
	error_set(error, ERROR_DRAFT_REFUSED, "the %s file of draft %s is damaged", file,
		  draft->name);
	error_path(error, draft->path);
	return error_hint(error, "its changed files are in %s; \"pinwrap discard %s\" drops them",
			  draft->upper_path, draft->name);
}

int store_write_failed(const struct draft *draft, struct error *error)
{
	bool is_full = errno == ENOSPC || errno == EDQUOT;

	fault_write(draft->path, error);
	if (is_full && !draft->unused)
		error_hint(
			error,
			"the draft is kept; free some space, if need be by removing files from %s",
			draft->upper_path);
	return -1;
}

int store_take_format(const struct draft *draft, const char *file, const char **text,
		      struct error *error)
{
	unsigned long long format;

	if (!record_take_number(text, 10, &format) || format == 0)
		return store_damaged(draft, file, error);
	if (format <= DRAFT_FORMAT)
		return (int)format;
	error_set(error, ERROR_DRAFT_REFUSED,
		  "the %s of draft %s has format %llu, and this pinwrap reads up to %d", file,
		  draft->name, format, DRAFT_FORMAT);
	return error_hint(error, "use the later pinwrap that made it");
}

bool store_is_out_of_time(const struct draft *draft)
{
	return draft->host_changes && (clock_now() > draft->deadline || signals_pending_fatal());
}

int store_read_record(struct draft *draft, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };
	int found = store_read(draft, "record", &content, error);

	if (found <= 0)
		return found;

	const char *text = record_next(&content, NULL);

	if (!text || !record_take_word(&text, "pinwrap-draft"))
		return store_damaged(draft, "record", error);
	draft->format = store_take_format(draft, "record", &text, error);
	if (draft->format < 0)
		return -1;
	if (text[0] != '/')
		return store_damaged(draft, "record", error);
	draft->workspace_path = xstrdup(text);
	return 1;
}

int store_write_record(const struct draft *draft, struct error *error)
{
	AUTO(buffer) struct buffer content = { 0 };

	record_add(&content, "pinwrap-draft %d %s", DRAFT_FORMAT, draft->workspace_path);
	/* Unmounting the overlay syncs this file system, so a launch need not wait for the disk. */
	return store_write(draft, draft->directory, "record", &content, false, error);
}

int store_open_layers(struct draft *draft, struct error *error)
{
	struct stat top;

	draft->upper = fd_open(draft->directory, "upper", O_PATH | O_DIRECTORY);
	if (draft->upper < 0)
		return error_errno(error, ERROR_IO, "can't open %s", draft->upper_path);
	if (draft->workspace < 0)
		draft->workspace = fd_open(AT_FDCWD, draft->workspace_path, O_PATH | O_DIRECTORY);
	if (draft->workspace >= 0 && fstat(draft->workspace, &top) == 0) {
		draft->is_on_frozen = frozen_has_mode(&top);
		return 0;
	}
	error_errno(error, errno == ELOOP ? ERROR_SOURCE_SYMLINK : ERROR_SOURCE_UNAVAILABLE,
		    "can't open %s, the workspace of draft %s", draft->workspace_path, draft->name);
	error_path(error, draft->workspace_path);
	return error_hint(error, "put it back, or drop the draft with \"pinwrap discard %s\"",
			  draft->name);
}

int store_read(const struct draft *draft, const char *file, struct buffer *content,
	       struct error *error)
{
	if (fd_read_file(draft->directory, file, SIZE_MAX, content) == 0)
		return 1;
	if (errno == ENOENT)
		return 0;
	return error_errno(error, ERROR_IO, "can't read %s/%s", draft->path, file);
}

int store_write(const struct draft *draft, int directory, const char *file,
		const struct buffer *content, bool durable, struct error *error)
{
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
	AUTO(fd) int fd = openat(draft->directory, "next", flags, 0600);

	if (fd < 0 || fd_write_all(fd, content->data, content->length) < 0 ||
	    (durable && fsync(fd) < 0) || renameat(draft->directory, "next", directory, file) < 0 ||
	    (durable && fsync(directory) < 0))
		return store_write_failed(draft, error);
	return 0;
}

/* Trash that is locked is still being removed by the process that made it. */
void store_sweep(void)
{
	AUTO(fd) int parent = user_state_find("drafts");
	AUTO(strings) struct strings names = { 0 };
	AUTO(error) struct error ignored = { 0 };

	if (parent >= 0)
		fd_list(parent, &names);
	VEC_EACH (name, &names) {
		if (!text_starts_with(*name, trash_prefix))
			continue;

		AUTO(fd) int trash = fd_open(parent, *name, O_RDONLY | O_DIRECTORY);

		if (trash >= 0 && flock(trash, LOCK_EX | LOCK_NB) == 0)
			tree_remove(parent, *name, &ignored);
	}
}

char *store_trash_name(uint64_t number)
{
	return xasprintf("%s%ju", trash_prefix, (uintmax_t)number);
}

/* Git spreads loose objects over up to 256 directories, each of which the snapshot has too. */
static bool has_many_objects(int directory)
{
	static const char *const places[] = { "snapshot/.git/objects",
					      STORE_REPOSITORY "/snapshot/objects" };
	const nlink_t many = 64;
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (fstatat(directory, places[i], &status, 0) == 0 && status.st_nlink > many)
			return true;
	return false;
}

/* Their links cost by the repository's size and free no space, so nobody waits for them. */
static int remove_objects_unawaited(const struct draft *draft, const char *trash,
				    struct error *error)
{
	if (tree_remove(draft->directory, "upper", error) < 0)
		return -1;

	pid_t pid = fork();

	if (pid != 0)
		return pid > 0 ? 0 : tree_remove(draft->parent, trash, error);
	setsid();
	fd_close_others(0, (int[]){ draft->parent, draft->directory }, 2);
	_exit(tree_remove(draft->parent, trash, error) < 0);
}

int store_remove(struct draft *draft, struct error *error)
{
	struct stat status;

	if (fstat(draft->directory, &status) < 0)
		return error_errno(error, ERROR_IO, "can't remove %s", draft->path);

	AUTO(string) char *trash = store_trash_name(status.st_ino);

	if (renameat(draft->parent, draft->name, draft->parent, trash) < 0)
		return error_errno(error, ERROR_IO, "can't remove %s", draft->path);
	return has_many_objects(draft->directory) ? remove_objects_unawaited(draft, trash, error)
						  : tree_remove(draft->parent, trash, error);
}

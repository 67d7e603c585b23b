#include "launcher/draft/step.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"

enum {
	MAX_SINGLE_SYNCS = 100
};

int step_open_parent(int root, const char *path)
{
	AUTO(string) char *parent = path_parent(path);

	return fd_open(root, parent, O_PATH | O_DIRECTORY);
}

int step_chmod(int directory, mode_t mode)
{
	struct stat status;

	if (fstat(directory, &status) < 0)
		return -1;
	return node_of(&status).mode == mode
		       ? 0
		       : fd_chmod(directory, mode | (status.st_mode & S_ISGID));
}

bool step_syncs_at_once(size_t count)
{
	return count > MAX_SINGLE_SYNCS;
}

int step_sync(int directory, bool whole_file_system)
{
	AUTO(fd) int readable = fd_reopen(directory, O_RDONLY | O_DIRECTORY);

	if (readable < 0)
		return -1;
	return whole_file_system ? syncfs(readable) : fsync(readable);
}

int step_sync_all(int workspace, const struct journal *journal, struct error *error)
{
	if (step_syncs_at_once(journal->swaps.count))
		return step_sync(workspace, true) < 0 ? step_fault("sync", ".", error) : 0;
	VEC_EACH (swap, &journal->swaps) {
		AUTO(fd) int parent = step_open_parent(workspace, swap->path);

		if (parent < 0 ? !step_errno_is_conflict() : step_sync(parent, false) < 0)
			return step_fault("sync", swap->path, error);
	}
	return 0;
}

int step_set_mode(int workspace, const struct mode_step *step, mode_t mode)
{
	AUTO(fd) int directory = fd_open(workspace, step->path, O_PATH | O_DIRECTORY);
	struct stat status;

	if (directory < 0 || fstat(directory, &status) < 0)
		return -1;

	mode_t now = node_of(&status).mode;

	if (now != step->before && now != (step->before | S_IRWXU) && now != step->after &&
	    now != (step->after | S_IRWXU))
		return node_stale();
	return step_chmod(directory, mode);
}

/* Moves `from` to `to`, and what is at `to`, if that is expected, the other way. */
static int move(int parent, const char *from, const char *to, bool is_taken)
{
	return renameat2(parent, from, parent, to, is_taken ? RENAME_EXCHANGE : RENAME_NOREPLACE);
}

int step_swap(int parent, const struct journal *journal, const struct swap *swap)
{
	AUTO(string) char *temporary = journal_temporary_name(journal, swap);
	const char *name = path_name(swap->path);

	return swap->has_new ? move(parent, temporary, name, swap->has_old)
			     : move(parent, name, temporary, false);
}

/* Returns 1, or 0 if there is no such name. */
static int look(int parent, const char *name, struct stat *status)
{
	if (fstatat(parent, name, status, AT_SYMLINK_NOFOLLOW) == 0)
		return 1;
	return errno == ENOENT ? 0 : -1;
}

static int check_untouched(int parent, const struct swap *swap)
{
	struct hash_hex stamp;

	if (!swap->has_new)
		return node_stale();
	if (node_stamp(parent, path_name(swap->path), &stamp) < 0)
		return -1;
	return strcmp(stamp.text, swap->stamp.text) == 0 ? 0 : node_stale();
}

/* For a path that was new, as step_unswap(). */
static int remove_new_path(int parent, const struct swap *swap, const char *temporary,
			   bool is_new_version)
{
	if (!is_new_version)
		return 1;
	if (check_untouched(parent, swap) < 0)
		return errno == ESTALE ? 1 : -1;
	return move(parent, path_name(swap->path), temporary, false);
}

int step_unswap(int parent, const struct journal *journal, const struct swap *swap)
{
	AUTO(string) char *temporary = journal_temporary_name(journal, swap);
	const char *name = path_name(swap->path);
	struct stat aside;
	struct stat placed;
	int has_temporary = look(parent, temporary, &aside);
	int has_name = has_temporary < 0 ? -1 : look(parent, name, &placed);

	if (has_name < 0)
		return -1;

	bool is_new_version = has_name && swap->has_new && placed.st_ino == swap->inode;

	if (!swap->has_old)
		return has_temporary || !has_name
			       ? 0
			       : remove_new_path(parent, swap, temporary, is_new_version);
	if (!has_temporary)
		return !has_name || is_new_version;
	if (swap->has_new && aside.st_ino == swap->inode)
		return 0;
	if (has_name && check_untouched(parent, swap) < 0)
		return -1;
	return move(parent, temporary, name, has_name);
}

bool step_errno_is_conflict(void)
{
	return errno == ESTALE || errno == ENOENT || errno == EEXIST || errno == ELOOP ||
	       errno == ENOTDIR;
}

int step_fault(const char *verb, const char *path, struct error *error)
{
	if (step_errno_is_conflict())
		error_set(error, ERROR_DRAFT_CONFLICT,
			  "%s changed while the draft was being applied", path);
	else
		error_errno(error, ERROR_IO, "can't %s %s", verb, path);
	return error_path(error, path);
}

#include "launcher/draft/lock.h"

#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "base/user.h"
#include "launcher/draft/running.h"

/* lock_is_busy() in another process holds the lock for an instant. */
static const uint64_t lock_patience = 50 * MILLISECOND;
/* A run that is starting, or a diff, is soon ready for views. */
static const uint64_t view_patience = 2 * SECOND;

int lock_refuse_busy(const struct draft *draft, struct error *error)
{
	error_set(error, ERROR_DRAFT_BUSY, "draft %s is in use", draft->name);
	return error_hint(error, "wait for the command that uses it, or end that command");
}

static bool is_still_linked(const struct draft *draft)
{
	struct stat held;
	struct stat named;

	return fstat(draft->directory, &held) == 0 &&
	       fstatat(draft->parent, draft->name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	       fd_same_file(&held, &named);
}

static int take(const struct draft *draft, int fd, int operation, struct error *error)
{
	uint64_t patience = operation == LOCK_SH ? view_patience : lock_patience;

	if (fd < 0 || signals_wait_lock(fd, operation, clock_now() + patience) == 0)
		return 0;
	return errno == ETIMEDOUT ? lock_refuse_busy(draft, error)
				  : error_errno(error, ERROR_IO, "can't lock %s", draft->path);
}

/* -1 for a draft so damaged that nothing can view it. */
static int open_views(const struct draft *draft)
{
	return fd_open(draft->directory, "work", O_RDONLY | O_DIRECTORY);
}

int lock_acquire(struct draft *draft, bool make, struct error *error)
{
	if (make) {
		fd_cleanup(&draft->parent);
		draft->parent = user_state_open("drafts", error);
		if (draft->parent < 0)
			return -1;
		if (mkdirat(draft->parent, draft->name, 0700) < 0 && errno != EEXIST)
			return error_errno(error, ERROR_IO, "can't make %s", draft->path);
	}

	int found = store_find(draft, error);

	if (found <= 0)
		return found == 0 && make ? lock_refuse_busy(draft, error) : found;
	if (take(draft, draft->directory, LOCK_EX, error) < 0)
		return -1;
	/* The last holder may have removed it, or have died and left its sandbox behind. */
	if (!is_still_linked(draft) || running_is_alive(draft, true))
		return lock_refuse_busy(draft, error);
	if (make && mkdirat(draft->directory, "work", 0700) < 0 && errno != EEXIST)
		return store_write_failed(draft, error);
	draft->views = open_views(draft);
	return take(draft, draft->views, LOCK_EX, error) < 0 ? -1 : 1;
}

int lock_share(struct draft *draft, struct error *error)
{
	int found = store_find(draft, error);

	if (found <= 0)
		return found;
	draft->is_shared = true;
	draft->views = open_views(draft);
	if (take(draft, draft->views, LOCK_SH, error) < 0)
		return -1;
	return is_still_linked(draft);
}

int lock_for_reading(struct draft *draft, struct error *error)
{
	AUTO(error) struct error refusal = { 0 };
	int found = lock_acquire(draft, false, &refusal);

	if (found >= 0)
		return found;
	if (refusal.faults.items[0].code != ERROR_DRAFT_BUSY)
		return error_move(error, &refusal);
	fd_cleanup(&draft->views);
	fd_cleanup(&draft->directory);
	return lock_share(draft, error);
}

void lock_admit_views(const struct draft *draft)
{
	flock(draft->views, LOCK_SH);
}

bool lock_borrow(const struct draft *draft)
{
	return !running_is_alive(draft, false) &&
	       signals_wait_lock(draft->directory, LOCK_EX, clock_now() + view_patience) == 0;
}

void lock_give_back(const struct draft *draft)
{
	flock(draft->directory, LOCK_UN);
}

void lock_release(const struct draft *draft)
{
	flock(draft->views, LOCK_UN);
	lock_give_back(draft);
}

bool lock_is_busy(const struct draft *draft)
{
	AUTO(fd) int views = open_views(draft);

	if (flock(draft->directory, LOCK_SH | LOCK_NB) < 0)
		return true;
	lock_give_back(draft);
	return (views >= 0 && flock(views, LOCK_EX | LOCK_NB) < 0) ||
	       running_is_alive(draft, false);
}

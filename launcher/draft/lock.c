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

int lock_acquire(struct draft *draft, bool make, struct error *error)
{
	if (make) {
		draft->parent = user_state_open("drafts", error);
		if (draft->parent < 0)
			return -1;
		if (mkdirat(draft->parent, draft->name, 0700) < 0 && errno != EEXIST)
			return error_errno(error, ERROR_IO, "can't make %s", draft->path);
	}

	int found = store_find(draft, error);

	if (found <= 0)
		return found == 0 && make ? lock_refuse_busy(draft, error) : found;
	if (signals_wait_lock(draft->directory, LOCK_EX, clock_now() + lock_patience) < 0)
		return errno == ETIMEDOUT
			       ? lock_refuse_busy(draft, error)
			       : error_errno(error, ERROR_IO, "can't lock %s", draft->path);
	/* The last holder may have removed it, or have died and left its sandbox behind. */
	if (!is_still_linked(draft) || running_is_alive(draft, true))
		return lock_refuse_busy(draft, error);
	return 1;
}

void lock_release(const struct draft *draft)
{
	flock(draft->directory, LOCK_UN);
}

bool lock_is_busy(const struct draft *draft)
{
	if (flock(draft->directory, LOCK_SH | LOCK_NB) < 0)
		return true;
	lock_release(draft);
	return running_is_alive(draft, false);
}

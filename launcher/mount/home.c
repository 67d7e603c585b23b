#include "launcher/mount/home.h"

#include <sys/file.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "base/user.h"
#include "launcher/mount/image.h"
#include "launcher/tree/remove.h"

/*
 * homes/NAME/home is what the sandbox sees. NAME itself is out of its reach, so that stays
 * owner-only and lockable whatever the command does to its home.
 */
static const char homes[] = "homes";
static const char content[] = "home";
/* Only "discard --home" holds the lock alone. */
static const uint64_t removal_patience = 30 * SECOND;

char *home_path(const char *name)
{
	AUTO(string) char *state = user_state_directory();

	return state ? xasprintf("%s/%s/%s/%s", state, homes, name, content) : NULL;
}

static int open_kept(struct sources *sources, struct source *source, const char *name,
		     struct error *error)
{
	AUTO(fd) int all = user_state_open(homes, error);

	if (all < 0)
		return -1;
	sources->home_lock = fd_make_directories(all, name, 0700);
	if (sources->home_lock >= 0 &&
	    signals_wait_lock(sources->home_lock, LOCK_SH, clock_now() + removal_patience) == 0 &&
	    (mkdirat(sources->home_lock, content, 0700) == 0 ||
	     (errno == EEXIST && fchmodat(sources->home_lock, content, 0700, 0) == 0)))
		source->fd = fd_open(sources->home_lock, content, O_PATH | O_DIRECTORY);
	if (source->fd < 0 || fstat(source->fd, &source->status) < 0) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't open the kept home %s",
			    source->path);
		return error_hint(error, "\"pinwrap discard --home %s\" removes it", name);
	}
	return 0;
}

static int pin_kept(struct sources *sources, const struct text_setting *kept, bool may_create,
		    struct error *error)
{
	AUTO(string) char *path = home_path(kept->value);

	if (!path) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE, "there is no place to keep a home in");
		return error_hint(error, "set HOME or XDG_STATE_HOME");
	}

	struct source *source = sources_add(sources, SOURCE_HOST, sources->home);

	source->mode = MOUNT_RW;
	source->path = STEAL(path);
	source->status.st_mode = S_IFDIR | 0700;
	source->reason = "the kept home";
	source->from = kept->from;
	source->in_state = true;
	if (may_create)
		return open_kept(sources, source, kept->value, error);
	source->fd = fd_open(AT_FDCWD, source->path, O_PATH | O_DIRECTORY);
	return 0;
}

int home_pin(struct sources *sources, const struct text_setting *kept, bool may_create,
	     struct error *error)
{
	bool taken = sources_find(sources, sources->home) != NULL;

	if (!kept->value) {
		/* An image sets up its user's shell and tools there. */
		if (!taken &&
		    !(sources->image.tree && image_type_at(sources, sources->home) == S_IFDIR))
			sources_add(sources, SOURCE_TMPFS, sources->home)->reason =
				"the private home";
		return 0;
	}
	if (taken) {
		error_set(error, ERROR_POLICY_CONFLICT,
			  "the kept home and another mount both have the target %s", sources->home);
		error_hint(error, "give the other mount a target of its own");
	} else if (pin_kept(sources, kept, may_create, error) == 0) {
		return 0;
	}
	return error_at(error, kept->from.origin);
}

void home_list(struct strings *names)
{
	AUTO(fd) int all = user_state_find(homes);

	if (all >= 0)
		fd_list(all, names);
}

int home_remove(const char *name, struct error *error)
{
	if (user_check_name(name, "home", ERROR_USAGE, error) < 0)
		return -1;

	AUTO(fd) int all = user_state_find(homes);
	AUTO(fd) int lock = all < 0 ? -1 : fd_open(all, name, O_RDONLY | O_DIRECTORY);

	if (lock < 0) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE, "there is no kept home \"%s\"", name);
		return error_hint(error, "\"pinwrap list\" shows those that there are");
	}
	if (flock(lock, LOCK_EX | LOCK_NB) < 0) {
		error_set(error, ERROR_DRAFT_BUSY, "a run is using the kept home \"%s\"", name);
		return error_hint(error, "try again when it has ended");
	}
	return tree_remove(all, name, error);
}

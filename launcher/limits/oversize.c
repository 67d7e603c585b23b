#include "launcher/limits/oversize.h"

#include "launcher/tree/walk.h"

enum {
	/* In each place. A miss only leaves the limit unnamed: the kernel has enforced it. */
	MAX_ENTRIES = 20000
};

static bool is_cut_off(const struct stat *status, uint64_t size, struct timespec since)
{
	const struct timespec *changed = &status->st_mtim;

	return S_ISREG(status->st_mode) && (uint64_t)status->st_size == size &&
	       (changed->tv_sec > since.tv_sec ||
		(changed->tv_sec == since.tv_sec && changed->tv_nsec >= since.tv_nsec));
}

static bool found_in(int root, const char *target, uint64_t size, struct timespec since)
{
	AUTO(error) struct error ignored = { 0 };
	AUTO(fd) int top = fd_open(root, target + 1, O_PATH);
	AUTO(walk) struct walk walk = walk_start(top, "", target, WALK_STAT | WALK_ONE_MOUNT);

	for (int count = 0; top >= 0 && count < MAX_ENTRIES; count++) {
		int more = walk_next(&walk, &ignored);

		if (more == 0)
			break;
		if (more < 0 || walk.leaving)
			continue;
		if (is_cut_off(&walk.status, size, since))
			return true;
		if (walk.type == S_IFDIR)
			walk_enter(&walk, &ignored);
	}
	return false;
}

bool oversize_found(const struct strings *places, int root, uint64_t size, struct timespec since)
{
	VEC_EACH (place, places)
		if (found_in(root, *place, size, since))
			return true;
	return false;
}

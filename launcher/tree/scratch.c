#include "launcher/tree/scratch.h"

#include <inttypes.h>
#include <sys/random.h>

#include "base/fd.h"
#include "base/user.h"
#include "launcher/tree/fault.h"

enum {
	MAX_TRIES = 100
};

static const char area[] = "scratch";

static int claim_any(struct claim *claim, int parent)
{
	for (int tries = 1;; tries++) {
		uint64_t number;

		if (getrandom(&number, sizeof(number), 0) < 0)
			return -1;

		AUTO(string) char *key = xasprintf("%" PRIu64, number);
		int result = claim_take(claim, parent, key);

		/* A sweep can take a new lock file before its maker does. */
		if (result == 0 || errno != EWOULDBLOCK || tries == MAX_TRIES)
			return result;
	}
}

int scratch_create(struct scratch *scratch, struct error *error)
{
	AUTO(fd) int parent = user_state_open(area, error);
	AUTO(string) char *state = user_state_directory();

	*scratch = (struct scratch){ .fd = -1 };
	if (parent < 0)
		return -1;
	if (claim_any(&scratch->claim, parent) < 0)
		return fault_write(state, error);

	const char *name = scratch->claim.content_name;

	scratch->path = xasprintf("%s/%s/%s", state, area, name);
	scratch->fd = fd_make_directories(parent, name, 0700);
	return scratch->fd < 0 ? fault_write(scratch->path, error) : 0;
}

void scratch_cleanup(struct scratch *scratch)
{
	if (scratch->path)
		fd_cleanup(&scratch->fd);
	free(STEAL(scratch->path));
	claim_cleanup(&scratch->claim);
}

void scratch_sweep(void)
{
	AUTO(fd) int parent = user_state_find(area);

	if (parent >= 0)
		claim_sweep(parent);
}

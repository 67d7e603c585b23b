#include "base/loop.h"

struct step {
	VEC(struct pollfd) waits;
	VEC(uint64_t) deadlines;
};

static void step_cleanup(struct step *step)
{
	free(step->waits.items);
	free(step->deadlines.items);
}

int loop_poll(struct pollfd *waits, size_t count, uint64_t deadline)
{
	int ready;

	do {
		uint64_t now = clock_now();
		struct timespec left = clock_timespec(deadline > now ? deadline - now : 0);

		ready = ppoll(waits, count, deadline == NEVER ? NULL : &left, NULL);
	} while (ready < 0 && errno == EINTR);
	return ready;
}

void loop_add(struct loop *loop, struct loop_source *source)
{
	VEC_PUSH(&loop->sources, source);
}

void loop_remove(struct loop *loop, const struct loop_source *source)
{
	size_t kept = 0;

	VEC_EACH (other, &loop->sources)
		if (*other != source)
			loop->sources.items[kept++] = *other;
	loop->sources.count = kept;
}

int loop_step(struct loop *loop, uint64_t deadline, struct error *error)
{
	AUTO(step) struct step step = { 0 };

	VEC_EACH (source, &loop->sources) {
		struct loop_wait wait = (*source)->prepare(*source);

		VEC_PUSH(&step.waits, (struct pollfd){ .fd = wait.fd, .events = wait.events });
		VEC_PUSH(&step.deadlines, wait.deadline);
		deadline = clock_earlier(deadline, wait.deadline);
	}
	if (loop_poll(step.waits.items, step.waits.count, deadline) < 0)
		return error_errno(error, ERROR_IO, "can't wait for events");

	uint64_t now = clock_now();

	for (size_t i = 0; i < step.waits.count; i++) {
		struct loop_source *source = loop->sources.items[i];
		short events = step.waits.items[i].revents;

		if ((events || now >= step.deadlines.items[i]) &&
		    source->dispatch(source, events, error) < 0)
			return -1;
	}
	return 0;
}

void loop_cleanup(struct loop *loop)
{
	free(loop->sources.items);
	*loop = (struct loop){ 0 };
}

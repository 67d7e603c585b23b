#include "launcher/tree/pool.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "base/clock.h"
#include "launcher/tree/transfer.h"

enum {
	MAX_THREADS = 64,
	BATCH_ENTRIES = 128,
	BATCH_BYTES = 1 << 20,
	REPORT_EVERY = 50 * MILLISECOND,
};

/* A run of entries, so that threads seldom meet at the lock or in one directory. */
struct batch {
	struct entry *first;
	size_t count;
	uint64_t bytes;
};

struct pool {
	const struct scan_spec *spec;
	struct transfer_shared shared;
	struct batch filling;
	VEC(pthread_t) threads;
	size_t max_threads;

	pthread_mutex_t lock; /* over all below */
	pthread_cond_t has_work;
	pthread_cond_t has_result;
	VEC(struct batch) batches;
	size_t taken;
	size_t finished;
	struct error failure; /* the first */
};

struct pool *pool_new(const struct scan_spec *spec)
{
	struct pool *pool = xcalloc(1, sizeof(*pool));
	cpu_set_t cores;
	int count = sched_getaffinity(0, sizeof(cores), &cores) < 0 ? INT_MAX : CPU_COUNT(&cores);

	pool->spec = spec;
	pool->max_threads = count < MAX_THREADS ? (size_t)count : MAX_THREADS;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->has_work, NULL);
	pthread_cond_init(&pool->has_result, NULL);
	return pool;
}

void pool_free(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->shared.stopped = true;
	pthread_cond_broadcast(&pool->has_work);
	pthread_mutex_unlock(&pool->lock);
	VEC_EACH (thread, &pool->threads)
		pthread_join(*thread, NULL);
	pthread_cond_destroy(&pool->has_work);
	pthread_cond_destroy(&pool->has_result);
	pthread_mutex_destroy(&pool->lock);
	error_cleanup(&pool->failure);
	free(pool->threads.items);
	free(pool->batches.items);
	free(pool);
}

static bool take_batch(struct pool *pool, struct batch *batch)
{
	pthread_mutex_lock(&pool->lock);
	while (!pool->shared.stopped && pool->taken == pool->batches.count)
		pthread_cond_wait(&pool->has_work, &pool->lock);

	bool has_one = !pool->shared.stopped;

	if (has_one)
		*batch = pool->batches.items[pool->taken++];
	pthread_mutex_unlock(&pool->lock);
	return has_one;
}

static void do_batch(struct pool *pool, struct transfer *transfer, struct batch batch)
{
	AUTO(error) struct error error = { 0 };

	/* The `next` of the last entry is not read: the walk may be writing it. */
	for (struct entry *entry = batch.first;; entry = entry->next)
		if ((S_ISREG(entry->mode) && transfer_file(transfer, entry, &error) < 0) ||
		    --batch.count == 0)
			break;
	pthread_mutex_lock(&pool->lock);
	if (error.faults.count > 0 && !pool->shared.stopped) {
		pool->failure = error;
		error = (struct error){ 0 };
		pool->shared.stopped = true;
	}
	if (++pool->finished == pool->batches.count || pool->shared.stopped)
		pthread_cond_signal(&pool->has_result);
	pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument)
{
	struct pool *pool = argument;
	AUTO(transfer) struct transfer transfer = transfer_start(pool->spec, &pool->shared);
	struct batch batch;

	while (take_batch(pool, &batch))
		do_batch(pool, &transfer, batch);
	return NULL;
}

static int add_thread(struct pool *pool, struct error *error)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, work, pool);
	if (errno == 0)
		VEC_PUSH(&pool->threads, thread);
	else if (pool->threads.count == 0)
		return error_errno(error, ERROR_IO, "can't start a thread");
	else
		pool->max_threads = pool->threads.count;
	return 0;
}

static int submit_batch(struct pool *pool, struct error *error)
{
	pthread_mutex_lock(&pool->lock);
	VEC_PUSH(&pool->batches, pool->filling);
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->has_work);
	pool->filling = (struct batch){ 0 };
	return pool->threads.count < pool->max_threads ? add_thread(pool, error) : 0;
}

static int report_progress(struct pool *pool, const struct listing *listing, struct error *error)
{
	struct progress progress = { pool->spec->copy ? "copying" : "reading", listing->count,
				     listing->bytes, pool->shared.bytes_done };

	if (!pool->shared.stopped)
		return observer_report(pool->spec->observer, progress, error);
	/* No thread writes the failure once `stopped` is set. */
	VEC_EACH (fault, &pool->failure.faults)
		VEC_PUSH(&error->faults, *fault);
	pool->failure.faults.count = 0;
	return -1;
}

int pool_add(struct pool *pool, const struct listing *listing, struct error *error)
{
	struct batch *batch = &pool->filling;

	if (batch->count++ == 0)
		batch->first = listing->last;
	batch->bytes += listing->last->size;
	if (batch->count < BATCH_ENTRIES && batch->bytes < BATCH_BYTES)
		return 0;
	return submit_batch(pool, error) < 0 ? -1 : report_progress(pool, listing, error);
}

static bool wait_for_batches(struct pool *pool)
{
	struct timespec until = clock_timespec(clock_now() + REPORT_EVERY);

	pthread_mutex_lock(&pool->lock);
	if (!pool->shared.stopped && pool->finished < pool->batches.count)
		pthread_cond_clockwait(&pool->has_result, &pool->lock, CLOCK_MONOTONIC, &until);

	bool is_done = pool->finished == pool->batches.count;

	pthread_mutex_unlock(&pool->lock);
	return is_done;
}

int pool_finish(struct pool *pool, const struct listing *listing, struct error *error)
{
	if (pool->filling.count > 0 && submit_batch(pool, error) < 0)
		return -1;
	for (bool is_done = false; !is_done;) {
		is_done = wait_for_batches(pool);
		if (report_progress(pool, listing, error) < 0)
			return -1;
	}
	return 0;
}

/*
 * hog WAY AMOUNT [SECONDS]: uses a bounded amount of something, says "done", and keeps it for a
 * while. Memory is in MiB, time in milliseconds.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

enum {
	PAGE = 4096,
	MIB = 1 << 20,
};

struct order {
	size_t amount;
	unsigned seconds;
};

static _Noreturn void linger(const struct order *order)
{
	puts("done");
	fflush(stdout);
	sleep(order->seconds);
	_exit(0);
}

static void *map(const struct order *order, int flags)
{
	void *memory = mmap(NULL, order->amount * MIB, PROT_READ | PROT_WRITE,
			    flags | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void reserved(struct order *order)
{
	map(order, MAP_PRIVATE | MAP_NORESERVE);
}

static void private(struct order *order)
{
	memset(map(order, MAP_PRIVATE), 1, order->amount * MIB);
}

static void shared(struct order *order)
{
	memset(map(order, MAP_SHARED), 1, order->amount * MIB);
}

static void spike(struct order *order)
{
	munmap(memset(map(order, MAP_PRIVATE), 1, order->amount * MIB), order->amount * MIB);
}

/* Touches each page of the start of the file "mapped", and lets go of them again. */
static void touch_file(const struct order *order, int protection)
{
	size_t size = order->amount * MIB;
	int fd = open("mapped", O_RDWR | O_CLOEXEC);
	void *start = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
	volatile char *pages = start;

	if (start == MAP_FAILED)
		err(1, "mapped");
	for (size_t at = 0; at < size; at += PAGE)
		if (protection & PROT_WRITE)
			pages[at] = 1;
		else
			(void)pages[at];
	munmap(start, size);
}

static void reads(struct order *order)
{
	touch_file(order, PROT_READ);
}

static void writes(struct order *order)
{
	touch_file(order, PROT_READ | PROT_WRITE);
}

/* Five processes that hold the same pages. */
static void forked(struct order *order)
{
	private(order);
	for (int i = 0; i < 4; i++)
		if (fork() == 0)
			_exit((int)sleep(order->seconds));
}

static void memfd(struct order *order)
{
	if (fallocate(memfd_create("hog", 0), 0, 0, (off_t)order->amount * MIB) < 0)
		err(1, "memfd");
}

static void segments(struct order *order)
{
	for (size_t i = 0; i < order->amount; i++) {
		int id = shmget(IPC_PRIVATE, MIB, 0600);

		if (id < 0)
			err(1, "shmget");
		shmdt(memset(shmat(id, NULL, 0), 1, MIB));
	}
}

static void *outlive_main(void *order)
{
	private(order);
	linger(order);
}

static void headless(struct order *order)
{
	pthread_t thread;

	pthread_create(&thread, NULL, outlive_main, order);
	pthread_exit(NULL);
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

/* With the first, AMOUNT in all. */
static void threads(struct order *order)
{
	pthread_t thread;

	for (size_t i = 1; i < order->amount; i++)
		pthread_create(&thread, NULL, idle, NULL);
}

/* Doubles AMOUNT times. */
static void bomb(struct order *order)
{
	for (size_t i = 0; i < order->amount; i++)
		fork();
}

static void cpu(struct order *order)
{
	while ((size_t)clock() < order->amount * (CLOCKS_PER_SEC / 1000))
		continue;
}

/* The kernel adds the time of such a child to nobody's. */
static void unreaped(struct order *order)
{
	signal(SIGCHLD, SIG_IGN);
	if (fork() == 0) {
		cpu(order);
		_exit(0);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*use)(struct order *order);
	} ways[] = {
		{ "reserved", reserved }, { "private", private },   { "shared", shared },
		{ "forked", forked },     { "memfd", memfd },       { "segments", segments },
		{ "headless", headless }, { "threads", threads },   { "bomb", bomb },
		{ "cpu", cpu },           { "unreaped", unreaped }, { "spike", spike },
		{ "reads", reads },       { "writes", writes },
	};
	static struct order order;

	for (size_t i = 0; argc > 2 && i < ARRAY_SIZE(ways); i++) {
		if (strcmp(argv[1], ways[i].name) != 0)
			continue;
		order.amount = strtoul(argv[2], NULL, 10);
		order.seconds = argc > 3 ? (unsigned)strtoul(argv[3], NULL, 10) : 0;
		ways[i].use(&order);
		linger(&order);
	}
	errx(2, "usage: hog WAY AMOUNT [SECONDS]");
}

#include "launcher/limits/disk.h"

#include <linux/nsfs.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "base/message.h"
#include "base/process.h"
#include "base/signals.h"
#include "launcher/limits/amount.h"

static const uint64_t scan_patience = 600 * SECOND;
static const uint64_t longest_rest = SECOND;

struct answer {
	uint64_t growth;
	uint64_t cost; /* in CPU time */
	int64_t failure;
};

struct scanner {
	const struct disk_layers *layers;
	int socket;
	int proc;
	uint64_t limit;
	uint64_t initial;
};

/* It must not keep the owner's pipes, locks and name alive. */
static int close_others(const struct scanner *scanner)
{
	struct disk_layers kept = { 0 };

	VEC_EACH (layer, scanner->layers)
		VEC_PUSH(&kept, *layer);
	VEC_PUSH(&kept, scanner->socket);
	VEC_PUSH(&kept, scanner->proc);

	int result = fd_close_others(0, kept.items, kept.count);

	free(kept.items);
	return result;
}

static int set_up(struct scanner *scanner, const struct init_client *init)
{
	int owner = ioctl(init->mount_namespace, NS_GET_USERNS);

	scanner->proc = fd_open(init->root, "proc", O_PATH | O_DIRECTORY);
	if (owner < 0 || scanner->proc < 0 || setns(owner, CLONE_NEWUSER) < 0 ||
	    close_others(scanner) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0 ||
	    prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return -1;
	return disk_scan(scanner->layers, scanner->proc, &scanner->initial);
}

/* A scan can see a file and the one that later takes its place, so an excess must show twice. */
static struct answer measure(const struct scanner *scanner)
{
	clock_t before = clock();
	uint64_t growth = UINT64_MAX, bytes;

	for (int count = 0; count == 0 || (count == 1 && growth > scanner->limit); count++) {
		if (disk_scan(scanner->layers, scanner->proc, &bytes) < 0)
			return (struct answer){ .failure = errno };
		growth = amount_least(growth, amount_excess(bytes, scanner->initial));
	}
	return (struct answer){ growth, (uint64_t)(clock() - before) * (SECOND / CLOCKS_PER_SEC),
				0 };
}

/* The first answer is unasked, and says that it is ready. */
static _Noreturn void serve(struct scanner *scanner, const struct init_client *init)
{
	struct answer answer = { .failure = set_up(scanner, init) < 0 ? errno : 0 };

	while (message_send(scanner->socket, &answer, sizeof(answer), NULL, 0) == 0 &&
	       !answer.failure && TEMP_FAILURE_RETRY(read(scanner->socket, &(char){ 0 }, 1)) > 0)
		answer = measure(scanner);
	_exit(EXIT_SUCCESS);
}

static int fail(struct error *error)
{
	error_errno(error, ERROR_IO, "can't measure what the sandbox keeps on disk");
	return error_hint(error, "--set limits.disk=none does without");
}

static int take_answer(struct disk *disk, struct error *error)
{
	struct answer answer = { .failure = EPIPE };

	if (message_receive(disk->socket, &answer, sizeof(answer), NULL, 0, NULL) < 0)
		return fail(error);
	errno = (int)answer.failure;
	if (errno)
		return fail(error);
	disk->growth = answer.growth;
	disk->measured_at = disk->asked_at;
	disk->asked_at = NEVER;
	disk->rests_until = clock_now() + amount_least(4 * answer.cost, longest_rest);
	disk->is_fresh = true;
	return 0;
}

static int await_answer(struct disk *disk, struct error *error)
{
	return signals_wait_readable(disk->socket, disk->asked_at + scan_patience) < 0
		       ? fail(error)
		       : take_answer(disk, error);
}

/* A scanner that is gone shows as the end of the socket. */
static void ask(struct disk *disk)
{
	disk->asked_at = clock_now();
	message_send(disk->socket, "", 1, NULL, 0);
}

int disk_open(struct disk *disk, const struct disk_layers *layers, const struct init_client *init,
	      uint64_t limit, struct error *error)
{
	int ends[2];

	if (layers->count == 0)
		return 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(error);

	pid_t pid = fork();

	if (pid == 0)
		serve(&(struct scanner){ .layers = layers, .socket = ends[1], .limit = limit },
		      init);
	fd_cleanup(&ends[1]);
	disk->socket = ends[0];
	if (pid < 0)
		return fail(error);
	disk->scanner = pid;
	disk->asked_at = clock_now();
	return await_answer(disk, error);
}

int disk_read(struct disk *disk, uint64_t deadline, struct error *error)
{
	if (!disk->scanner)
		return 0;
	disk->is_fresh = false;
	if (disk->asked_at == NEVER &&
	    (clock_now() >= disk->rests_until || disk->measured_at < disk->wanted_at))
		ask(disk);
	if (disk->asked_at == NEVER)
		return 0;
	if (loop_poll(&(struct pollfd){ .fd = disk->socket, .events = POLLIN }, 1, deadline) > 0)
		return take_answer(disk, error);
	errno = ETIMEDOUT;
	return clock_now() > disk->asked_at + scan_patience ? fail(error) : 0;
}

bool disk_want(struct disk *disk, uint64_t moment)
{
	disk->wanted_at = amount_most(disk->wanted_at, moment);
	return disk->measured_at >= moment;
}

int disk_finish(struct disk *disk, struct error *error)
{
	if (!disk->scanner)
		return 0;
	if (disk->asked_at != NEVER && await_answer(disk, error) < 0)
		return -1;

	uint64_t earlier = disk->growth;

	ask(disk);
	if (await_answer(disk, error) < 0)
		return -1;
	disk->growth = amount_most(disk->growth, earlier);
	return 0;
}

void disk_cleanup(struct disk *disk)
{
	fd_cleanup(&disk->socket);
	if (disk->scanner) {
		kill(disk->scanner, SIGKILL);
		process_wait(disk->scanner);
	}
	disk->scanner = 0;
}

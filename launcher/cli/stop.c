#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/loop.h"
#include "launcher/cli/print.h"
#include "launcher/cli/transcript.h"
#include "launcher/control/client.h"

/* For an owner that has done its work, and has only to exit. */
static const uint64_t exit_patience = 10 * SECOND;

struct stopping {
	struct control_client client;
	int process; /* a pidfd; -1 if the sandbox was not reached */
};

static int ask(struct stopping *stopping, const char *name, struct error *error)
{
	struct control_client *client = &stopping->client;
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_STOP);

	if (control_client_connect(client, name, error) < 0)
		return -1;

	AUTO(fd) int process = (int)syscall(SYS_pidfd_open, client->owner.pid, 0);

	if (peer_is_suspended(&client->owner))
		syscall(SYS_pidfd_send_signal, process, SIGCONT, NULL, 0);
	request.message.on_terminal = isatty(STDERR_FILENO) == 1;
	if (control_client_greet(client, clock_now() + CONTROL_PATIENCE, error) < 0 ||
	    control_client_send(client, &request, error) < 0)
		return -1;
	stopping->process = fd_steal(&process);
	return 0;
}

/* The owner's own waits have deadlines, but its work, such as collecting, takes what it takes. */
static int await_end(struct stopping *stopping, struct error *error)
{
	AUTO(control_packet) struct control_packet answer = control_packet_of(CONTROL_DONE);
	AUTO(strings) struct strings lines = { 0 };
	struct pollfd gone = { .fd = stopping->process, .events = POLLIN };
	int result = control_client_receive(&stopping->client, NEVER, &answer, error);

	control_packet_words(&answer, WORD_NOTICE, &lines);
	VEC_EACH (line, &lines)
		print_aside("%s", *line);
	/* Its name and its draft are free only then. */
	loop_poll(&gone, 1, clock_now() + exit_patience);
	return result < 0 ? -1 : answer.message.failed ? EXIT_NO : 0;
}

/* All are asked first, so that their graces run side by side. */
static int stop(const struct arguments *arguments, struct error *error)
{
	const struct strings *names = &arguments->operands;
	struct stopping *all = xcalloc(names->count, sizeof(*all));
	int result = 0;

	for (size_t i = 0; i < names->count; i++) {
		all[i] = (struct stopping){ CONTROL_CLIENT_NONE, -1 };
		result |= ask(&all[i], names->items[i], error);
	}
	for (size_t i = 0; i < names->count; i++) {
		if (all[i].process >= 0)
			result |= await_end(&all[i], error);
		transcript_print_saved(names->items[i], true);
		control_client_cleanup(&all[i].client);
		fd_cleanup(&all[i].process);
	}
	free(all);
	return result;
}

const struct command command_stop = {
	.name = "stop",
	.operands = "NAME...",
	.summary = "End sandboxes, and do all that the end of a run does",
	.details = "Their processes get TERM, and KILL after the policy's grace.\n",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.defers_libraries = true,
	.run = stop,
};

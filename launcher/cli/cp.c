#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "launcher/cli/print.h"
#include "launcher/cli/progress-line.h"
#include "launcher/control/client.h"
#include "launcher/copy/copy-in.h"
#include "launcher/copy/copy-out.h"
#include "launcher/launch/capabilities.h"
#include "launcher/tree/criteria.h"
#include "launcher/tree/fault.h"

/* Stops the copy when the sandbox ends, since its protections end with it. */
struct owner_watch {
	struct observer observer;
	struct observer *display;
	int socket;
	bool has_ended;
};

static bool carry_on(struct observer *observer, const struct progress *progress)
{
	struct owner_watch *watch = (struct owner_watch *)observer;

	watch->has_ended =
		poll(&(struct pollfd){ .fd = watch->socket, .events = POLLIN }, 1, 0) != 0;
	return !watch->has_ended && watch->display->carry_on(watch->display, progress);
}

/* The colon of NAME:PATH, or NULL for a path of the host. */
static const char *find_colon(const char *operand)
{
	const char *mark = strpbrk(operand, ":/");

	return mark && mark > operand && *mark == ':' ? mark : NULL;
}

static int check_operands(const char *source, const char *destination, struct error *error)
{
	const char *host = find_colon(source) ? destination : source;

	if (!find_colon(source) == !find_colon(destination)) {
		error_set(error, ERROR_USAGE, "exactly one of SOURCE and DEST must be NAME:PATH");
		return error_hint(error, "write a path of the host that has a colon as ./a:b");
	}
	if (!host[0] || strcmp(host, "-") == 0) {
		error_set(error, ERROR_USAGE, "cp takes a path of the host, not \"%s\"", host);
		return error_hint(error, "for a stream, use \"pinwrap exec\" with cat or tar");
	}
	return 0;
}

static int copy(struct copy_request request, bool is_outward, int socket,
		struct copy_result *result, struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();
	struct owner_watch watch = { { .carry_on = carry_on }, &display.observer, socket, false };

	request.observer = &watch.observer;
	if ((is_outward ? copy_out : copy_in)(&request, result, error) == 0)
		return 0;
	if (!watch.has_ended)
		return -1;
	error_cleanup(error);
	return error_set(error, ERROR_SANDBOX_UNKNOWN, "the sandbox %s ended during the copy",
			 request.inside.name);
}

static void print_result(const struct copy_result *result, const char *source, bool as_json)
{
	json_t *left_out = as_json ? json_array() : NULL;

	VEC_EACH (omission, &result->omissions.list) {
		AUTO(string) char *shown = fault_path(source, omission->path);

		if (as_json)
			json_array_append_new(left_out, json_pack("{so ss}", "path",
								  json_text(omission->path),
								  "reason", omission->reason));
		else
			print_notice("left out: %s (%s)", shown, omission->reason);
	}
	if (as_json)
		print_json(json_pack("{so sI sI so}", "path", json_text(result->path), "files",
				     (json_int_t)result->files, "bytes", (json_int_t)result->bytes,
				     "left_out", left_out));
}

static int cp(const struct arguments *arguments, struct error *error)
{
	const char *source = arguments->operands.items[0];
	const char *destination = arguments->operands.items[1];

	if (check_operands(source, destination, error) < 0)
		return -1;

	bool is_outward = find_colon(source) != NULL;
	const char *remote = is_outward ? source : destination;
	size_t colon = strcspn(remote, ":");
	const char *path = remote[colon + 1] ? remote + colon + 1 : ".";
	AUTO(string) char *name = xstrndup(remote, colon);
	AUTO(control_client) struct control_client client = CONTROL_CLIENT_NONE;
	AUTO(control_packet) struct control_packet question = control_packet_of(CONTROL_OPEN);
	AUTO(control_packet) struct control_packet answer = control_packet_of(CONTROL_DONE);
	AUTO(copy_result) struct copy_result result = { 0 };

	if (control_client_call(&client, name, &question, &answer, error) < 0)
		return -1;

	uint64_t bound = answer.message.copy.collect_size, most = criteria_default().max_size;
	/* In the sandbox's namespace the real root would lose its rights on the host. */
	bool borrows = answer.message.copy.fakes_root && geteuid() != 0;
	struct copy_request request = {
		.inside = { name, answer.fds[SLOT_ROOT],
			    control_packet_word(&answer, WORD_DIRECTORY) },
		.source = is_outward ? path : source,
		.destination = is_outward ? destination : path,
		.max_size = bound < most ? bound : most,
		.confine = borrows ? capabilities_override : capabilities_suspend,
	};

	if (!request.inside.directory || request.inside.root < 0 || answer.fds[SLOT_MOUNTS] < 0)
		return error_set(error, ERROR_SANDBOX_UNAVAILABLE,
				 "can't understand the sandbox %s", name);
	if ((borrows && capabilities_borrow(answer.fds[SLOT_MOUNTS], error) < 0) ||
	    copy(request, is_outward, client.socket, &result, error) < 0)
		return -1;
	print_result(&result, source, arguments_have(arguments, "json"));
	return 0;
}

static const struct flag flags[] = {
	{ "json", 0, NULL, "print what was copied and what was left out as JSON" },
	{ 0 },
};

const struct command command_cp = {
	.name = "cp",
	.operands = "SOURCE DEST",
	.summary = "Copy a file or a tree into a running sandbox, or out of it",
	.details =
		"One side is NAME:PATH. Inside, cp can do just what the sandbox's commands can. On\n"
		"the host it replaces nothing, and links and special files don't come out.\n",
	.flags = { flags },
	.min_operands = 2,
	.max_operands = 2,
	.run = cp,
};

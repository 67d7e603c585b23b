#include "launcher/net/wire.h"

#include <stdio.h>

#include "base/message.h"

int wire_send(int channel, const struct wire_message *message, int fd)
{
	return message_send_awaited(channel, message, sizeof(*message), &fd, 1);
}

int wire_receive(int channel, struct wire_message *message, int *fd)
{
	int received = message_receive(channel, message, sizeof(*message), fd, fd ? 1 : 0, NULL);

	if (received == 0)
		errno = EPIPE;
	if (received <= 0)
		return -1;
	message->text[sizeof(message->text) - 1] = '\0';
	message->hint[sizeof(message->hint) - 1] = '\0';
	message->grant.host[sizeof(message->grant.host) - 1] = '\0';
	return 0;
}

void wire_send_fault(int channel, const struct error *error)
{
	const struct fault *fault = &error->faults.items[0];
	struct wire_message message = { .kind = WIRE_FAULT, .code = fault->code };

	snprintf(message.text, sizeof(message.text), "%s", fault->message);
	snprintf(message.hint, sizeof(message.hint), "%s", fault->hint ? fault->hint : "");
	wire_send(channel, &message, -1);
}

int wire_check_answer(const struct wire_message *answer, struct error *error)
{
	if (answer->kind == WIRE_DONE)
		return 0;
	error_set(error, answer->code < ERROR_CODE_COUNT ? answer->code : ERROR_IO, "%s",
		  answer->text);
	return answer->hint[0] ? error_hint(error, "%s", answer->hint) : -1;
}

int wire_take_answer(int channel, int *reply_fd, struct error *error)
{
	struct wire_message message;

	if (wire_receive(channel, &message, reply_fd) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "the network helper did not answer");
	return wire_check_answer(&message, error);
}

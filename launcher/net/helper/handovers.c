#include "launcher/net/helper/handovers.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "launcher/net/helper/loop.h"
#include "launcher/net/helper/relay.h"

struct open_handover {
	uint64_t id;
	struct unsent unsent;
};

static const char lost[] = "the gateway for its credential has ended";

static void end(struct handovers *handovers, struct open_handover **slot)
{
	connections_remove_unsent(&(*slot)->unsent);
	connections_release(handovers->connections);
	free(*slot);
	*slot = handovers->open.items[--handovers->open.count];
}

static void note_loss(struct handovers *handovers)
{
	event_del(handovers->readable);
	fd_cleanup(&handovers->channel);
	while (handovers->open.count > 0) {
		const struct unsent *dialled = &handovers->open.items[0]->unsent;

		deny_log_add(handovers->deny_log, DENY_FAILED, dialled->host, dialled->port, lost);
		end(handovers, handovers->open.items);
	}
}

static void on_message(evutil_socket_t fd, short what, void *context)
{
	struct handovers *handovers = context;
	struct handover message;

	(void)what;
	if (message_receive(fd, &message, sizeof(message), NULL, 0, NULL) != 1) {
		note_loss(handovers);
		return;
	}
	message.detail[sizeof(message.detail) - 1] = '\0';
	VEC_EACH (slot, &handovers->open) {
		if ((*slot)->id != message.id)
			continue;
		if (message.kind == HANDOVER_END)
			end(handovers, slot);
		else if (message.reason < DENY_KIND_COUNT)
			deny_log_add(handovers->deny_log, message.reason, (*slot)->unsent.host,
				     (*slot)->unsent.port, message.detail);
		return;
	}
}

void handovers_serve(struct handovers *handovers, struct event_base *loop)
{
	/* A gateway that is stopped must not hold up the other hosts for long. */
	const struct timeval patience = { .tv_sec = 2 };

	if (handovers->hosts.count == 0)
		return;
	setsockopt(handovers->channel, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	handovers->readable =
		loop_event(loop, handovers->channel, EV_READ | EV_PERSIST, on_message, handovers);
	event_add(handovers->readable, NULL);
}

bool handovers_want(const struct handovers *handovers, const struct unsent *dialled)
{
	return rules_permit(&handovers->hosts, dialled->host, dialled->port) != PERMIT_NONE;
}

void handovers_start(struct handovers *handovers, int client, int server,
		     const struct unsent *dialled)
{
	struct handover message = { .kind = HANDOVER_START,
				    .id = ++handovers->started,
				    .port = dialled->port };

	memcpy(message.host, dialled->host, sizeof(message.host));

	int sent = message_send(handovers->channel, &message, sizeof(message),
				(int[]){ client, server }, 2);

	if (sent < 0)
		deny_log_add(handovers->deny_log, DENY_FAILED, dialled->host, dialled->port,
			     errno == EAGAIN ? "the gateway for its credential does not answer"
					     : lost);
	close(server);
	if (sent < 0) {
		relay_reset(client);
		connections_release(handovers->connections);
		return;
	}
	close(client);

	struct open_handover *open = xcalloc(1, sizeof(*open));

	*open = (struct open_handover){ message.id, *dialled };
	open->unsent.connected = true;
	connections_add_unsent(handovers->connections, &open->unsent);
	VEC_PUSH(&handovers->open, open);
}

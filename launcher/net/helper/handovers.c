#include "launcher/net/helper/handovers.h"

#include <string.h>

#include "base/fd.h"
#include "base/message.h"
#include "launcher/net/helper/loop.h"
#include "launcher/net/helper/relay.h"

struct open_handover {
	uint64_t id;
	struct unsent unsent;
	int client; /* both are -1 once the gateway has them */
	int server;
};

static const char lost[] = "the gateway for its credential has ended";
static const char stuck[] = "the gateway for its credential does not answer";

static void end(struct handovers *handovers, struct open_handover **slot)
{
	if ((*slot)->client >= 0)
		relay_reset((*slot)->client);
	fd_cleanup(&(*slot)->server);
	connections_remove_unsent(&(*slot)->unsent);
	connections_release(handovers->connections);
	free(*slot);

	struct open_handover **last = &handovers->open.items[--handovers->open.count];

	memmove(slot, slot + 1, (size_t)(last - slot) * sizeof(*slot));
}

static void fail(struct handovers *handovers, struct open_handover **slot, const char *why)
{
	const struct unsent *dialled = &(*slot)->unsent;

	deny_log_add(handovers->deny_log, DENY_FAILED, dialled->host, dialled->port, why);
	end(handovers, slot);
}

static void note_loss(struct handovers *handovers)
{
	event_del(handovers->readable);
	event_del(handovers->writable);
	fd_cleanup(&handovers->channel);
	while (handovers->open.count > 0)
		fail(handovers, handovers->open.items, lost);
}

static int pass_on(int channel, struct open_handover *open)
{
	struct handover message = { .kind = HANDOVER_START,
				    .id = open->id,
				    .port = open->unsent.port };

	memcpy(message.host, open->unsent.host, sizeof(message.host));
	if (message_send(channel, &message, sizeof(message), (int[]){ open->client, open->server },
			 2) < 0)
		return -1;
	fd_cleanup(&open->client);
	fd_cleanup(&open->server);
	return 0;
}

/* While the gateway is behind, its connections wait here, and those to other hosts go on. */
static void on_writable(evutil_socket_t fd, short what, void *context)
{
	struct handovers *handovers = context;

	(void)what;
	for (size_t i = 0; i < handovers->open.count;) {
		struct open_handover **slot = &handovers->open.items[i];

		if ((*slot)->client < 0 || pass_on(fd, *slot) == 0) {
			i++;
		} else if (errno == EAGAIN) {
			event_add(handovers->writable, NULL);
			return;
		} else {
			fail(handovers, slot, errno == ETOOMANYREFS ? error_reason(errno) : lost);
		}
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
	if (handovers->hosts.count == 0)
		return;
	handovers->writable =
		loop_event(loop, handovers->channel, EV_WRITE, on_writable, handovers);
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
	struct open_handover *open = xcalloc(1, sizeof(*open));

	*open = (struct open_handover){ ++handovers->started, *dialled, client, server };
	open->unsent.connected = true;
	connections_add_unsent(handovers->connections, &open->unsent);
	VEC_PUSH(&handovers->open, open);
	on_writable(handovers->channel, EV_WRITE, handovers);

	size_t waiting = 0;

	VEC_EACH (slot, &handovers->open)
		waiting += (*slot)->client >= 0;
	/* Half of the free connections are left for the other hosts. */
	if (waiting > handovers->connections->available)
		fail(handovers, &handovers->open.items[handovers->open.count - 1], stuck);
}

#include "launcher/net/helper/dns.h"

#include <event2/dns_struct.h>

#include "base/fd.h"
#include "launcher/net/helper/doors.h"
#include "launcher/net/helper/inside.h"

enum {
	DNS_PORT = 53,
	TIME_TO_LIVE = 3600,
};

static int answer_address(struct helper *helper, struct evdns_server_request *request,
			  const char *name)
{
	AUTO(error) struct error error = { 0 };
	uint32_t host_order = 0;
	union address address;

	if (!rules_fixed_address(name, 0, &address)) {
		if (doors_address(helper, name, &host_order, &error) < 0) {
			notes_add(&helper->notes, NOTE_FAILED, name, 0,
				  error.faults.items[0].message);
			return DNS_ERR_NOTEXIST;
		}
		address = address_ipv4(host_order, 0);
	}
	if (evdns_server_request_add_a_reply(request, request->questions[0]->name, 1,
					     &address.v4.sin_addr, TIME_TO_LIVE) < 0)
		return DNS_ERR_SERVERFAILED;
	return DNS_ERR_NONE;
}

static int answer(struct helper *helper, struct evdns_server_request *request)
{
	char name[NAME_SIZE];

	if (request->nquestions != 1)
		return DNS_ERR_FORMAT;

	const struct evdns_server_question *question = request->questions[0];

	if (!rules_clean_name(question->name, name))
		return DNS_ERR_NOTEXIST;
	if (rules_permit(&helper->grants, name, 0) == PERMIT_NONE) {
		if (question->type == EVDNS_TYPE_A || question->type == EVDNS_TYPE_AAAA)
			notes_add(&helper->notes, NOTE_NAME, name, 0, "");
		return DNS_ERR_NOTEXIST;
	}
	/* An allowed name has an IPv4 address and no other record. */
	return question->type == EVDNS_TYPE_A ? answer_address(helper, request, name)
					      : DNS_ERR_NONE;
}

static void on_request(struct evdns_server_request *request, void *context)
{
	/* Without this flag, glibc and Go take an empty answer for a referral. */
	evdns_server_request_set_flags(request, EVDNS_FLAGS_AA);
	if (evdns_server_request_respond(request, answer(context, request)) < 0)
		evdns_server_request_drop(request);
}

int dns_serve(struct helper *helper, struct error *error)
{
	const union address address = address_loopback(AF_INET, DNS_PORT);
	const int room = 4 << 20;
	AUTO(fd) int fd = inside_socket(helper->inside, AF_INET, SOCK_DGRAM);

	if (fd < 0 || address_listen(&address, fd, SOCK_DGRAM) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't start the sandbox's name server");
	/* A query that is dropped in a burst costs its client seconds. The kernel caps this. */
	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &room, sizeof(room));
	if (!evdns_add_server_port_with_base(helper->loop, fd_steal(&fd), 0, on_request, helper))
		memory_exhausted();
	return 0;
}

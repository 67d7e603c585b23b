#include "launcher/net/helper/dns.h"

#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <linux/filter.h>
#include <netinet/udp.h>

#include "base/fd.h"
#include "launcher/net/helper/inside.h"

enum {
	DNS_PORT = 53,
	DNS_HEADER_SIZE = 12,
	DNS_QUESTION_COUNT_AT = 4,
	/* Short, as a name that a wildcard matched may lose its address. */
	TIME_TO_LIVE = 30,
	REQUESTS_PER_TURN = 256,
};

static int answer_address(const struct dns *dns, struct evdns_server_request *request,
			  const char *name)
{
	AUTO(error) struct error error = { 0 };
	uint32_t host_order = 0;
	union address address;

	if (!rules_fixed_address(name, 0, &address)) {
		if (listeners_address(dns->listeners, name, &host_order, &error) < 0) {
			deny_log_add(dns->deny_log, DENY_FAILED, name, 0,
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

static int answer(const struct dns *dns, struct evdns_server_request *request)
{
	char name[NAME_SIZE];

	if (request->nquestions != 1)
		return DNS_ERR_FORMAT;

	const struct evdns_server_question *question = request->questions[0];

	if (!rules_clean_name(question->name, name))
		return DNS_ERR_NOTEXIST;
	/* With no SOA record in the answer, a client may not cache it (RFC 2308). */
	if (rules_permit(dns->grants, name, 0) == PERMIT_NONE) {
		if (question->type == EVDNS_TYPE_A || question->type == EVDNS_TYPE_AAAA)
			deny_log_add(dns->deny_log, DENY_NAME, name, 0, "");
		return DNS_ERR_NOTEXIST;
	}
	/* An allowed name has an IPv4 address and no other record. */
	return question->type == EVDNS_TYPE_A ? answer_address(dns, request, name) : DNS_ERR_NONE;
}

static void on_request(struct evdns_server_request *request, void *context)
{
	struct dns *dns = context;

	/* Without this flag, glibc and Go take an empty answer for a referral. */
	evdns_server_request_set_flags(request, EVDNS_FLAGS_AA);
	if (evdns_server_request_respond(request, answer(dns, request)) < 0)
		evdns_server_request_drop(request);
	if (++dns->requests % REQUESTS_PER_TURN == 0)
		dns->yield(dns);
}

/* libevent 2.1.12 crashes on a datagram that is shorter than a header. */
static int admit_single_questions(int fd)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
		BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, sizeof(struct udphdr) + DNS_HEADER_SIZE, 0, 3),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, sizeof(struct udphdr) + DNS_QUESTION_COUNT_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 1, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT16_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog program = { ARRAY_SIZE(code), code };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program));
}

int dns_open(int inside, struct error *error)
{
	const union address address = address_loopback(AF_INET, DNS_PORT);
	const int buffer_size = 4 << 20;
	AUTO(fd) int fd = inside_socket(inside, AF_INET, SOCK_DGRAM);

	if (fd < 0 || admit_single_questions(fd) < 0 ||
	    address_listen(&address, fd, SOCK_DGRAM) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't start the sandbox's name server");
	/* A query that is dropped in a burst costs its client seconds. The kernel caps this. */
	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &buffer_size, sizeof(buffer_size));
	return fd_steal(&fd);
}

void dns_serve(struct dns *dns, struct event_base *loop, int fd)
{
	dns->is_serving = true;
	if (!evdns_add_server_port_with_base(loop, fd, 0, on_request, dns))
		memory_exhausted();
}

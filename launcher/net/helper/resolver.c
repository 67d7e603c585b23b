#include "launcher/net/helper/resolver.h"

#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "launcher/net/helper/confine.h"

enum {
	/* A name that is slow to resolve holds up only its own thread. */
	THREADS = 16,
	STACK_SIZE = 1 << 20,
};

static void look_up(struct resolver_answer *answer)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *found;

	answer->result = getaddrinfo(answer->host, NULL, &hints, &found);
	if (answer->result != 0)
		return;
	for (const struct addrinfo *one = found; one; one = one->ai_next) {
		if (answer->count < RESOLVER_MAX_ADDRESSES &&
		    one->ai_addrlen <= sizeof(union address))
			memcpy(&answer->addresses[answer->count++], one->ai_addr, one->ai_addrlen);
	}
	freeaddrinfo(found);
}

static void *serve_queries(void *context)
{
	const int *channel = context;

	for (;;) {
		struct resolver_answer answer = { 0 };

		if (recv(*channel, answer.host, sizeof(answer.host) - 1, 0) <= 0)
			_exit(0);
		look_up(&answer);
		send(*channel, &answer, sizeof(answer), MSG_NOSIGNAL);
	}
}

static void await(int channel, short what)
{
	struct pollfd watched = { .fd = channel, .events = what };

	if (TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) < 0 || (watched.revents & POLLHUP))
		_exit(0);
}

static int confine_self(void)
{
	AUTO(filter) scmp_filter_ctx filter = confine_filter(CONFINE_RESOLVER);
	AUTO(error) struct error error = { 0 };

	return confine(filter, &error);
}

_Noreturn void resolver_main(int channel)
{
	pthread_attr_t attributes;
	pthread_t thread;

	if (confine_self() < 0)
		_exit(1);
	/* Many runs never ask. */
	await(channel, POLLIN);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (int i = 0; i < THREADS; i++) {
		if (pthread_create(&thread, &attributes, serve_queries, &channel) != 0 && i == 0)
			_exit(1);
	}
	/* Every thread may be waiting for a name server when the run ends. */
	await(channel, 0);
	_exit(0);
}

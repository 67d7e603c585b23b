/*
 * The messages between the launcher and the helper, which come from one build. The helper reads its
 * rules on descriptor 0, talks to the launcher on 1, and writes the deny log to a file.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum {
	NAME_SIZE = 256, /* holds any DNS name */
	MAX_DENY_ENTRIES = 200,
	/* How long the helper goes on sending after the sandbox has ended. */
	DRAIN_SECONDS = 3,
};

/* The rules are a `struct wire_setup` and then any number of `struct grant`. */
struct wire_setup {
	char version[32];
	int deny_log; /* the file's descriptor */
	bool allowlist;
};

enum grant_kind {
	GRANT_ALLOW,
	GRANT_FORWARD,
	GRANT_PUBLISH,
};

struct grant {
	enum grant_kind kind;
	int listener;    /* publish: an inherited socket */
	uint16_t listen; /* forward */
	uint16_t port;   /* to connect to */
	bool private;
	char host[NAME_SIZE]; /* allow: as in `struct host_rule` */
};

enum deny_kind {
	DENY_NAME,      /* no rule has the name, which was only looked up: there is no port */
	DENY_PORT,      /* no rule has the port */
	DENY_ADDRESS,   /* no rule has the address */
	DENY_PRIVATE,   /* the rule lacks `private`; the detail is the address */
	DENY_FAILED,    /* allowed, but not reached; the detail says why */
	DENY_TRUNCATED, /* reached, but the run ended with bytes that it had not taken */
	DENY_OVERFLOW,  /* follows the last of MAX_DENY_ENTRIES */
};

struct deny_entry {
	enum deny_kind kind;
	uint16_t port;
	char host[NAME_SIZE];
	char detail[96];
};

enum wire_kind {
	WIRE_ATTACH, /* with the network namespace */
	WIRE_SOCKET, /* asks for a socket in it */
	WIRE_DONE,   /* answers those two */
	WIRE_FAULT,  /* so does this */
	WIRE_FINISH,
};

struct wire_message {
	enum wire_kind kind;
	int family; /* of the socket */
	int type;
	int number; /* errno, for a socket that could not be made */
	enum error_code code;
	char text[256];
	char hint[128];
};

/*
 * On a SOCK_SEQPACKET socket, with a descriptor or -1. Receiving takes NULL to want none. A failure
 * is -1 with errno, EPIPE if the peer is gone.
 */
int wire_send(int channel, const struct wire_message *message, int fd);
int wire_receive(int channel, struct wire_message *message, int *fd);

/* Answers with the first fault of `error`. */
void wire_send_fault(int channel, const struct error *error);
/* Receives the answer to WIRE_ATTACH, and adds its fault if it is one. */
int wire_take_answer(int channel, int *reply_fd, struct error *error);

/*
 * The messages between the launcher and the helper, which come from one build. The helper reads its
 * set-up on descriptor 0, talks to the launcher on 1, and writes the deny log to a file.
 *
 * It starts with no grant. At the launch, and for each `allow`, the launcher sends GRANT…, PROPOSE,
 * and after the answer COMMIT or ABORT. The helper serves nobody between those last two.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum {
	NAME_SIZE = 256, /* holds any DNS name */
	MAX_DENY_ENTRIES = 200,
	/* Counted apart, so that a scan of localhost pushes no other refusal out. */
	MAX_LOCALHOST_ENTRIES = 20,
	DENY_TABLE_SIZE = MAX_DENY_ENTRIES + MAX_LOCALHOST_ENTRIES + 1,
	/* How long the helper goes on sending after the sandbox has ended. */
	DRAIN_SECONDS = 3,
	/* Names get the addresses from here up: 127.77.0.1, in host byte order. */
	HOSTS_START = 0x7f4d0001,
};

struct wire_setup {
	char version[32];
	int deny_log; /* the file's descriptor */
	int gateway;  /* the channel to it, or -1. A grant follows for each host that it serves. */
	char sandbox_name[NAME_SIZE];
};

enum grant_kind {
	GRANT_ALLOW,
	GRANT_FORWARD,
	GRANT_PUBLISH,
};

struct grant {
	enum grant_kind kind;
	int listener;    /* publish: a socket on the host */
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
	DENY_LOCALHOST, /* the port is not forwarded, and has no server inside */
	DENY_FAILED,    /* allowed, but not reached; the detail says why */
	DENY_TRUNCATED, /* reached, but the run ended with bytes that it had not taken */
	DENY_OVERFLOW,  /* stands for the entries that newer ones have pushed out */
	/* The launcher adds these, about the helper itself. */
	DENY_HELPER_LOST,
	DENY_HELPER_SILENT,
	/* The gateway's refusals. The detail says more. */
	DENY_CERTIFICATE, /* the server's is not good for the name */
	DENY_HOST_HEADER, /* it is not the name that was dialled */
	DENY_PATH,        /* the credential is not for that request */
	DENY_CREDENTIAL,  /* a foreign one */
	DENY_REQUEST,     /* malformed, or ambiguous */
	DENY_KIND_COUNT,
};

struct deny_entry {
	uint64_t last_seen;
	enum deny_kind kind;
	uint16_t port;
	uint8_t is_allowed; /* by now; no bool, as the helper may write any byte */
	char host[NAME_SIZE];
	char detail[96];
};

/*
 * The deny log has two tables, each a uint64_t and then that many entries. The launcher reads
 * neither while the helper may write it.
 */
enum deny_table {
	DENY_TABLE_ALL,    /* kept up to date, for when the helper has ended */
	DENY_TABLE_LISTED, /* written for WIRE_LIST */
};

static inline int64_t deny_table_offset(enum deny_table table)
{
	return (int64_t)(table * (sizeof(uint64_t) + DENY_TABLE_SIZE * sizeof(struct deny_entry)));
}

/* Between the helper and the gateway, with message.h. */
enum handover_kind {
	HANDOVER_START,   /* from the helper: `host` and `port`, with the client's and the server's
			     socket */
	HANDOVER_REFUSAL, /* `reason` and `detail` */
	HANDOVER_END,
};

struct handover {
	enum handover_kind kind;
	uint64_t id;
	uint16_t port;
	enum deny_kind reason;
	char host[NAME_SIZE];
	char detail[sizeof((struct deny_entry){ 0 }.detail)];
};

enum wire_kind {
	WIRE_ATTACH,      /* with the network namespace -> a socket for routes_set() */
	WIRE_SOCKET,      /* to the helper's child -> a socket in that namespace */
	WIRE_STATUS_FILE, /* with the sandbox's DENY_STATUS_FILE; not answered */
	WIRE_GRANT,       /* `grant`, with its listener; not answered */
	WIRE_PROPOSE,     /* `allowlist` -> all that the grants need is open */
	WIRE_COMMIT,
	WIRE_ABORT,
	WIRE_LIST,   /* `since` -> DENY_TABLE_LISTED has the entries seen from then on */
	WIRE_FINISH, /* not answered */
	WIRE_DONE,   /* the answers */
	WIRE_FAULT,
};

struct wire_message {
	enum wire_kind kind;
	int family; /* of the socket */
	int type;
	int number; /* errno, for a socket that could not be made */
	bool allowlist;
	uint64_t since;
	struct grant grant;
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
/* Adds the fault of an answer from wire_receive(), if it is one. */
int wire_check_answer(const struct wire_message *answer, struct error *error);
/* Receives the network helper's answer, and checks it. */
int wire_take_answer(int channel, int *reply_fd, struct error *error);

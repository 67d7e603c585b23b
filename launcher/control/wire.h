/*
 * What a client and a sandbox's owner say to each other, over SOCK_SEQPACKET:
 *
 *   client:  hello          request           { JUDGE }           [ FINISH ]
 *   owner:          hello            answer              { answer }            [ answer ]
 *
 * A hello has no descriptor, and is the same in every release. All after it is for one release
 * alone. A failure is -1, with errno.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/init/protocol.h"

/* Raise the last number with any change here, or to init/protocol.h. */
#define CONTROL_RELEASE PINWRAP_VERSION "/5"

struct control_hello {
	char release[48];
	uint64_t challenge;
	uint64_t echo; /* the owner's has the client's challenge */
};

enum control_type {
	CONTROL_ENTER, /* ARGUMENT…, [REPORT] -> `admission`, DIRECTORY, SHELL, VARIABLE…, … */
	/* The sandbox is in use until the client goes, and ENDING follows if it ends first. */
	CONTROL_OPEN,     /* -> `copy`, DIRECTORY, SLOT_ROOT and SLOT_MOUNTS */
	CONTROL_FINISH,   /* after ENTER: `ending` -> NOTICE…, BLOCKED…, [MOUNTS], … */
	CONTROL_DESCRIBE, /* -> `started`, [WORKSPACE], [DRAFT], then COMMAND ARGUMENT… for each */
	CONTROL_ALLOW,    /* `private`, ALLOW…, FORWARD…, PUBLISH… -> once they hold */
	CONTROL_STOP,     /* `on_terminal` -> when all is done: `failed`, NOTICE… */
	CONTROL_DONE,     /* the answers above */
	CONTROL_FAULT,    /* `code`, MESSAGE, [HINT], [PATH] */
	CONTROL_ENDING,   /* the answer to FINISH, also unasked: the sandbox is ending */
	CONTROL_JUDGE,    /* after ENTER, once the command has ended: `ended` -> `verdict` */
	CONTROL_TYPE_COUNT,
};

/* A message has a list of words, each of which starts with one of these. */
enum control_tag {
	WORD_ALLOW = 'A', /* these three as the flags take them */
	WORD_FORWARD = 'F',
	WORD_PUBLISH = 'P',
	WORD_ARGUMENT = 'a',
	WORD_BLOCKED = 'b',
	WORD_COMMAND = 'c', /* the moment at which it started, in decimal */
	WORD_DIRECTORY = 'd',
	WORD_VARIABLE = 'e',
	WORD_DRAFT = 'f',
	WORD_HINT = 'h',
	WORD_MOUNTS = 'j', /* the report's field, as JSON */
	WORD_MESSAGE = 'm',
	WORD_NOTICE = 'n', /* a whole line for the user */
	WORD_PATH = 'p',
	WORD_REPORT = 'r',
	WORD_SHELL = 's',
	WORD_TERMINAL = 't', /* a variable that is to describe the client's terminal */
	WORD_WORKSPACE = 'w',
	WORD_WRITABLE = 'x', /* inside: the top of a tree that commands can write */
};

enum control_slot {
	SLOT_WORDS, /* only on the wire */
	SLOT_ROOT,
	SLOT_SUBREAPER,
	SLOT_CGROUP,
	SLOT_MOUNTS,   /* the namespace: once nobody holds it, its mounts come apart */
	SLOT_REFUSALS, /* for DESCRIBE and FINISH: a network_log_write(), unless it would be empty
			*/
	CONTROL_SLOTS,
};

/* What the sandbox decides of each command. */
struct admission {
	uint64_t grace;
	uint64_t output;
	uint64_t memory; /* shared by all, so that none may pass them alone */
	uint64_t processes;
	struct process_limits limits;
	uint32_t needs_cgroup;  /* the sandbox's limits or its report depend on it */
	uint32_t needs_judging; /* it shares files that are limited */
	uint32_t abstract_sockets_open;
	uint32_t may_have_notices; /* for FINISH, even if the command succeeds */
};

struct control_message {
	uint64_t echo; /* of the owner's challenge */
	uint32_t type;
	union {
		struct admission admission;
		struct {
			int32_t exec_errno;
			int32_t exit_code;
		} ending;
		struct {
			uint64_t moment;
			int32_t subreaper; /* as the sandbox numbers it */
		} ended;
		struct {
			uint32_t cause;      /* an enum eviction_cause */
			uint32_t is_pending; /* ask again */
		} verdict;
		struct {
			uint64_t collect_size;
			uint32_t fakes_root;
		} copy;
		uint64_t started;
		uint32_t on_terminal;
		uint32_t private;
		uint32_t failed;
		uint32_t code;
	};
};

/* It owns its words and descriptors; an empty slot is -1. */
struct control_packet {
	struct control_message message;
	struct strings words;
	int fds[CONTROL_SLOTS];
	pid_t sender;
};

struct control_packet control_packet_of(enum control_type type);
/* Adds a word, unless `text` is NULL. */
void control_packet_add(struct control_packet *packet, enum control_tag tag, const char *text);
void control_packet_add_all(struct control_packet *packet, enum control_tag tag,
			    const struct strings *texts);
/* The first word with the tag, or NULL. */
const char *control_packet_word(const struct control_packet *packet, enum control_tag tag);
void control_packet_words(const struct control_packet *packet, enum control_tag tag,
			  struct strings *texts);
void control_packet_cleanup(struct control_packet *packet);

/* A FAULT with the first fault of `error`, and the other way round. The second returns -1. */
struct control_packet control_packet_of_fault(const struct error *error);
int control_packet_to_fault(const struct control_packet *packet, struct error *error);

int control_send_hello(int socket, uint64_t challenge, uint64_t echo);
int control_send(int socket, const struct control_packet *packet);
/* These return 1, or 0 at the end of the stream. Nonsense is EBADMSG. */
int control_receive_hello(int socket, struct control_hello *hello, pid_t *sender);
int control_receive(int socket, struct control_packet *packet);

/*
 * What the supervisor and the init say to each other over their SOCK_SEQPACKET pair:
 *
 *   init:        READY         PREPARED                   [ LISTENING ]  { STOPPED }  ENDED
 *   supervisor:         SETUP            { PIPE }  START  { SIGNAL | FOREGROUND | BACKGROUND }
 *
 * The init may send FAILED in place of any of its own. At the end of the stream it exits, and
 * the kernel kills all else in the sandbox. Both programs come from one build, so messages are
 * plain structures. A failure is -1, with errno.
 *
 * After START the supervisor may also send EVICT, and ENTER with a socket. On that socket a
 * subreaper and a client of `exec` have the same exchange from SETUP on. Then the client may send
 * RELEASE; without it, the end of the stream kills all that the command has started.
 */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <termios.h>

#include "base/buffer.h"

enum message_type {
	MESSAGE_SETUP,
	MESSAGE_START,
	MESSAGE_SIGNAL,
	MESSAGE_FOREGROUND, /* let the command read its terminal */
	MESSAGE_BACKGROUND, /* stop it when it tries to */
	MESSAGE_READY,
	MESSAGE_PREPARED,  /* slot 0 has the terminal's master, if SETUP asked for one */
	MESSAGE_LISTENING, /* slot 0 has the listener of the command's filter */
	MESSAGE_STOPPED,
	MESSAGE_ENDED,
	MESSAGE_FAILED,
	MESSAGE_PIPE,    /* slot 0 has a descriptor for the command, beyond its streams */
	MESSAGE_STARTED, /* the program runs; only if SETUP asked to be told */
	MESSAGE_ENTER,   /* slot 0 has the socket for a new subreaper */
	MESSAGE_EVICT,
	MESSAGE_CLOSING, /* before ENDED: the commands that have entered are about to be killed */
	MESSAGE_RELEASE, /* any slot has output of the command's, to be read and dropped */
	MESSAGE_TYPE_COUNT,
};

/* The descriptors of SETUP. Slots 0 to 2 are the streams, but for devices and the terminal. */
enum {
	SETUP_SPEC = 3,
	SETUP_FILTER, /* a seccomp program that binds the command alone; optional */
	MESSAGE_SLOTS,
};

/* The descriptors of READY. */
enum {
	READY_ROOT,
	READY_MOUNT_NAMESPACE,
	READY_NETWORK_NAMESPACE,
	READY_SEGMENTS, /* /proc/sysvipc/shm, which shows the namespace of whoever opened it */
};

enum signal_target {
	TARGET_COMMAND,
	TARGET_GROUP,
	TARGET_ALL,
};

/* The limit of the whole sandbox for which one command's processes are killed. */
enum eviction_cause {
	EVICTION_NONE,
	EVICTION_MEMORY,
	EVICTION_PROCESSES,
	EVICTION_TMP_SIZE,
	EVICTION_DISK,
	EVICTION_CAUSE_COUNT,
};

enum init_step {
	STEP_SETUP,
	STEP_DIRECTORY,
	STEP_TERMINAL,
	STEP_SOCKETS,
	STEP_NAMESPACES,
	STEP_START,
	STEP_COUNT,
};

/* What the kernel holds each process to. RLIM_INFINITY: as inherited. */
struct process_limits {
	rlim_t file_size;
	rlim_t processes;
	rlim_t stack;
	rlim_t open_files;
};

struct setup {
	uint64_t ignored_signals; /* bit N is signal N + 1 */
	struct rlimit files;      /* the caller's own, unless `limits` has one */
	struct process_limits limits;
	uint32_t scopes_sockets;    /* shut out the abstract sockets of the host's network */
	uint32_t wants_small_pages; /* no transparent huge ones */
	uint32_t wants_listener;
	uint32_t wants_terminal;
	uint32_t announces_start;
	struct termios modes;
	struct winsize size;
	char devices[3][16]; /* for a stream, a path to open inside, or "" */
};

struct ending {
	int32_t status; /* as from wait() */
	int32_t exec_errno;
	uint32_t survivors;      /* processes that the init had to kill */
	uint32_t file_too_large; /* some process that the init reaped died of SIGXFSZ */
	uint32_t lingers;        /* some of its processes go on, and wait for RELEASE */
	uint32_t evicted;        /* an enum eviction_cause */
	uint32_t has_forked;     /* the sandbox got a process or thread after the command */
	uint64_t wall_ns;
	uint64_t cpu_ns;
	uint64_t largest_resident; /* bytes, of one process */
	uint64_t faults;           /* minor ones */
};

struct message {
	uint32_t type;
	union {
		struct setup setup;
		uint64_t started;   /* of START: the moment from which the timeout counts */
		int32_t descriptor; /* of PIPE: the number that the command gets it under */
		struct {
			int32_t number;
			uint32_t target;
		} signal;       /* STOPPED has the number too */
		int32_t leader; /* of PREPARED: the sender, as the sandbox numbers it */
		struct {
			int32_t top; /* a child of the init */
			uint32_t cause;
		} eviction;
		struct ending ending;
		struct {
			uint32_t step;
			int32_t number;
		} failure;
	};
};

/* A message as it arrived. It owns its descriptors; an empty slot is -1. */
struct packet {
	struct message message;
	int fds[MESSAGE_SLOTS];
	pid_t sender; /* with SO_PASSCRED, else 0 */
};

#define PACKET_EMPTY                          \
	{                                     \
		.fds = { -1, -1, -1, -1, -1 } \
	}

/* Sent to TARGET_ALL, these also mean that no process may stay. */
static inline bool protocol_signal_ends(int number)
{
	return number == SIGTERM || number == SIGKILL;
}

/* `fds` is NULL, or has MESSAGE_SLOTS entries, negative where empty. */
int protocol_send(int socket, const struct message *message, const int *fds);
/* Fills an empty packet. Returns 1, or 0 at the end of the stream. Nonsense is EBADMSG. */
int protocol_receive(int socket, struct packet *packet);
void packet_cleanup(struct packet *packet);

/* What to run. It travels in a file, so that no argv shows it and no message has to hold it. */
struct exec_spec {
	char *directory;
	struct strings argv; /* empty for a sandbox that only waits for `exec` */
	struct strings environment;
};

/* Returns the descriptor for SETUP_SPEC. */
int exec_spec_write(const char *directory, const struct strings *argv,
		    const struct strings *environment);
int exec_spec_read(int fd, struct exec_spec *spec);
void exec_spec_cleanup(struct exec_spec *spec);

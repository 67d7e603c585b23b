/* The other side of the init's protocol: the owner's, or that of a client to its subreaper. */
#pragma once

#include "base/error.h"
#include "launcher/init/protocol.h"

/* All but `control` are set once the init is ready. */
struct init_client {
	int control;
	pid_t pid; /* as the host numbers it */
	int pidfd;
	int root;
	int mount_namespace;
	int network_namespace;
	int segments; /* or -1 */
};

#define INIT_CLIENT_NONE                                                       \
	{                                                                      \
		.control = -1, .pidfd = -1, .root = -1, .mount_namespace = -1, \
		.network_namespace = -1, .segments = -1                        \
	}

/* Returns the init's end of a new control socket. */
int init_client_open(struct init_client *init, struct error *error);
/*
 * Waits for a message of `type`, and returns 1; or 0 if the init is gone, or never came to be.
 * `directory` is the command's, for a fault.
 */
int init_client_expect(const struct init_client *init, enum message_type type, uint64_t deadline,
		       const char *directory, struct packet *packet, struct error *error);
/* The same for READY, from which it fills in the client. */
int init_client_accept(struct init_client *init, uint64_t deadline, struct error *error);
/* For a subreaper, which sends no READY: takes its `pid` from the first message. Returns as above.
 */
int init_client_adopt(struct init_client *init, const struct packet *packet, struct error *error);
/* Turns a FAILED into a fault. Returns -1. */
int init_client_failure(const struct message *message, const char *directory, struct error *error);

/* Has the command get `fd` under the number that it has here. -1 with errno. */
int init_client_pass(const struct init_client *init, int fd);

/* Has the init fork a subreaper. Returns the client's end of the socket to that, or -1 with errno.
 */
int init_client_enter(const struct init_client *init);

/* An init that is gone shows as the end of `control`, so these report nothing. */
void init_client_tell(const struct init_client *init, enum message_type type);
void init_client_start(const struct init_client *init, uint64_t moment);
void init_client_signal(const struct init_client *init, int number, enum signal_target target);
void init_client_evict(const struct init_client *init, pid_t top, enum eviction_cause cause);

/* Kills the init, and with it all else in the sandbox, and returns when they are gone. */
void init_client_kill(const struct init_client *init);
/* Lets go of the namespaces. Whoever does so last waits while they are taken apart. */
void init_client_release(struct init_client *init);
/* Closes all, and kills nothing. */
void init_client_leave(struct init_client *init);
/* Releases, kills and leaves. An init that is not ready yet ends when it is. */
void init_client_cleanup(struct init_client *init);

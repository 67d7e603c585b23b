/*
 * The pipes that a shell passes for <(...) and >(...). An inherited descriptor reaches the command
 * only if it is an anonymous pipe, which leads to no file, and an argument names it.
 */
#pragma once

#include "launcher/init/client.h"

struct pipes {
	VEC(int) fds;
	struct strings warnings; /* about named descriptors that stay outside */
};

/* Takes over the pipes that `argv` names. Call it while pinwrap has no descriptor of its own. */
void pipes_find(struct pipes *pipes, const struct strings *argv);
/* Hands them to the init and closes them, so that the other end sees when the command does. */
int pipes_pass(struct pipes *pipes, const struct init_client *init, struct error *error);
void pipes_cleanup(struct pipes *pipes);

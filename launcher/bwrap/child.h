/* The bwrap process. */
#pragma once

#include "launcher/bwrap/call.h"

struct bwrap_child {
	pid_t pid;  /* 0 if there is none */
	int errors; /* its standard error */
	struct bwrap_pipes pipes;
	bool cannot_disable_userns; /* as a diagnosis found; it outlasts the cleanup */
};

#define BWRAP_CHILD_NONE                          \
	{                                         \
		.errors = -1, .pipes = { -1, -1 } \
	}

/* Starts it, in `cgroup` unless that is -1. Takes over the call's pipes. */
int bwrap_child_start(struct bwrap_child *child, struct bwrap_call *call, int cgroup,
		      struct error *error);
/* It gave up before the init was ready: reaps it, and adds a fault that says why. Returns -1. */
int bwrap_child_diagnose(struct bwrap_child *child, struct error *error);
/* Reaps it. Call it once the init has been told to end. */
void bwrap_child_cleanup(struct bwrap_child *child);

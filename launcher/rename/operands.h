/* Finds the directories of an overlay that a suspended call is about to rename. It only looks. */
#pragma once

#include "launcher/mount/plan.h"
#include "launcher/seccomp/notifier.h"

/* A sandbox's own overlays. One of the host's may be mounted in it too, and is left alone. */
struct overlays {
	int root; /* of the sandbox; borrowed */
	VEC(dev_t) devices;
};

struct operand {
	int parent;
	char *path; /* inside; its last component is the name in `parent` */
};

/* Empty when zeroed. There are two only for RENAME_EXCHANGE. */
struct operands {
	VEC(struct operand) list;
};

bool overlays_are_planned(const struct plan *plan);
/* Call it before a command can move them. The caller frees the devices. */
void overlays_find(struct overlays *overlays, const struct plan *plan, int root);

/* Adds none for any other call, nor for a rename that fails for another reason in any case. */
void operands_find(struct operands *operands, const struct overlays *overlays,
		   const struct notification *call);
void operands_cleanup(struct operands *operands);

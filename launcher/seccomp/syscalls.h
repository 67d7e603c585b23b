/* What pinwrap knows about system calls and socket families, on every architecture. */
#pragma once

#include "base/buffer.h"

enum syscall_group {
	SYSCALLS_ALLOWED,
	SYSCALLS_MULTIARCH, /* allowed with "multiarch", else refused */
	SYSCALLS_NESTED,    /* allowed with "nested-sandboxes", else refused */
	SYSCALLS_REFUSED,
	SYSCALLS_IDENTITY, /* those of the allowed that change an owner or a user */
	SYSCALLS_GROUP_COUNT,
};

void syscalls_list(enum syscall_group group, struct strings *names);

/* A table of these ends in a zeroed row. */
struct numbered {
	const char *name;
	unsigned number;
};

/* Calls that an older libseccomp can't name. Each has one number on all architectures. */
extern const struct numbered syscalls_recent[];
/* The socket families that a policy can name beside system calls. */
extern const struct numbered syscalls_families[];

/* The row with that name in either case, or NULL. */
const struct numbered *syscalls_find(const struct numbered *table, const char *name);

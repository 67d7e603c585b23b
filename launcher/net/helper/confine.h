/*
 * Restricts the helper's processes before they read a byte from the sandbox: they have no
 * capability, and can't start a process, open a path, or make a socket other than TCP and UDP. Only
 * the resolver may also read files and talk to the host's name services.
 */
#pragma once

#include <seccomp.h>

#include "base/error.h"

enum confinement {
	CONFINE_INSIDE,
	CONFINE_RELAY,
	CONFINE_RESOLVER,
	CONFINE_GATEWAY, /* can make no socket at all */
};

DEFINE_AUTO(filter, scmp_filter_ctx, seccomp_release)

/* NULL if it can't be built, which confine() reports. */
scmp_filter_ctx confine_filter(enum confinement confinement);
int confine(scmp_filter_ctx filter, struct error *error);

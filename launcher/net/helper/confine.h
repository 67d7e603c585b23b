/*
 * What is left to the helper's two processes before they read a byte from the sandbox: no
 * capability, no path in any file system, no other process, and no socket but TCP and UDP.
 */
#pragma once

#include <seccomp.h>

#include "base/error.h"

enum confinement {
	CONFINE_INSIDE,
	CONFINE_RELAY,
};

DEFINE_AUTO(filter, scmp_filter_ctx, seccomp_release)

/* NULL if it can't be built, which confine() reports. */
scmp_filter_ctx confine_filter(enum confinement confinement);
int confine(scmp_filter_ctx filter, struct error *error);

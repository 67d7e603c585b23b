/* Shapes the current network namespace, which has only a loopback device. */
#pragma once

#include "launcher/net/rules.h"

/*
 * Gives the device a second address of each family. For an allowlist, also makes every IPv4 address
 * local, and each IPv6 address that a rule names. So a listener can bind an allowed address, and a
 * connection to another one is seen before the kernel refuses it.
 */
int routes_set(const struct grants *grants, bool allowlist, struct error *error);

/* Shapes the current network namespace, which has only a loopback device, for an allowlist. */
#pragma once

#include "launcher/net/rules.h"

/*
 * Makes every IPv4 address local, and each IPv6 address that a rule names. So a listener can bind
 * an allowed address, and a connection to another one is seen before the kernel refuses it.
 */
int routes_set(const struct grants *grants, struct error *error);

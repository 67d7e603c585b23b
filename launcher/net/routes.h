/*
 * Shapes a sandbox's network namespace, which has only a loopback device. The launcher does this,
 * so that no process of the helper can.
 */
#pragma once

#include "policy/policy.h"

/*
 * Gives the device a second address of each family. For an allowlist, also makes every IPv4 address
 * local, and each IPv6 address that a rule names. So an allowed address leads to its listener, and
 * a connection to another one is seen before the kernel refuses it. `netlink` is a NETLINK_ROUTE
 * socket of that namespace. It can be called again with a wider policy.
 */
int routes_set(int netlink, const struct network_policy *policy, struct error *error);

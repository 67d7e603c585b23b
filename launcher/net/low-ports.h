/* Lets any user bind ports under 1024 in a sandbox's own network, as container runtimes do. */
#pragma once

/*
 * `process` is a directory in /proc, of a process that has such a network. The caller has joined
 * the user namespace that owns it, and is left in that network. Where the system does not allow
 * this, such a bind fails as it does outside.
 */
void low_ports_open(int process);

/* Carries bytes both ways between two connected sockets, and passes on half-closes and resets. */
#pragma once

#include "launcher/net/helper/helper.h"

/* Takes over both sockets, and gives the connection's room back when it has ended. */
void relay_start(struct helper *helper, int inside, int outside, const struct unsent *dialled);
/* Closes a socket so that its peer sees an error, not an orderly end. */
void relay_reset(int fd);

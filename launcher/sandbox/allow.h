/* Widens the network of a live sandbox. */
#pragma once

#include "launcher/control/wire.h"
#include "launcher/sandbox/sandbox.h"

/* Grants all that a CONTROL_ALLOW asks for, or nothing. Starts the helper if there is none yet. */
int allow_grant(struct sandbox *sandbox, const struct control_packet *request, struct error *error);

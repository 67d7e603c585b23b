/* pinwrap runs with the rights of whoever starts it, and no more. */
#pragma once

#include "base/error.h"

/* Fails if this program's file is setuid or setgid, or has capabilities, whoever runs it. */
int capabilities_refuse_privilege(struct error *error);

/*
 * Gives up every capability that an ordinary user's process inherited. Root only stops handing its
 * own down: it needs them to open other users' sources, and would regain them at the next exec.
 */
int capabilities_drop(struct error *error);

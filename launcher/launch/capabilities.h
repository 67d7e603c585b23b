/* pinwrap runs with the rights of whoever starts it, and no more. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Fails if this program's file is setuid or setgid, or has capabilities, whoever runs it. */
int capabilities_refuse_privilege(struct error *error);

/*
 * Gives up every capability that an ordinary user's process inherited. Root only stops handing its
 * own down: it would regain them at the next exec.
 */
int capabilities_drop(struct error *error);

/* Sets root's capabilities aside, to see only what a sandbox can; or takes them up again. */
int capabilities_suspend(bool suspend, struct error *error);

/*
 * Enters the user namespace that owns a sandbox's mounts. There an ordinary user can pass over the
 * permissions of their own files, as the emulated root does, while capabilities_override() is on.
 */
int capabilities_borrow(int mount_namespace, struct error *error);
int capabilities_override(bool is_on, struct error *error);

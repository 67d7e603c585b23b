/* The libraries that a plain launch does not use. Linking them would add a twentieth to its time.
 */
#pragma once

#include "base/error.h"

/*
 * Each is loaded by the first call into it, and a failure then ends the program. So call this
 * before work that must not stop half way.
 */
int libraries_load(struct error *error);

/* Package managers keep settings that change a build in one file with the user's tokens. */
#pragma once

#include "launcher/mount/sources.h"

/*
 * For each such profile in use, puts that file in the private home with only the known keys; or
 * leaves it out, and adds it to `withheld`.
 */
int user_settings_pin(struct sources *sources, const struct policy *policy,
		      struct strings *withheld, struct error *error);

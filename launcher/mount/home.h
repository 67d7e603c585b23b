/* The sandbox's home: empty, or kept under a name in the state directory. */
#pragma once

#include "launcher/mount/sources.h"

/* Adds the home at sources->home, unless the policy mounts something there itself. */
int home_pin(struct sources *sources, const struct text_setting *kept, bool may_create,
	     struct error *error);

/* Where the kept home is, or would be, on the host; NULL without a state directory. */
char *home_path(const char *name);
void home_list(struct strings *names);
/* Refuses a home that a run is using. */
int home_remove(const char *name, struct error *error);

/* [system] root: a directory that is the sandbox's root. All in it is hostile. */
#pragma once

#include "launcher/mount/sources.h"

/* Adds the source whose target is "/", and fills in sources->image. Without a root, does nothing.
 */
int image_pin(struct sources *sources, const struct system_policy *system, struct error *error);
/* Keeps other mounts from changing it, unless its mode is rw. */
int image_protect(struct sources *sources, struct error *error);

/* The type of what the image has at the absolute path `inside`, or 0. */
mode_t image_type_at(const struct sources *sources, const char *inside);
/* Appends that regular file. A failure is -1, with errno. */
int image_read_file(const struct sources *sources, const char *inside, struct buffer *content);

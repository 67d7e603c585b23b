/* The user's name and email, and nothing else of their git configuration. */
#pragma once

#include "launcher/git/layout.h"

/* Appends the [user] section that git on the host would use in that repository, if there is one. */
void git_identity_print(struct buffer *text, const struct git_layout *layout, const char *home);

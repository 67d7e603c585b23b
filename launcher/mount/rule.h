/* One mount rule becomes pinned sources, or a refusal. */
#pragma once

#include "launcher/mount/resolve.h"
#include "launcher/mount/sources.h"

/* Adds no source for an optional one that is missing, and one for each match of a glob. */
int rule_pin(struct sources *sources, const struct mount_rule *rule, struct error *error);
/* Refuses each source that went through a link which the sandbox could have planted. */
int rule_check_links(struct sources *sources, struct error *error);
/* Makes the directories that `create` asks for. It comes last, so that a refusal makes none. */
int rule_create_missing(struct sources *sources, struct error *error);

/* Adds a source that takes over what `resolved` holds. */
struct source *rule_adopt(struct sources *sources, struct resolved *resolved, const char *target,
			  enum mount_mode mode);

/* "a FIFO", "a directory" and so on. */
const char *rule_type_name(mode_t mode);

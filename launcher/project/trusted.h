/* A trusted project, whose files are compared with the record before any of them is parsed. */
#pragma once

#include "launcher/project/trust.h"

struct trusted {
	const struct trust_entry *entry; /* borrowed; NULL if there is no project */
	struct project project;
};

/*
 * The entry for a command that starts in `current`, or NULL. It is also the one whose directory has
 * given way to a link, if the user came through that, so that the run is refused.
 */
const struct trust_entry *trusted_choose(const struct trust *trust, const char *current);
/* Reads nothing yet: project.read_trusted() does. */
struct trusted trusted_from(const struct trust_entry *entry);
void trusted_cleanup(struct trusted *trusted);

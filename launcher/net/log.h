/* The connections of a run that did not get through. */
#pragma once

#include "launcher/json.h"
#include "launcher/net/wire.h"

/* Empty when zeroed. */
struct network_log {
	VEC(struct deny_entry) entries;
	bool helper_lost; /* it ended before the sandbox did */
};

/* Adds the entries that the helper wrote to the file `fd`. */
void network_log_read(struct network_log *log, int fd);
/* Adds one line for the user for each, unescaped. */
void network_log_lines(const struct network_log *log, struct strings *lines);
/* What the policy refused: an array of objects with host, port, reason and flag. */
json_t *network_log_json(const struct network_log *log);
void network_log_cleanup(struct network_log *log);

/* The connections of a sandbox that did not get through. */
#pragma once

#include "launcher/json.h"
#include "launcher/net/deny.h"

/* Empty when zeroed. */
struct network_log {
	VEC(struct deny_entry) entries;
};

/* Adds the entries of a table in the file `fd`, which may be -1, that were seen from `since` on. */
void network_log_read(struct network_log *log, int fd, enum deny_table table, uint64_t since);
/* A file with the entries as its DENY_TABLE_ALL. A failure is -1, with errno. */
int network_log_write(const struct network_log *log);
void network_log_keep(struct network_log *log, bool (*wanted)(const struct deny_entry *entry));

/* Adds deny_describe() of each, after "network: ". */
void network_log_lines(const struct network_log *log, const char *sandbox_name,
		       struct strings *lines);
/*
 * The refusals: an array of objects with host, port, reason and flag. They also have the command,
 * unless `sandbox_name` is NULL.
 */
json_t *network_log_json(const struct network_log *log, const char *sandbox_name);
void network_log_cleanup(struct network_log *log);

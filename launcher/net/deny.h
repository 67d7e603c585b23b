/* The words for an entry of the deny log. The caller frees each text, which is not escaped. */
#pragma once

#include "base/buffer.h"
#include "launcher/net/wire.h"

/* In the sandbox: tells a program there what was refused, and what its user can do about it. */
#define DENY_STATUS_FILE "/.pinwrap/network"

/* The report's word, or NULL if the entry is no refusal. */
const char *deny_reason(const struct deny_entry *entry);
/* Whether the entry is a refusal that still holds, or says that the list of them is not whole. */
bool deny_is_current(const struct deny_entry *entry);

bool deny_is_of_gateway(const struct deny_entry *entry);
/* What allows any other refusal: the flag for a launch, and the command for a live sandbox. */
char *deny_flag(const struct deny_entry *entry);
char *deny_command(const struct deny_entry *entry, const char *sandbox_name);
/* One line. It has the command if `sandbox_name` is not NULL, and else the flag. */
char *deny_describe(const struct deny_entry *entry, const char *sandbox_name);

/* Adds the lines of DENY_STATUS_FILE that name the commands for any host and port. */
void deny_print_usage(struct buffer *text, const char *sandbox_name);

/* mise's global configuration chooses the tools' versions, and beside them holds tokens. */
#pragma once

#include "base/buffer.h"

/* A policy asks for the versions alone by setting the variable to this file. */
#define MISE_VARIABLE "MISE_SYSTEM_CONFIG_FILE"
#define MISE_VERSIONS "/.pinwrap/mise/config.toml"

/* Where the host has it. The caller frees the result. */
char *mise_config_path(const char *home);
/*
 * Appends a configuration that has only what chooses versions. Returns the number of the first line
 * that may choose one and was left out, or 0.
 */
unsigned mise_extract_versions(const char *config, struct buffer *versions);

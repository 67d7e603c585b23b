/*
 * Sizes, times and counts as people write them. Case and a space before the unit mean nothing.
 * "none" is UINT64_MAX. Bad text, or a number too large for 63 bits, is -1 and changes nothing.
 */
#pragma once

#include <stdint.h>

/* Bytes, or a binary unit: 512M, 2GiB, 1.5 GB. */
int units_parse_size(const char *text, uint64_t *bytes);
/* Seconds, or units from ns to d: 0.5, 500ms, 10m, 1h30m. */
int units_parse_time(const char *text, uint64_t *nanoseconds);
/* Decimal digits. */
int units_parse_count(const char *text, uint64_t *count);

/* sha256:HEX or tree-sha256:HEX in lower case, which the caller frees; NULL for other text. */
char *units_parse_digest(const char *text);

/* Short text that parses back to exactly the same number. The caller frees it. */
char *units_size_text(uint64_t bytes);
char *units_time_text(uint64_t nanoseconds);
char *units_count_text(uint64_t count);

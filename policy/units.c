#include "policy/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

enum {
	DIGEST_DIGITS = 64
};

static const char digits[] = "0123456789";

/* A table of these goes from large to small, and ends in a zeroed row. */
struct unit {
	uint64_t factor;
	const char *names[6]; /* the first is the one printed */
};

static const struct unit size_units[] = {
	{ UINT64_C(1) << 40, { "T", "TB", "TiB", "Ti" } },
	{ UINT64_C(1) << 30, { "G", "GB", "GiB", "Gi" } },
	{ UINT64_C(1) << 20, { "M", "MB", "MiB", "Mi" } },
	{ UINT64_C(1) << 10, { "K", "KB", "KiB", "Ki" } },
	{ 1, { "B", "byte", "bytes", "" } },
	{ 0 },
};

static const struct unit time_units[] = {
	{ 86400 * SECOND, { "d", "day", "days" } },
	{ 3600 * SECOND, { "h", "hr", "hrs", "hour", "hours" } },
	{ 60 * SECOND, { "m", "min", "mins", "minute", "minutes" } },
	{ SECOND, { "s", "sec", "secs", "second", "seconds", "" } },
	{ MILLISECOND, { "ms", "msec" } },
	{ MICROSECOND, { "us", "usec" } },
	{ 1, { "ns", "nsec" } },
	{ 0 },
};

static const struct unit *find_unit(const struct unit *unit, const char *name, size_t length)
{
	for (; unit->factor; unit++)
		for (size_t i = 0; i < ARRAY_SIZE(unit->names) && unit->names[i]; i++)
			if (strlen(unit->names[i]) == length &&
			    strncasecmp(unit->names[i], name, length) == 0)
				return unit;
	return NULL;
}

/* In integers, so that 0.1s is exact. What is finer than the smallest unit is dropped. */
static int scale(const char *number, size_t whole, size_t decimals, uint64_t factor,
		 uint64_t *value)
{
	uint64_t fraction = 0;

	*value = 0;
	for (size_t i = 0; i < whole; i++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, number[i] - '0', value))
			return -1;
	for (size_t i = whole + decimals; i > whole; i--)
		fraction = (fraction + (uint64_t)(number[i] - '0') * factor) / 10;
	if (__builtin_mul_overflow(*value, factor, value) ||
	    __builtin_add_overflow(*value, fraction, value))
		return -1;
	return *value > INT64_MAX ? -1 : 0;
}

/* Reads one number and its unit, and moves *text past them. Returns the unit, or NULL. */
static const struct unit *read_term(const char **text, const struct unit *units, uint64_t *value)
{
	const char *number = *text;
	size_t whole = strspn(number, digits);
	size_t decimals = number[whole] == '.' ? strspn(number + whole + 1, digits) : 0;
	const char *name = number + whole + (decimals ? decimals + 1 : 0);
	size_t length = 0;

	name += strspn(name, " \t");
	while (isalpha((unsigned char)name[length]))
		length++;

	const struct unit *unit = find_unit(units, name, length);

	if (!unit || whole + decimals == 0 ||
	    scale(number, whole, decimals, unit->factor, value) < 0)
		return NULL;
	*text = name + length + strspn(name + length, " \t");
	return unit;
}

static bool read_none(const char *text, uint64_t *value)
{
	if (strcasecmp(text, "none") != 0)
		return false;
	*value = UINT64_MAX;
	return true;
}

int units_parse_size(const char *text, uint64_t *bytes)
{
	uint64_t value = 0;

	if (read_none(text, bytes))
		return 0;

	bool has_point = strchr(text, '.') != NULL;
	const struct unit *unit = read_term(&text, size_units, &value);

	/* "1.5" lacks its unit, and "1.000" may mean a thousand. */
	if (!unit || *text || (has_point && unit->factor == 1))
		return -1;
	*bytes = value;
	return 0;
}

int units_parse_time(const char *text, uint64_t *nanoseconds)
{
	const struct unit *previous = NULL;
	uint64_t total = 0;

	if (read_none(text, nanoseconds))
		return 0;
	do {
		uint64_t value = 0;
		const struct unit *unit = read_term(&text, time_units, &value);

		/* In a sum each term names a unit, and a smaller one: "1h30" is no 3630s. */
		if (!unit || (previous && (unit <= previous || !isalpha((unsigned char)text[-1]))))
			return -1;
		total += value;
		if (total > INT64_MAX || (*text && !isdigit((unsigned char)*text)))
			return -1;
		previous = unit;
	} while (*text);
	*nanoseconds = total;
	return 0;
}

int units_parse_count(const char *text, uint64_t *count)
{
	size_t length = strspn(text, digits);
	uint64_t value = 0;

	if (read_none(text, count))
		return 0;
	if (length == 0 || text[length] || scale(text, length, 0, 1, &value) < 0)
		return -1;
	*count = value;
	return 0;
}

char *units_parse_digest(const char *text)
{
	AUTO(string) char *lower = text_lower(text);
	bool named = text_starts_with(lower, "sha256:") || text_starts_with(lower, "tree-sha256:");
	const char *hex = named ? strchr(lower, ':') + 1 : "";

	if (strspn(hex, "0123456789abcdef") != DIGEST_DIGITS || hex[DIGEST_DIGITS])
		return NULL;
	return STEAL(lower);
}

static char *unit_text(const struct unit *unit, uint64_t value)
{
	if (value == UINT64_MAX || value == 0)
		return units_count_text(value);
	while (value % unit->factor != 0)
		unit++;
	return xasprintf("%" PRIu64 "%s", value / unit->factor, unit->names[0]);
}

char *units_size_text(uint64_t bytes)
{
	return unit_text(size_units, bytes);
}

char *units_time_text(uint64_t nanoseconds)
{
	return unit_text(time_units, nanoseconds);
}

char *units_count_text(uint64_t count)
{
	return count == UINT64_MAX ? xstrdup("none") : xasprintf("%" PRIu64, count);
}

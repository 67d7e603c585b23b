#include "policy/units.h"

#include "base/memory.h"
#include "tests/unit/unit.h"

#define SECOND UINT64_C(1000000000)

static void assert_reads(int (*parse)(const char *, uint64_t *), const char *text,
			 uint64_t expected)
{
	uint64_t value = 0;

	if (parse(text, &value) < 0)
		fail_msg("refused: %s", text);
	assert_int_equal(value, expected);
}

static void sizes_are_binary(void **state)
{
	(void)state;
	assert_reads(units_parse_size, "100", 100);
	assert_reads(units_parse_size, "512M", 512 << 20);
	assert_reads(units_parse_size, "512 mb", 512 << 20);
	assert_reads(units_parse_size, "1.5GiB", 1536 << 20);
	assert_reads(units_parse_size, "9223372036854775807", INT64_MAX);
	assert_reads(units_parse_size, "None", UINT64_MAX);
}

static void times_are_exact(void **state)
{
	(void)state;
	assert_reads(units_parse_time, "90", 90 * SECOND);
	assert_reads(units_parse_time, "0.1", SECOND / 10);
	assert_reads(units_parse_time, "500ms", SECOND / 2);
	assert_reads(units_parse_time, "10 minutes", 600 * SECOND);
	assert_reads(units_parse_time, "1h30m", 5400 * SECOND);
	assert_reads(units_parse_count, "010", 10);
}

static void what_is_unclear_or_too_large_is_refused(void **state)
{
	static const char *const texts[] = {
		"",
		"-1",
		"+1",
		"1e3",
		"0x10",
		"1,5",
		"1 000",
		"1.",
		".",
		"M",
		"1h30",
		"30s1h",
		"1m1m",
		"9223372036854775808",
		"18446744073709551616",
		"8388608T",
		"106752d",
		"1.2.3s",
		"5%",
	};
	uint64_t value = 7;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (units_parse_size(texts[i], &value) == 0 ||
		    units_parse_time(texts[i], &value) == 0 ||
		    units_parse_count(texts[i], &value) == 0)
			fail_msg("accepted: %s", texts[i]);
	assert_int_equal(units_parse_size("1.500", &value), -1);
	assert_int_equal(value, 7);
}

static void printed_numbers_read_back(void **state)
{
	(void)state;
	assert_owned_equal(units_size_text(1536 << 20), "1536M");
	assert_owned_equal(units_time_text(600 * SECOND), "10m");
	for (uint64_t odd = 1; odd < 2000; odd += 37) {
		for (uint64_t value = odd; value < INT64_MAX / 60; value *= 60) {
			AUTO(string) char *size = units_size_text(value);
			AUTO(string) char *time = units_time_text(value);

			assert_reads(units_parse_size, size, value);
			assert_reads(units_parse_time, time, value);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes_are_binary),
		cmocka_unit_test(times_are_exact),
		cmocka_unit_test(what_is_unclear_or_too_large_is_refused),
		cmocka_unit_test(printed_numbers_read_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

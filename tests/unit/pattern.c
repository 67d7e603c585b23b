#include "tests/unit/unit.h"

#include <string.h>

#include "base/text.h"
#include "policy/foreign.h"
#include "policy/pattern.h"

static void patterns_match_as_in_gitignore(void **state)
{
	static const struct {
		const char *pattern;
		const char *path;
		bool is_directory;
		bool matches;
	} cases[] = {
		{ ".env", ".env", false, true },
		{ ".env", "a/b/.env", false, true },
		{ ".env", "a/.envrc", false, false },
		{ "./.env", ".env", false, true },
		{ "./.env", "a/.env", false, false },
		{ "*.pem", "a/.pem", false, true },
		{ "a/*.pem", "a/b/c.pem", false, false },
		{ "a/b", "x/a/b", false, false },
		{ "a/**/b", "a/b", false, true },
		{ "a/**/b", "a/x/y/b", false, true },
		{ "**/a/b", "a/a/b", false, true },
		{ "a/**", "a", true, false },
		{ "a/**", "a/b/c", false, true },
		{ "build/", "x/build", true, true },
		{ "build/", "x/build", false, false },
		{ "app/[id]/x", "app/[id]/x", false, true },
		{ "app/[id]/x", "app/d/x", false, true },
		{ "\\!a", "!a", false, true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(error) struct error error = { 0 };
		AUTO(pattern) struct pattern pattern = { 0 };

		assert_int_equal(pattern_compile(cases[i].pattern, &pattern, &error), 0);
		if (pattern_matches(&pattern, cases[i].path, cases[i].is_directory) !=
		    cases[i].matches)
			fail_msg("%s against %s", cases[i].pattern, cases[i].path);
	}
}

static void patterns_that_name_nothing_inside_are_refused(void **state)
{
	static const char *const texts[] = { "", ".", "./", "/", "!a", "../a", "a/../b" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		AUTO(error) struct error error = { 0 };
		AUTO(pattern) struct pattern pattern = { 0 };

		assert_int_equal(pattern_compile(texts[i], &pattern, &error), -1);
		assert_int_equal(error.faults.count, 1);
	}
}

static void a_literal_is_printable_unsuspected_and_matches_just_its_path(void **state)
{
	static const char alphabet[] = "ax0 \t\n\xff#$!*?[]{}\\,;|:^~+()\"'";
	unsigned seed = 1;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		char path[8] = "";
		AUTO(error) struct error error = { 0 };
		AUTO(pattern) struct pattern pattern = { 0 };
		AUTO(foreign_reading) struct foreign_reading reading = { 0 };

		for (int i = rand_r(&seed) % 7; i >= 0; i--)
			path[i] = alphabet[(size_t)rand_r(&seed) % strlen(alphabet)];

		AUTO(string) char *text = pattern_literal(path);
		AUTO(string) char *deeper = xasprintf("a/%s", path);
		AUTO(string) char *longer = xasprintf("%sa", path);

		assert_owned_equal(text_escape(text), text);
		foreign_read((struct foreign_value){ text, true, false }, &reading);
		if (reading.syntax != FOREIGN_NONE)
			fail_msg("%s is suspected", text);
		assert_int_equal(pattern_compile(text, &pattern, &error), 0);
		assert_owned_equal(pattern_path(&pattern), path);
		assert_true(pattern_matches(&pattern, path, false));
		assert_false(pattern_matches(&pattern, deeper, false));
		assert_false(pattern_matches(&pattern, longer, false));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(patterns_match_as_in_gitignore),
		cmocka_unit_test(patterns_that_name_nothing_inside_are_refused),
		cmocka_unit_test(a_literal_is_printable_unsuspected_and_matches_just_its_path),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/unit/unit.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"

static void paths_are_cleaned_as_text(void **state)
{
	static const char *const cases[][2] = {
		{ "", "." },
		{ "/", "/" },
		{ "//a//b/./", "/a/b" },
		{ "/a/../..", "/" },
		{ "a/..", "." },
		{ "../a/../../b", "../../b" },
		{ "a/b/../c", "a/c" },
		{ "/a/b/../../c", "/c" },
		{ "...", "..." },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_owned_equal(path_clean(cases[i][0]), cases[i][1]);
}

static void below_compares_whole_components(void **state)
{
	(void)state;
	assert_string_equal(path_below("/a/b/c", "/a"), "b/c");
	assert_string_equal(path_below("/a", "/a"), ".");
	assert_string_equal(path_below("/a", "/"), "a");
	assert_string_equal(path_below("a/b", "."), "a/b");
	assert_null(path_below("/ab", "/a"));
	assert_null(path_below("../a", "."));
	assert_true(path_compare("/a/z", "/a-b") < 0);
	assert_true(path_compare("/a", "/a/b") < 0);
}

static void names_are_escaped(void **state)
{
	(void)state;
	assert_owned_equal(text_escape("caf\xc3\xa9\n\x1b[0m\xff"),
			   "caf\xc3\xa9\\x0a\\x1b[0m\\xff");
	assert_owned_equal(text_escape("\xc2\x9b"), "\\xc2\\x9b");
	assert_owned_equal(text_utf8("a\n\xc3"), "a\n\\xc3");
	assert_owned_equal(text_utf8("\xed\xa0\x80"), "\\xed\\xa0\\x80");
	assert_owned_equal(text_utf8("\xf4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");
	assert_owned_equal(text_quote("/a/b.c"), "/a/b.c");
	assert_owned_equal(text_quote("it's"), "'it'\\''s'");
	assert_owned_equal(text_quote(""), "''");
}

static void only_near_words_are_suggested(void **state)
{
	struct suggestion near = { .word = "Workspce" };
	struct suggestion far = { .word = "colour" };

	(void)state;
	text_suggest(&near, "network");
	text_suggest(&near, "workspace");
	text_suggest(&far, "workspace");
	assert_string_equal(near.best, "workspace");
	assert_null(far.best);
}

static void a_shortage_of_descriptors_has_its_own_hint(void **state)
{
	static const struct {
		int number;
		const char *hint;
	} cases[] = {
		{ EMFILE, "ulimit -Hn" },
		{ ETOOMANYREFS, "end the process" },
		{ ENOENT, "mount /proc" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO(error) struct error error = { 0 };

		errno = cases[i].number;
		error_errno(&error, ERROR_IO, "can't open /proc");
		error_hint(&error, "mount /proc");
		assert_non_null(strstr(error.faults.items[0].hint, cases[i].hint));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_are_cleaned_as_text),
		cmocka_unit_test(below_compares_whole_components),
		cmocka_unit_test(names_are_escaped),
		cmocka_unit_test(only_near_words_are_suggested),
		cmocka_unit_test(a_shortage_of_descriptors_has_its_own_hint),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "launcher/net/rules.h"

#include <string.h>

#include "tests/unit/unit.h"

static void assert_private(const char *const *texts, size_t count, bool expected)
{
	for (size_t i = 0; i < count; i++) {
		union address address;

		assert_true(address_parse(texts[i], 0, &address));
		if (address_is_private(&address) != expected)
			fail_msg("%s is in the wrong class", texts[i]);
	}
}

static void private_ranges_hold_to_their_edges(void **state)
{
	static const char *const texts[] = {
		"0.0.0.0",
		"0.255.255.255",
		"10.0.0.0",
		"10.255.255.255",
		"100.64.0.0",
		"100.127.255.255",
		"127.0.0.1",
		"127.255.255.255",
		"169.254.0.0",
		"169.254.255.255",
		"172.16.0.0",
		"172.31.255.255",
		"192.0.0.192",
		"192.168.0.0",
		"192.168.255.255",
		"224.0.0.0",
		"255.255.255.255",
		"::",
		"::1",
		"fc00::",
		"fdff:ffff::1",
		"fe80::1",
		"febf::1",
		"fec0::1",
		"ff02::1",
	};

	(void)state;
	assert_private(texts, ARRAY_SIZE(texts), true);
}

static void their_neighbours_are_public(void **state)
{
	static const char *const texts[] = {
		"1.0.0.0",     "9.255.255.255",   "11.0.0.0",    "100.63.255.255",
		"100.128.0.0", "126.255.255.255", "128.0.0.0",   "169.253.255.255",
		"169.255.0.0", "172.15.255.255",  "172.32.0.0",  "192.167.255.255",
		"192.169.0.0", "223.255.255.255", "2001:db8::1", "fbff::1",
	};

	(void)state;
	assert_private(texts, ARRAY_SIZE(texts), false);
}

static void a_wrapped_address_is_judged_by_what_it_wraps(void **state)
{
	static const char *const private[] = { "::ffff:127.0.0.1", "::ffff:169.254.1.1",
					       "::10.0.0.1",       "64:ff9b::192.168.0.1",
					       "64:ff9b:1::1",     "2002:a00:1::" };
	static const char *const public[] = { "::ffff:203.0.113.7", "64:ff9b::203.0.113.7",
					      "2002:cb00:7107::" };

	(void)state;
	assert_private(private, ARRAY_SIZE(private), true);
	assert_private(public, ARRAY_SIZE(public), false);
}

static void names_are_cleaned_or_refused(void **state)
{
	static const char *const bad[] = { "",    ".",   ".a",         "a..b",       "a..",
					   "-a",  "a b", "a\r\nb",     "a:1",        "a@b",
					   "a/b", "*.a", "\xc3\xa9.a", "203.0.113.7" };
	char name[NAME_SIZE];
	char longest[NAME_SIZE] = "";

	(void)state;
	assert_true(rules_clean_name("_Api-1.Example.COM.", name));
	assert_string_equal(name, "_api-1.example.com");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(rules_clean_name(bad[i], name));
	memset(longest, 'a', 253);
	assert_true(rules_clean_name(longest, name));
	longest[253] = 'a';
	assert_false(rules_clean_name(longest, name));
}

static void a_rule_gives_only_its_own_host_and_port(void **state)
{
	struct grant items[] = {
		{ GRANT_ALLOW, .host = "*.example.com", .port = 443 },
		{ GRANT_ALLOW, .host = "git.example.com", .port = 22, .private = true },
		{ GRANT_ALLOW, .host = "*.113.7", .port = 80 },
	};
	const struct grants grants = { .items = items, .count = ARRAY_SIZE(items) };

	(void)state;
	assert_int_equal(rules_permit(&grants, "a.b.example.com", 443), PERMIT_PUBLIC);
	assert_int_equal(rules_permit(&grants, "a.example.com", 0), PERMIT_PUBLIC);
	assert_int_equal(rules_permit(&grants, "git.example.com", 22), PERMIT_PRIVATE);
	assert_int_equal(rules_permit(&grants, "git.example.com", 443), PERMIT_PUBLIC);
	assert_int_equal(rules_permit(&grants, "a.example.com", 22), PERMIT_NONE);
	assert_int_equal(rules_permit(&grants, "a.git.example.com", 22), PERMIT_NONE);
	assert_int_equal(rules_permit(&grants, "example.com", 0), PERMIT_NONE);
	assert_int_equal(rules_permit(&grants, "badexample.com", 0), PERMIT_NONE);
	assert_int_equal(rules_permit(&grants, "a.example.com.test", 0), PERMIT_NONE);
	assert_int_equal(rules_permit(&grants, "203.0.113.7", 80), PERMIT_NONE);
}

static void no_proxy_is_read_as_people_write_it(void **state)
{
	static const struct {
		const char *no_proxy;
		const char *host;
		bool skips;
	} cases[] = {
		{ "", "a.test", false },
		{ "*", "a.test", true },
		{ "b.test, A.Test.", "a.test", true },
		{ "a.test", "x.a.test", true },
		{ ".a.test", "a.test", true },
		{ "*.a.test", "x.a.test", true },
		{ "a.test", "bada.test", false },
		{ "a.test:443", "a.test", true },
		{ "a.test:80", "a.test", false },
		{ ":,[,],:443,.,/", "a.test", false },
		{ "203.0.113.0/25", "203.0.113.127", true },
		{ "203.0.113.0/25", "203.0.113.128", false },
		{ "203.0.113.0/33", "203.0.113.0", false },
		{ "113.7", "203.0.113.7", false },
		{ "2001:db8::/32", "2001:db8::7", true },
		{ "[2001:db8::7]:443", "2001:db8::7", true },
		{ "[2001:db8::7]:80", "2001:db8::7", false },
		{ "", "localhost", true },
		{ "", "::1", true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (rules_skip_proxy(cases[i].no_proxy, cases[i].host, 443) != cases[i].skips)
			fail_msg("no_proxy=%s for %s", cases[i].no_proxy, cases[i].host);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(private_ranges_hold_to_their_edges),
		cmocka_unit_test(their_neighbours_are_public),
		cmocka_unit_test(a_wrapped_address_is_judged_by_what_it_wraps),
		cmocka_unit_test(names_are_cleaned_or_refused),
		cmocka_unit_test(a_rule_gives_only_its_own_host_and_port),
		cmocka_unit_test(no_proxy_is_read_as_people_write_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

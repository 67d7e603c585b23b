/* One file's text to a policy. Layers and flags are in tests/policy.bats. */
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/expand.h"
#include "policy/profile.h"
#include "tests/policy-text.h"
#include "tests/unit/unit.h"

static const char bare[] = "[policy]\nbase = none\n";

static struct policy *load_sound(const char *text)
{
	AUTO(error) struct error error = { 0 };
	struct policy *policy = load_text(text, &error);

	VEC_EACH (fault, &error.faults)
		fail_msg("line %u: %s, in:\n%s", fault->line, fault->message, text);
	return policy;
}

/* `text` means `expected`, and so does `expected`. */
static void assert_means(const char *text, const char *expected)
{
	AUTO(string) char *whole = xasprintf("%s%s", bare, text);
	AUTO(string) char *whole_expected = xasprintf("%s%s", bare, expected);
	AUTO(policy) struct policy *policy = load_sound(whole);
	AUTO(policy) struct policy *again = load_sound(whole_expected);

	assert_owned_equal(described(policy), whole_expected);
	assert_owned_equal(described(again), whole_expected);
}

static void layout_means_nothing(void **state)
{
	static const char *const texts[] = {
		"[mounts]\r\nro,optional = /a b\r\n",
		"[mounts]\rro,optional = /a b",
		"\ufeff[mounts]\nro,optional=/a b",
		"  [ Mounts ] ; note\n\n\tRO , Optional : /a b\t# it's a note\n",
		"[mounts]\n\u00a0\u00a0ro,optional\u00a0=\u00a0/a b\u00a0# note\u200b\n",
		"[home]\n[mounts]\n# ro = /c\n; ro = /d\nro,optional = \"/a b\" # \"note\"\n",
		"[mounts]\nro,optional = //x/../a b/.\nro,optional = '/a b/'\n",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_means(texts[i], "[mounts]\nro,optional = '/a b'\n");
}

static void values_expand_except_in_single_quotes(void **state)
{
	(void)state;
	assert_means("[mounts]\nro = ~/a\nro = \"${DATA}x\"/$DATA\nro = '/$DATA'\nro = /5$\n"
		     "ro = /it's # note\nro = /a#b;c\nro = x\nro,optional = $EMPTY/x\n",
		     "[mounts]\nro = /no/home/a\nro = /d[1]x/d[1]\nro = '/$DATA'\nro = '/5$'\n"
		     "ro = \"/it's\"\nro = '/a#b;c'\nro = /usr/x\n");
	assert_means("[env]\nset = A = \"b # c\"\nset = B=~/x\nset = 'C=$DATA'\nset = D=\n"
		     "set,optional = E=$UNSET\nset = F=$PWD -j 2\n",
		     "[env]\nset = 'A=b # c'\nset = B=/no/home/x\nset = 'C=$DATA'\nset = D=\n"
		     "set = 'F=/usr -j 2'\n");
}

static void a_variable_is_no_wildcard(void **state)
{
	(void)state;
	assert_means("[mounts]\nro,glob = $DATA/*\nhide = $DATA/*.pem\n",
		     "[mounts]\nro,glob = /d\\[1]/*\nhide = /d\\[1]/*.pem\n");
}

static void workspace_lists_may_take_any_way_inside(void **state)
{
	(void)state;
	assert_means("[workspace]\nhide = $DATA/a/\nhide = /d[1]/b\nhide = x/../c\nhide = /w/*.d\n"
		     "tmpfs = ../d[1]/e/\npath = $DATA\ntarget = /w\n",
		     "[workspace]\npath = /d[1]\ntarget = /w\nhide = ./a/\nhide = ./b\nhide = ./c\n"
		     "hide = ./*.d\ntmpfs = e\n");
}

static void an_empty_value_clears_its_own_list(void **state)
{
	(void)state;
	assert_means(
		"[mounts]\nro = /a\nrw = /b\nro =\nro = /c\n[env]\nkeep = A,\u00a0B\nkeep = \"\"\n"
		"[network]\nallow = a.example\nforward = 1\nallow =\nforward =\n",
		"[mounts]\nro = /c\nrw = /b\n");
}

static void hosts_get_one_spelling(void **state)
{
	(void)state;
	assert_means("[network]\nallow = A.Example. https://u:p@b.example/x?y http://c.example:81\n"
		     "allow,private = *.d.example:22, [2001:DB8:0::1]:8 a.example:80\n"
		     "publish = 8080:3000 5:5\n",
		     "[network]\nmode = allowlist\nallow = a.example:443\nallow = a.example:80\n"
		     "allow = b.example:443\nallow = c.example:81\nallow,private = *.d.example:22\n"
		     "allow,private = [2001:db8::1]:8\nallow,private = a.example:80\n"
		     "publish = 8080:3000\npublish = 5\n");
}

static void each_setting_reaches_its_field(void **state)
{
	AUTO(policy)
	struct policy *policy = load_sound(
		"[limits]\ntimeout = 1ns\ngrace = 2ns\ncpu-time = 3ns\nmemory = 4\nprocesses = 5\n"
		"file-size = 6\ntmp-size = 7\noutput = 8\nstack = 9\nopen-files = 10\ncgroup = require\n"
		"[workspace]\nmode = overlay\ngit = open\n[network]\nmode = host\nallow = a.example\n"
		"[seccomp]\nmultiarch = TRUE\n[output]\nstdout = o\nstderr = e\n");
	const struct limits_policy *limits = &policy->limits;
	const uint64_t values[] = {
		limits->timeout.value,    limits->grace.value,     limits->cpu_time.value,
		limits->memory.value,     limits->processes.value, limits->file_size.value,
		limits->tmp_size.value,   limits->output.value,    limits->stack.value,
		limits->open_files.value,
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		assert_int_equal(values[i], i + 1);
	assert_int_equal(limits->cgroup, CGROUP_REQUIRE);
	assert_int_equal(limits->memory.from.origin.line, 5);
	assert_int_equal(policy->workspace.mount.mode, MOUNT_OVERLAY);
	assert_true(policy->workspace.mount.from.built_in);
	assert_int_equal(policy->workspace.git, GIT_OPEN);
	assert_int_equal(policy->network.mode, NETWORK_HOST);
	assert_true(policy->seccomp.multiarch.value && !policy->seccomp.nested_sandboxes.value);
	assert_string_equal(policy->output.stdout_file.value, "/usr/o");
	assert_string_equal(policy->output.stderr_file.value, "/usr/e");
}

static void faulty_lines_are_left_out_and_listed_in_order(void **state)
{
	AUTO(error) struct error error = { 0 };
	AUTO(policy)
	struct policy *policy =
		load_text("[mounts]\nro = /a\nrw = /a\nrx = /b\n[mountz]\nro = /c\n[limits]\n"
			  "memory = 1K\nmemory = 2K\noops\n[policy]\nbase = none\n",
			  &error);
	static const unsigned lines[] = { 3, 4, 5, 9, 10 };

	(void)state;
	assert_int_equal(error.faults.count, ARRAY_SIZE(lines));
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_int_equal(error.faults.items[i].line, lines[i]);
	assert_owned_equal(described(policy),
			   "[policy]\nbase = none\n[mounts]\nro = /a\n[limits]\nmemory = 1K\n");
}

static void every_built_in_profile_loads_and_reads_back(void **state)
{
	(void)state;
	for (const struct profile_text *profile = profile_texts; profile->name; profile++) {
		AUTO(string) char *text = xasprintf("[policy]\ninclude = %s\n", profile->name);
		AUTO(policy) struct policy *policy = load_sound(text);
		AUTO(string) char *lines = described(policy);

		assert_true(text_starts_with(profile->text, "# "));
		assert_means(lines + strlen(bare), lines + strlen(bare));
	}
}

static const char *pick(unsigned *seed, const char *const *choices, size_t count)
{
	return choices[(size_t)rand_r(seed) % count];
}

static char *random_name(unsigned *seed)
{
	static const char *const pieces[] = {
		"a",      " ",      "\t",   "#",    ";",
		"'",      "\"",     "$",    "${",   "$HOME",
		"~",      "=",      ":",    ",",    "\\",
		"[",      "]",      "*",    "!",    "\u00e9",
		"\u00a0", "\u201c", "\xff", "\x01", "0123456789012345678901234567890123456789",
	};
	struct buffer name = { 0 };

	for (int left = 1 + rand_r(seed) % 40; left > 0; left--)
		buffer_printf(&name, "%s", pick(seed, pieces, ARRAY_SIZE(pieces)));
	return buffer_take(&name);
}

static void add_line(struct buffer *text, unsigned *seed, const char *key, const char *value)
{
	static const char *const spaces[] = { "", " ", "\t", "   ", "\u00a0" };
	static const char *const signs[] = { "=", " = ", ": ", "\t=\t" };
	static const char *const ends[] = { "\n", "\r\n", " # it's \"so\"\n", "\t; '\r\n\n" };
	AUTO(string) char *quoted = expand_quote(value);

	buffer_printf(text, "%s%s", pick(seed, spaces, ARRAY_SIZE(spaces)), key);
	buffer_printf(text, "%s%s", pick(seed, signs, ARRAY_SIZE(signs)), quoted);
	buffer_printf(text, "%s", pick(seed, ends, ARRAY_SIZE(ends)));
}

static void any_text_can_be_written_and_arrives_whole(void **state)
{
	unsigned seed = 1;

	(void)state;
	for (int round = 0; round < 2000; round++) {
		AUTO(string) char *name = random_name(&seed);
		AUTO(string) char *assignment = xasprintf("A=%s", name);
		AUTO(string) char *path = path_join("/usr", name);
		AUTO(buffer) struct buffer text = { 0 };

		buffer_printf(&text, "%s[mounts]\n", bare);
		add_line(&text, &seed, "ro", name);
		buffer_printf(&text, "[env]\n");
		add_line(&text, &seed, "set", assignment);

		AUTO(policy) struct policy *policy = load_sound(text.data);
		AUTO(string) char *lines = described(policy);

		assert_int_equal(policy->mounts.count, 1);
		assert_string_equal(policy->mounts.items[0].source, path);
		assert_string_equal(policy->env.set.items[0].text, assignment);
		assert_means(lines + strlen(bare), lines + strlen(bare));
	}
}

static int set_scene(void **state)
{
	(void)state;
	return chdir("/usr") | clearenv() | setenv("HOME", "/no/home", 1) |
	       setenv("DATA", "/d[1]", 1) | setenv("EMPTY", "", 1) | setenv("PWD", "/stale", 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(layout_means_nothing),
		cmocka_unit_test(values_expand_except_in_single_quotes),
		cmocka_unit_test(a_variable_is_no_wildcard),
		cmocka_unit_test(workspace_lists_may_take_any_way_inside),
		cmocka_unit_test(an_empty_value_clears_its_own_list),
		cmocka_unit_test(hosts_get_one_spelling),
		cmocka_unit_test(each_setting_reaches_its_field),
		cmocka_unit_test(faulty_lines_are_left_out_and_listed_in_order),
		cmocka_unit_test(every_built_in_profile_loads_and_reads_back),
		cmocka_unit_test(any_text_can_be_written_and_arrives_whole),
	};

	return cmocka_run_group_tests(tests, set_scene, NULL);
}

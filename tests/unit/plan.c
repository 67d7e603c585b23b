/* Plans from sources that are made by hand: none of these paths exists. */
#include "tests/unit/unit.h"

#include <string.h>

#include "base/path.h"
#include "launcher/mount/plan.h"

static const struct provenance by_user = { .origin = { "policy.ini", 1 }, .layer = 1 };
static const struct plan_options usual = { .tmp_size = LIMIT_NONE };

struct fixture {
	struct sources *sources;
	struct mount_rule rules[64];
	size_t rule_count;
	struct plan *plan;
	struct error error;
};

static void fixture_cleanup(struct fixture *fixture)
{
	plan_cleanup(&fixture->plan);
	sources_cleanup(&fixture->sources);
	error_cleanup(&fixture->error);
}

static struct fixture fixture_empty(void)
{
	struct sources *sources = xcalloc(1, sizeof(*sources));

	sources->home_lock = -1;
	return (struct fixture){ .sources = sources };
}

/* A directory that the user's policy names. */
static struct source *host(struct fixture *fixture, enum mount_mode mode, const char *path,
			   const char *target)
{
	struct source *source = sources_add(fixture->sources, SOURCE_HOST, target);

	assert_true(fixture->rule_count < ARRAY_SIZE(fixture->rules));
	fixture->rules[fixture->rule_count] = (struct mount_rule){ .mode = mode };
	source->rule = &fixture->rules[fixture->rule_count++];
	source->mode = mode;
	source->path = xstrdup(path);
	source->status.st_mode = S_IFDIR;
	source->from = by_user;
	return source;
}

static struct mount_rule *last_rule(struct fixture *fixture)
{
	return &fixture->rules[fixture->rule_count - 1];
}

static struct protection *protect(struct fixture *fixture, enum protection_kind kind,
				  const char *path, mode_t type)
{
	return VEC_PUSH(&fixture->sources->protections,
			(struct protection){ .kind = kind,
					     .path = xstrdup(path),
					     .fd = -1,
					     .status.st_mode = type,
					     .reason = xstrdup("a rule"),
					     .from = by_user });
}

static int build(struct fixture *fixture, struct plan_options options)
{
	plan_cleanup(&fixture->plan);
	error_cleanup(&fixture->error);
	return plan_build(fixture->sources, options, &fixture->plan, &fixture->error);
}

/* A line for each operation: who mounts it, its kind, its target, its parent and its anchors. */
static char *describe(const struct plan *plan)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "%s", "");
	VEC_EACH (op, &plan->ops) {
		buffer_printf(&text, "%s %s %s", op->attached ? "attach" : "bwrap",
			      op_kind_name(op->kind), op->target);
		if (op->parent)
			buffer_printf(&text, " in %s", op->parent->target);
		VEC_EACH (anchor, &op->anchors)
			buffer_printf(&text, " +%s", *anchor);
		buffer_printf(&text, "\n");
	}
	return buffer_take(&text);
}

static void assert_plan(struct fixture *fixture, struct plan_options options, const char *expected)
{
	assert_int_equal(build(fixture, options), 0);
	assert_owned_equal(describe(fixture->plan), expected);
}

static void assert_refused(struct fixture *fixture, enum error_code code, size_t count)
{
	assert_int_equal(build(fixture, usual), -1);
	assert_int_equal(fixture->error.faults.count, count);
	VEC_EACH (fault, &fixture->error.faults)
		assert_int_equal(fault->code, code);
}

static void each_source_has_one_resolved_kind(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/rw", "/rw");
	host(&f, MOUNT_RO, "/h/ro", "/ro");
	host(&f, MOUNT_SOCKET, "/h/socket", "/socket")->status.st_mode = S_IFSOCK;
	host(&f, MOUNT_DEVICE, "/h/device", "/device")->status.st_mode = S_IFCHR;
	host(&f, MOUNT_OVERLAY, "/h/overlay", "/overlay");
	host(&f, MOUNT_OVERLAY, "/h/frozen", "/frozen");
	last_rule(&f)->freeze = true;
	sources_add(f.sources, SOURCE_TMPFS, "/tmp");
	sources_add(f.sources, SOURCE_PROC, "/proc");
	sources_add(f.sources, SOURCE_DEV, "/dev");
	sources_add(f.sources, SOURCE_LINK, "/link");
	sources_add(f.sources, SOURCE_COPY, "/copy");
	sources_add(f.sources, SOURCE_COPY, "/ro/copy")->replaces = true;
	assert_plan(&f, usual,
		    "attach file /copy\n"
		    "attach dev /dev\n"
		    "bwrap device /device\n"
		    "bwrap bind /frozen\n"
		    "attach symlink /link\n"
		    "attach overlay /overlay\n"
		    "bwrap proc /proc\n"
		    "bwrap ro-bind /ro\n"
		    "attach file-mount /ro/copy in /ro\n"
		    "bwrap bind /rw\n"
		    "bwrap ro-bind /socket\n"
		    "attach tmpfs /tmp\n");
}

static void only_the_workspace_becomes_a_draft(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	f.sources->workspace = host(&f, MOUNT_OVERLAY, "/h/w", "/w");
	host(&f, MOUNT_OVERLAY, "/h/cache", "/cache");
	assert_plan(&f, usual, "attach overlay /cache\nattach overlay /w\n");
	f.sources->workspace->draft.use = DRAFT_CHANGE;
	assert_plan(&f, usual, "attach overlay /cache\nattach draft /w\n");
	f.sources->workspace->draft.use = DRAFT_VIEW_READ_ONLY;
	assert_plan(&f, usual, "attach overlay /cache\nattach ro-draft /w\n");
}

static void a_protection_holds_through_every_mount_of_its_path(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w");
	host(&f, MOUNT_RO, "/h/w", "/again");
	host(&f, MOUNT_RW, "/h/w/golden/part", "/part");
	protect(&f, PROTECT_HIDE, "/h/w/file", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/private", S_IFDIR);
	protect(&f, PROTECT_HIDE, "/h/w/private/needless", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w2/elsewhere", S_IFREG);
	protect(&f, PROTECT_READ_ONLY, "/h/w/golden", S_IFDIR);
	protect(&f, PROTECT_READ_ONLY, "/h/w/golden/needless", S_IFREG);
	protect(&f, PROTECT_READ_ONLY, "/h/w/link", S_IFLNK);
	assert_plan(&f, usual,
		    "bwrap ro-bind /again\n"
		    "attach hide-file /again/file in /again\n"
		    "attach hide-directory /again/private in /again\n"
		    "bwrap ro-bind /part\n"
		    "bwrap bind /w\n"
		    "attach hide-file /w/file in /w\n"
		    "attach ro-bind /w/golden in /w\n"
		    "attach rebind /w/link in /w\n"
		    "attach hide-directory /w/private in /w\n");
}

static void all_below_what_is_attached_or_the_hosts_is_attached(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	sources_add(f.sources, SOURCE_TMPFS, "/tmp");
	host(&f, MOUNT_RW, "/h/w", "/tmp/w");
	host(&f, MOUNT_RO, "/h/in", "/tmp/w/in");
	host(&f, MOUNT_RO, "/h/tool", "/tool")->from.built_in = true;
	last_rule(&f)->optional = true;
	host(&f, MOUNT_RO, "/h/mine", "/tool/mine");
	host(&f, MOUNT_RO, "/h/optional", "/users");
	last_rule(&f)->optional = true;
	host(&f, MOUNT_MIRROR, "/usr", "/usr")->mode = MOUNT_RO;
	host(&f, MOUNT_MIRROR, "/vmlinuz", "/vmlinuz")->status.st_mode = S_IFREG;
	assert_plan(&f, usual,
		    "bwrap tmpfs /tmp\n"
		    "bwrap bind /tmp/w in /tmp\n"
		    "attach ro-bind /tmp/w/in in /tmp/w\n"
		    "attach ro-bind /tool\n"
		    "attach ro-bind /tool/mine in /tool\n"
		    "bwrap ro-bind /users\n"
		    "bwrap ro-bind /usr\n"
		    "attach ro-bind /vmlinuz\n");
	assert_int_equal(build(&f, (struct plan_options){ .tmp_size = 4096 }), 0);
	assert_true(plan_deciding(f.plan, "/tmp")->attached);
	assert_true(plan_deciding(f.plan, "/tmp/w")->attached);
}

static void a_directory_comes_right_before_all_that_is_below_it(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();
	static const char *const targets[] = { "/a-b", "/a/b/c", "/ab", "/a", "/a.b", "/a/b-c" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		sources_add(f.sources, SOURCE_TMPFS, targets[i]);
	assert_plan(&f, usual,
		    "attach tmpfs /a\n"
		    "attach tmpfs /a/b/c in /a\n"
		    "attach tmpfs /a/b-c in /a\n"
		    "attach tmpfs /a-b\n"
		    "attach tmpfs /a.b\n"
		    "attach tmpfs /ab\n");
}

static void only_a_writable_bind_has_anchors_and_each_once(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w");
	host(&f, MOUNT_OVERLAY, "/h/o", "/o");
	host(&f, MOUNT_RO, "/h/in", "/w/d/in");
	protect(&f, PROTECT_HIDE, "/h/o/a/x", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/in/a/x", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/a/z", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/a/b/x", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/a/c/x", S_IFREG);
	assert_plan(&f, usual,
		    "attach overlay /o\n"
		    "attach hide-file /o/a/x in /o\n"
		    "bwrap bind /w +/w/a +/w/a/b +/w/a/c +/w/d\n"
		    "attach hide-file /w/a/b/x in /w\n"
		    "attach hide-file /w/a/c/x in /w\n"
		    "attach hide-file /w/a/z in /w\n"
		    "attach ro-bind /w/d/in in /w\n"
		    "attach hide-file /w/d/in/a/x in /w/d/in\n");
}

static void on_a_tie_a_mount_beats_a_hide_and_read_only_beats_writable(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w");
	protect(&f, PROTECT_READ_ONLY, "/h/w/both", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/both", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/replaced", S_IFDIR);
	host(&f, MOUNT_RO, "/h/stand-in", "/w/replaced");
	protect(&f, PROTECT_READ_ONLY, "/h/w/rw", S_IFDIR);
	host(&f, MOUNT_RW, "/h/other", "/w/rw");
	protect(&f, PROTECT_READ_ONLY, "/h/w/tmp", S_IFDIR);
	sources_add(f.sources, SOURCE_TMPFS, "/w/tmp");
	assert_plan(&f, usual,
		    "bwrap bind /w\n"
		    "attach hide-file /w/both in /w\n"
		    "attach ro-bind /w/replaced in /w\n"
		    "attach ro-bind /w/rw in /w\n"
		    "attach ro-bind /w/tmp in /w\n");
	assert_string_equal(plan_deciding(f.plan, "/w/rw")->source->path, "/h/other");
	assert_true(plan_deciding(f.plan, "/w/tmp")->protects);
}

static void a_mount_opens_part_of_a_read_only_path_only_in_its_place(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w");
	protect(&f, PROTECT_READ_ONLY, "/h/w/a", S_IFDIR);
	host(&f, MOUNT_RW, "/h/w/a/b", "/w/a/b");
	host(&f, MOUNT_RW, "/h/w/a/b", "/second");
	assert_plan(&f, usual,
		    "bwrap ro-bind /second\n"
		    "bwrap bind /w\n"
		    "attach ro-bind /w/a in /w\n"
		    "attach bind /w/a/b in /w/a\n");
}

static void of_two_rules_for_one_path_the_later_layer_is_named(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w");
	protect(&f, PROTECT_HIDE, "/h/w/x", S_IFREG)->from.layer = 1;
	protect(&f, PROTECT_HIDE, "/h/w/x", S_IFREG)->from.layer = 3;
	protect(&f, PROTECT_HIDE, "/h/w/x", S_IFREG)->from.layer = 2;
	assert_plan(&f, usual, "bwrap bind /w\nattach hide-file /w/x in /w\n");
	assert_int_equal(plan_deciding(f.plan, "/w/x")->protection->from.layer, 3);
}

static void an_omitted_target_goes_with_all_below_it_and_its_anchors(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();
	AUTO(strings) struct strings omitted = { 0 };

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w");
	host(&f, MOUNT_RO, "/h/in", "/w/a/in");
	protect(&f, PROTECT_HIDE, "/h/in/x", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/b", S_IFREG);
	protect(&f, PROTECT_HIDE, "/h/w/b-c", S_IFREG);
	strings_split(&omitted, "/v /w/a/in /w/a/in/x /w/b /x", " ");
	assert_plan(&f, (struct plan_options){ .tmp_size = LIMIT_NONE, .omitted = &omitted },
		    "bwrap bind /w\nattach hide-file /w/b-c in /w\n");
}

static void each_mount_that_does_not_fit_is_refused_unless_best_effort(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RO, "/h/w", "/w");
	protect(&f, PROTECT_HIDE, "/h/w/private", S_IFDIR);

	struct source *from_hidden = host(&f, MOUNT_RO, "/h/w/private/x", "/x");
	struct source *into_hidden = host(&f, MOUNT_RO, "/h/y", "/w/private/y");

	assert_refused(&f, ERROR_POLICY_CONFLICT, 2);
	from_hidden->best_effort = into_hidden->best_effort = true;

	struct source *missing = host(&f, MOUNT_RO, "/h/z", "/w/z");

	missing->mountpoint_missing = true;
	assert_refused(&f, ERROR_TARGET_INVALID, 1);
	missing->best_effort = true;
	assert_plan(&f, usual, "bwrap ro-bind /w\nattach hide-directory /w/private in /w\n");
}

static void the_limit_counts_anchors_and_not_what_every_sandbox_has(void **state)
{
	AUTO(fixture) struct fixture f = fixture_empty();

	(void)state;
	host(&f, MOUNT_RW, "/h/w", "/w")->from.built_in = true;
	sources_add(f.sources, SOURCE_PROC, "/proc");
	for (int i = 0; i < SOURCES_MAX_MOUNTS / 2; i++) {
		AUTO(string) char *path = xasprintf("/h/w/%d/x", i);

		protect(&f, PROTECT_HIDE, path, S_IFREG);
	}
	assert_int_equal(build(&f, usual), 0);
	protect(&f, PROTECT_HIDE, "/h/w/one-more", S_IFREG);
	assert_refused(&f, ERROR_LIMIT_EXCEEDED, 1);
}

/* Some of the names go on, after a shorter one, with a byte that sorts before the slash. */
static char *random_path(unsigned *seed, int longest)
{
	static const char *const names[] = { "a", "a-", "a.b", "ab", "b" };
	struct buffer path = { 0 };

	for (int left = 1 + rand_r(seed) % longest; left > 0; left--)
		buffer_printf(&path, "/%s", names[(size_t)rand_r(seed) % ARRAY_SIZE(names)]);
	return buffer_take(&path);
}

static void fill_at_random(struct fixture *fixture, unsigned *seed)
{
	static const enum mount_mode modes[] = { MOUNT_RO, MOUNT_RW, MOUNT_OVERLAY, MOUNT_TMPFS };

	for (int left = rand_r(seed) % 40; left > 0; left--) {
		AUTO(string) char *target = random_path(seed, 4);
		AUTO(string) char *path = rand_r(seed) % 2 ? xstrdup(target) : random_path(seed, 2);
		AUTO(string) char *protected = random_path(seed, 4);
		enum mount_mode mode = modes[(size_t)rand_r(seed) % ARRAY_SIZE(modes)];

		protect(fixture, rand_r(seed) % 4 ? PROTECT_READ_ONLY : PROTECT_HIDE, protected,
			S_IFDIR);
		if (sources_find(fixture->sources, target))
			continue;
		if (mode == MOUNT_TMPFS)
			sources_add(fixture->sources, SOURCE_TMPFS, target);
		else
			host(fixture, mode, path, target);
	}
}

static const struct mount_op *deciding_by_search(const struct plan *plan, const char *path)
{
	const struct mount_op *found = NULL;

	VEC_EACH (op, &plan->ops)
		if (path_within(path, op->target) &&
		    (!found || strlen(op->target) > strlen(found->target)))
			found = op;
	return found;
}

static void assert_well_formed(const struct plan *plan, const struct mount_op *op)
{
	AUTO(string) char *above = path_parent(op->target);

	assert_ptr_equal(plan_deciding(plan, op->target), op);
	assert_ptr_equal(op->parent, deciding_by_search(plan, above));
	assert_true(op == plan->ops.items || path_compare(op[-1].target, op->target) < 0);
	assert_true(!op->parent || !op_hides(op->parent));
	assert_true(!op->parent || !op->parent->attached || op->attached);
	for (size_t i = 1; i < op->anchors.count; i++)
		assert_true(path_compare(op->anchors.items[i - 1], op->anchors.items[i]) < 0);
	if (op->parent && op->parent->kind == OP_BIND && strcmp(above, op->parent->target) != 0)
		assert_true(strings_contain(&op->parent->anchors, above));
}

static void in_random_trees_what_decides_is_what_a_linear_search_finds(void **state)
{
	size_t decided = 0;

	(void)state;
	for (unsigned round = 0; round < 1000; round++) {
		AUTO(fixture) struct fixture f = fixture_empty();
		unsigned seed = round;

		fill_at_random(&f, &seed);
		/* A plan with faults lacks those mounts, and is otherwise whole. */
		build(&f, usual);
		VEC_EACH (op, &f.plan->ops)
			assert_well_formed(f.plan, op);
		assert_null(plan_deciding(f.plan, "/"));
		for (int i = 0; i < 100; i++) {
			AUTO(string) char *path = random_path(&seed, 6);
			const struct mount_op *op = plan_deciding(f.plan, path);

			if (op != deciding_by_search(f.plan, path))
				fail_msg("seed %u, path %s", round, path);
			decided += op != NULL;
		}
	}
	assert_true(decided > 10000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_source_has_one_resolved_kind),
		cmocka_unit_test(only_the_workspace_becomes_a_draft),
		cmocka_unit_test(a_protection_holds_through_every_mount_of_its_path),
		cmocka_unit_test(all_below_what_is_attached_or_the_hosts_is_attached),
		cmocka_unit_test(a_directory_comes_right_before_all_that_is_below_it),
		cmocka_unit_test(only_a_writable_bind_has_anchors_and_each_once),
		cmocka_unit_test(on_a_tie_a_mount_beats_a_hide_and_read_only_beats_writable),
		cmocka_unit_test(a_mount_opens_part_of_a_read_only_path_only_in_its_place),
		cmocka_unit_test(of_two_rules_for_one_path_the_later_layer_is_named),
		cmocka_unit_test(an_omitted_target_goes_with_all_below_it_and_its_anchors),
		cmocka_unit_test(each_mount_that_does_not_fit_is_refused_unless_best_effort),
		cmocka_unit_test(the_limit_counts_anchors_and_not_what_every_sandbox_has),
		cmocka_unit_test(in_random_trees_what_decides_is_what_a_linear_search_finds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

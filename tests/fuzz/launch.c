/* The input's first line names a file that a launch reads, and the rest is its content. */
#include "launcher/launch/launch.h"

#include <stdio.h>

#include "base/text.h"
#include "launcher/git/session.h"
#include "launcher/git/trace.h"
#include "launcher/toolchain/conffiles.h"
#include "launcher/toolchain/etc-cache.h"
#include "tests/fuzz/files.h"

#define GIT "home/project/.git/"

int LLVMFuzzerInitialize(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
uid_t __wrap_getuid(void);

static bool hides_root;

/* The linker puts this in the place of getuid(), as root's launch reads no image's accounts. */
uid_t __wrap_getuid(void)
{
	return hides_root ? 1000 : geteuid();
}

int LLVMFuzzerInitialize(void)
{
	enter_directory("launch");
	write_text(GIT "HEAD", "ref: refs/heads/main\n");
	write_text(GIT "config", "[core]\nrepositoryformatversion = 0\n");
	write_text(GIT "refs/heads/main", "");
	write_text(GIT "hooks/pre-commit", "");
	write_text(GIT "objects/other/objects/info/alternates", "../../../objects\n");
	write_text("home/project/.env", "");
	write_text("image/usr/bin/true", "");
	write_text("trace/" GIT_TRACE_NAME, "cmd_name commit (commit)\n");
	write_text("plain.ini", "[policy]\nbase = none\ninclude = node\n[workspace]\n"
				"path = home/project\nmode = rw\ngit = commit\nhide = .env\n");
	write_text("image.ini", "[policy]\nbase = none\n[system]\nroot = image\n");
	return 0;
}

/* The policy is sound, so no file's content may refuse the launch. */
static void plan(struct launch *launch, const char *policy)
{
	AUTO(error) struct error error = { 0 };
	struct heading heading = { .section = keys_find_section("policy", &error) };
	struct launch_options options = { .purpose = LAUNCH_PLAN, .no_project = true };

	statements_add(&options.statements, &heading, "include", policy,
		       (struct origin){ "--policy", 0 }, &error);
	if (launch_load(launch, options, &error) < 0 || launch_prepare(launch, &error) < 0) {
		fputs(error.faults.items[0].message, stderr);
		abort();
	}
}

static void check_plain(const char *text)
{
	AUTO(launch) struct launch launch = { 0 };

	(void)text;
	plan(&launch, "./plain.ini");
}

/* The fuzzer must not choose files to open. */
static void check_alternates(const char *text)
{
	if (text[0] != '/' && !strstr(text, "\n/") && !strstr(text, ".."))
		check_plain(text);
}

static void check_reflog(const char *text)
{
	AUTO(launch) struct launch launch = { 0 };
	AUTO(git_session) struct git_session session = { 0 };

	(void)text;
	plan(&launch, "./plain.ini");
	git_session_open(&session, &launch.git, launch.plan);
	session.review.reflog_sizes.items[0] = 0;
	session.run.private = fd_open(AT_FDCWD, "trace", O_PATH);
	git_review_finish(&session.review, &session.run);
	/* The repository has no object, so no commit changes anything. */
	if (session.run.notices.count > 0)
		abort();
}

static void check_image(const char *text)
{
	AUTO(launch) struct launch launch = { 0 };

	(void)text;
	hides_root = true;
	plan(&launch, "./image.ini");
	hides_root = false;
	if (!sources_find(launch.sources, "/etc/passwd")->replaces)
		abort();
}

static void check_trust(const char *text)
{
	AUTO(error) struct error error = { 0 };
	AUTO(trust) struct trust trust = { 0 };

	(void)text;
	trust_load(&trust, &error);
	VEC_EACH (entry, &trust.entries)
		if (trust_policy(entry)[0] != '/' || !trust_find(&trust, entry->directory))
			abort();
}

static void check_etc_index(const char *text)
{
	AUTO(etc_entries) struct etc_entries entries = { 0 };

	if (strpbrk(text, "./"))
		return;
	/* There is no tree that it could name. */
	if (etc_cache_open(&entries) >= 0)
		abort();
	VEC_EACH (entry, &entries)
		if (entry->kind != ETC_IGNORED && !text_starts_with(entry->path, "/etc/"))
			abort();
}

static void check_dpkg(const char *text)
{
	AUTO(conffiles) struct conffiles conffiles = { 0 };
	AUTO(string) char *status = xstrdup(text);

	conffiles_parse(&conffiles, status, text, text);
	VEC_EACH (top, &conffiles.tops)
		if (!text_starts_with(*top, "/etc/") || strchr(*top + strlen("/etc/"), '/'))
			abort();
}

static const struct {
	const char *path;
	void (*check)(const char *text);
} files[] = {
	{ GIT "info/exclude", check_plain },
	{ GIT "logs/HEAD", check_reflog },
	{ GIT "objects/info/alternates", check_alternates },
	{ "home/.npmrc", check_plain },
	{ "image/etc/passwd", check_image },
	{ "state/pinwrap/projects/trusted", check_trust },
	{ "state/pinwrap/etc-defaults/index", check_etc_index },
	{ "dpkg", check_dpkg },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		AUTO(buffer) struct buffer content = { 0 };

		if (!is_input_for(files[i].path, data, size, &content))
			continue;
		write_file(files[i].path, content.data, content.length);
		files[i].check(content.data);
		unlink(files[i].path);
	}
	return 0;
}

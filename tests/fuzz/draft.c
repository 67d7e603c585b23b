/*
 * The input's first line names a file of a draft, and the rest is its content. After the line "git"
 * it is what each call of git prints, with a byte 0xff between them.
 */
#include "launcher/draft/commits.h"
#include "launcher/draft/record.h"
#include "launcher/draft/review.h"
#include "launcher/draft/running.h"
#include "tests/fuzz/files.h"

#define DRAFT "state/pinwrap/drafts/one/"

int LLVMFuzzerInitialize(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __wrap_tool_run(const char *const *start, char *const *environment, struct tool_call call,
		    struct error *error);

static const char *const files[] = { "baselines", "early",  "hashes", "modes",
				     "protected", "record", "running" };

static struct buffer good_record;
static struct buffer printed;
static size_t printed_at;

/* The linker puts this in the place of tool_run(). */
int __wrap_tool_run(const char *const *start, char *const *environment, struct tool_call call,
		    struct error *error)
{
	const char *part = printed.data + printed_at;
	const char *end = memchr(part, 0xff, printed.length - printed_at);
	size_t length = end ? (size_t)(end - part) : printed.length - printed_at;

	(void)start;
	(void)environment;
	(void)error;
	printed_at += length + (end != NULL);
	if (call.output)
		buffer_append(call.output, part, length);
	return call.out > 0 ? fd_write_all(call.out, part, length) : 0;
}

int LLVMFuzzerInitialize(void)
{
	enter_directory("draft");
	write_text("workspace/.git/HEAD", "ref: refs/heads/main\n");
	write_text("workspace/changed", "old\n");
	write_text(DRAFT "upper/changed", "new\n");
	write_text(DRAFT "upper/new/file", "");

	AUTO(string) char *workspace = realpath("workspace", NULL);

	record_add(&good_record, "pinwrap-draft %d %s", DRAFT_FORMAT, workspace);
	return 0;
}

static void read_printed(const struct draft *draft, const struct changes *changes)
{
	AUTO(error) struct error error = { 0 };
	AUTO(commits) struct commits commits = { 0 };
	AUTO(leftovers) struct leftovers leftovers = { 0 };

	if (commits_load(draft, &commits, &error) == 0)
		commits_find_leftovers(draft, &commits, changes, &leftovers, &error);

	AUTO(fd) int summary = patch_make(draft, changes, PATCH_STAT, &error);

	if (summary < 0 || commits.ids.count != commits.subjects.count)
		abort();
	/* They become git's arguments. */
	if (commits.head && commits.head[strspn(commits.head, "0123456789abcdef")])
		abort();
}

static void review(bool runs_git)
{
	AUTO(error) struct error error = { 0 };
	AUTO(store) struct draft *draft = NULL;
	AUTO(changes) struct changes changes = { 0 };
	AUTO(protected_paths) struct protected_paths protected = { 0 };

	if (review_open("one", false, &draft, &error) < 0)
		return;
	protected_load(draft, &protected, &error);
	if (review_load(draft, &(struct selection){ 0 }, false, &changes, &error) < 0)
		return;
	VEC_EACH (change, &changes.list)
		if (change->path[0] == '/' || path_has_dotdot(change->path))
			abort();
	if (runs_git)
		read_printed(draft, &changes);
}

/* These two name a directory or a process, which the fuzzer must not get to choose. */
static void read_alone(void)
{
	AUTO(error) struct error error = { 0 };
	AUTO(store) struct draft *draft = store_name("one", &error);
	struct timespec start;

	if (store_find(draft, &error) != 1 ||
	    (store_read_record(draft, &error) == 1 && draft->workspace_path[0] != '/'))
		abort();
	running_find(draft, &start);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool is_alone = false;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		AUTO(string) char *path = xasprintf(DRAFT "%s", files[i]);
		AUTO(buffer) struct buffer content = { 0 };
		bool is_record = strcmp(files[i], "record") == 0;

		unlink(path);
		if (is_input_for(files[i], data, size, &content)) {
			write_file(path, content.data, content.length);
			is_alone = is_record || strcmp(files[i], "running") == 0;
		} else if (is_record) {
			write_file(path, good_record.data, good_record.length);
		}
	}
	buffer_cleanup(&printed);
	printed_at = 0;
	if (is_alone)
		read_alone();
	else
		review(is_input_for("git", data, size, &printed));
	return 0;
}

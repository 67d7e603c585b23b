#include "launcher/draft/commits.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "launcher/draft/bundle.h"
#include "launcher/draft/differ.h"
#include "launcher/draft/record.h"
#include "launcher/git/config.h"
#include "launcher/git/disk.h"
#include "launcher/tree/fault.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char own_ref[] = "refs/heads/draft";

/* In the real repository, as the user would run it there, whatever a hook has put in GIT_DIR. */
static int run_on_host(const struct draft *draft, const struct commits *commits,
		       struct tool_call call, struct error *error)
{
	AUTO(strings) struct strings environment = { 0 };
	AUTO(string) char *path = process_safe_path(draft->workspace_path);

	for (char **variable = environ; *variable; variable++)
		if (!text_starts_with(*variable, "PATH=") &&
		    (!text_starts_with(*variable, "GIT_") ||
		     text_starts_with(*variable, "GIT_CONFIG")))
			strings_add(&environment, *variable);
	strings_take(&environment, xasprintf("PATH=%s", path));
	return tool_run(WORDS(commits->repository.program, "-C", draft->workspace_path, "-c",
			      "protocol.file.allow=always", "-c", "fetch.fsckObjects=true"),
			environment.items, call, error);
}

/* The one line that it prints, or NULL if it exits with 1. Both leave `*line` to the caller. */
static int ask_host(const struct draft *draft, const struct commits *commits,
		    const char *const *words, char **line, struct error *error)
{
	AUTO(buffer) struct buffer output = { 0 };
	int status = run_on_host(
		draft, commits,
		(struct tool_call){ .words = words, .output = &output, .highest_status = 1 },
		error);

	*line = status == 0 && output.length > 0 ? xstrndup(output.data, output.length - 1) : NULL;
	return status < 0 ? -1 : 0;
}

static int borrow_objects(const struct draft *draft, const struct commits *commits,
			  struct error *error)
{
	static const char sha256[] = "[core]\nrepositoryFormatVersion = 1\n"
				     "[extensions]\nobjectFormat = sha256\n";
	const struct repository *repository = &commits->repository;
	AUTO(string) char *named = NULL;
	AUTO(string) char *format = NULL;
	AUTO(buffer) struct buffer shallow = { 0 };

	if (ask_host(draft, commits, WORDS("rev-parse", "--git-common-dir"), &named, error) < 0 ||
	    ask_host(draft, commits, WORDS("rev-parse", "--show-object-format"), &format, error) <
		    0)
		return -1;

	AUTO(string) char *common = path_join(draft->workspace_path, named ? named : ".git");
	AUTO(string) char *objects = path_join(common, "objects");
	AUTO(string) char *quoted = differ_quote(objects);
	AUTO(string) char *shallow_path = path_join(common, "shallow");

	if ((format && strcmp(format, "sha256") == 0 &&
	     repository_append(repository, "config", sha256, error) < 0) ||
	    (git_read_text(shallow_path, &shallow) == 0 && shallow.data &&
	     repository_append(repository, "shallow", shallow.data, error) < 0))
		return -1;
	return repository_append(repository, "objects/info/alternates", quoted, error);
}

/* "git log" of them, the oldest first. A merge is held against each parent, so it hides nothing. */
static int run_log(const struct commits *commits, const char *const *options, struct tool_call call,
		   struct error *error)
{
	AUTO(strings) struct strings words = { 0 };

	strings_split(&words,
		      "log --reverse --topo-order --root --no-renames --no-ext-diff --no-textconv "
		      "--no-mailmap --no-decorate --ignore-submodules=none",
		      " ");
	for (; *options; options++)
		strings_add(&words, *options);
	strings_add(&words, commits->head);
	if (commits->base)
		strings_take(&words, xasprintf("^%s", commits->base));
	call.words = (const char *const *)words.items;
	return repository_run(&commits->repository, call, error);
}

static int list_commits(struct commits *commits, struct error *error)
{
	AUTO(buffer) struct buffer lines = { 0 };
	AUTO(buffer) struct buffer names = { 0 };
	AUTO(strings) struct strings paths = { 0 };

	if (run_log(commits, WORDS("-z", "--format=%H %s"), (struct tool_call){ .output = &lines },
		    error) < 0 ||
	    run_log(commits, WORDS("-z", "-m", "--name-only", "--format="),
		    (struct tool_call){ .output = &names }, error) < 0)
		return -1;
	for (const char *line = NULL; (line = record_next(&lines, line));) {
		if (!bundle_is_id(line, ' '))
			continue;
		strings_take(&commits->ids, xstrndup(line, strcspn(line, " ")));
		strings_add(&commits->subjects, strchr(line, ' ') + 1);
	}
	for (const char *name = NULL; (name = record_next(&names, name));)
		if (*name)
			strings_add(&paths, name);
	strings_sort(&paths);
	VEC_EACH (path, &paths)
		if (path == paths.items || strcmp(path[-1], *path) != 0)
			strings_add(&commits->paths, *path);
	return 0;
}

/* What the bundle can leave out. The draft may not know the host's latest commits. */
static int list_known(const struct draft *draft, const struct commits *commits,
		      struct buffer *known, struct error *error)
{
	struct tool_call call = { .words = WORDS("rev-list", "--max-count=10000", commits->base),
				  .output = &(struct buffer){ 0 } };
	AUTO(strings) struct strings ids = { 0 };

	if (!commits->base)
		return 0;

	int result = run_on_host(draft, commits, call, error);
	AUTO(string) char *text = buffer_take(call.output);

	strings_split(&ids, text, "\n");
	VEC_EACH (id, &ids)
		buffer_printf(known, "^%s\n", *id);
	return result;
}

static int fetch_from_draft(const struct draft *draft, struct commits *commits, struct error *error)
{
	AUTO(fd) int bundle = fd_create(commits->repository.scratch.fd, "bundle", O_RDWR, 0600);
	const struct strings *hidden = &commits->protected.hidden;
	AUTO(buffer) struct buffer known = { 0 };
	AUTO(buffer) struct buffer newest = { 0 };

	if (bundle < 0)
		return fault_write(commits->repository.scratch.path, error);
	if (list_known(draft, commits, &known, error) < 0)
		return -1;

	AUTO(fd) int first = fd_from_bytes(known.data, known.length);
	AUTO(fd) int second = fd_from_bytes(known.data, known.length);
	struct tool_call any = { .words = WORDS("rev-list", "-1", "--ignore-missing", "HEAD",
						"--stdin"),
				 .in = first,
				 .output = &newest };
	struct tool_call all = { .words = WORDS("bundle", "create", "-", "--ignore-missing", "HEAD",
						"--stdin"),
				 .in = second,
				 .out = bundle };

	/* Git refuses to make an empty bundle. */
	if (bundle_run_inside(draft, hidden, any, error) < 0)
		return -1;
	if (newest.length == 0)
		return 0;
	if (bundle_run_inside(draft, hidden, all, error) < 0)
		return -1;
	commits->head = bundle_unpack(bundle, &commits->repository, error);
	if (!commits->head ||
	    repository_append(&commits->repository, own_ref, commits->head, error) < 0)
		return -1;
	return list_commits(commits, error);
}

int commits_load(const struct draft *draft, struct commits *commits, struct error *error)
{
	if (!git_disk_type(draft->workspace_path, ".git")) {
		error_set(error, ERROR_DRAFT_REFUSED,
			  "the workspace of draft %s is not the top of a repository: %s",
			  draft->name, draft->workspace_path);
		return error_hint(error, "leave out --branch to take its files");
	}

	int found = protected_load(draft, &commits->protected, error);

	commits->knows_protected = found > 0;
	if (found < 0 || repository_open(&commits->repository, draft->workspace_path, error) < 0 ||
	    borrow_objects(draft, commits, error) < 0 ||
	    ask_host(draft, commits, WORDS("rev-parse", "--quiet", "--verify", "HEAD"),
		     &commits->base, error) < 0)
		return -1;
	return fetch_from_draft(draft, commits, error);
}

void commits_cleanup(struct commits *commits)
{
	repository_cleanup(&commits->repository);
	free(commits->base);
	free(commits->head);
	strings_cleanup(&commits->ids);
	strings_cleanup(&commits->subjects);
	strings_cleanup(&commits->paths);
	protected_paths_cleanup(&commits->protected);
}

char *commits_digest(const struct commits *commits)
{
	AUTO(string) char *ids = strings_join(&commits->ids, " ");
	AUTO(string) char *text = xasprintf("pinwrap-commits 1 %s", ids);
	struct hash hash = hash_bytes(text, strlen(text));

	return xasprintf(CHANGES_DIGEST_PREFIX "%s", hash_hex(&hash).text);
}

int commits_show(const struct commits *commits, enum patch_form form, struct error *error)
{
	static const char *const options[][5] = {
		[PATCH_FULL] = { "-m", "--format=fuller", "--patch", "--binary" },
		[PATCH_READABLE] = { "-m", "--format=fuller", "--patch" },
		[PATCH_TEXT] = { "-m", "--format=fuller", "--patch", "--text" },
		[PATCH_STAT] = { "-m", "--oneline", "--stat" },
		[PATCH_NAME_STATUS] = { "-m", "--oneline", "--name-status" },
	};
	AUTO(fd) int text = fd_create(commits->repository.scratch.fd, "shown", O_RDWR, 0600);

	if (text < 0)
		return fault_write(commits->repository.scratch.path, error);
	if (commits->head &&
	    run_log(commits, options[form], (struct tool_call){ .out = text }, error) < 0)
		return -1;
	return fd_steal(&text);
}

/* Git there takes the host's later edits for uncommitted too. */
static int find_uncommitted(const struct draft *draft, const struct commits *commits,
			    const struct changes *changes, struct strings *paths,
			    struct error *error)
{
	AUTO(buffer) struct buffer status = { 0 };
	struct tool_call call = { .words = WORDS("status", "--porcelain", "-z", "--no-renames",
						 "--untracked-files=normal",
						 "--ignore-submodules=none"),
				  .output = &status };

	if (bundle_run_inside(draft, &commits->protected.hidden, call, error) < 0)
		return -1;
	for (const char *line = NULL; (line = record_next(&status, line));) {
		AUTO(string) char *path = path_clean(strlen(line) > 3 ? line + 3 : ".");

		if (baselines_find(&changes->baselines, path) || strchr("MADTU", line[0]))
			strings_add(paths, line + strnlen(line, 3));
	}
	return 0;
}

static int find_branches(const struct draft *draft, const struct commits *commits,
			 struct strings *branches, struct error *error)
{
	AUTO(buffer) struct buffer listed = { 0 };
	AUTO(buffer) struct buffer looked_up = { 0 };
	AUTO(strings) struct strings lines = { 0 };
	static const char format[] = "--format=%(if)%(*objectname)%(then)%(*objectname)"
				     "%(else)%(objectname)%(end) %(refname:short)";
	struct tool_call call = { .words = WORDS("for-each-ref", format, "refs/heads", "refs/stash",
						 "refs/tags"),
				  .output = &listed };

	if (bundle_run_inside(draft, &commits->protected.hidden, call, error) < 0)
		return -1;

	AUTO(fd) int in = fd_from_bytes(listed.data, listed.length);
	AUTO(strings) struct strings answers = { 0 };

	call = (struct tool_call){ .words = WORDS("cat-file", "--batch-check=found%(rest)"),
				   .in = in,
				   .output = &looked_up };
	if (repository_run(&commits->repository, call, error) < 0)
		return -1;
	strings_split(&lines, listed.data, "\n");
	strings_split(&answers, looked_up.data, "\n");
	for (size_t i = 0; i < lines.count && i < answers.count; i++)
		if (bundle_is_id(lines.items[i], ' ') &&
		    !text_starts_with(answers.items[i], "found"))
			strings_add(branches, strchr(lines.items[i], ' ') + 1);
	return 0;
}

int commits_find_leftovers(const struct draft *draft, const struct commits *commits,
			   const struct changes *changes, struct leftovers *leftovers,
			   struct error *error)
{
	VEC_EACH (path, &changes->baselines.upper.other_repositories)
		strings_add(&leftovers->repositories, *path);
	return find_uncommitted(draft, commits, changes, &leftovers->uncommitted, error) < 0
		       ? -1
		       : find_branches(draft, commits, &leftovers->branches, error);
}

void leftovers_cleanup(struct leftovers *leftovers)
{
	strings_cleanup(&leftovers->uncommitted);
	strings_cleanup(&leftovers->branches);
	strings_cleanup(&leftovers->repositories);
}

static int check_within(const struct draft *draft, const struct commits *commits,
			const struct strings *given, struct error *error)
{
	AUTO(strings) struct strings within = { 0 };

	if (preflight_resolve_within(draft, given, &within, error) < 0)
		return -1;
	VEC_EACH (path, &commits->paths) {
		if (preflight_is_within(*path, &within))
			continue;
		error_set(error, ERROR_DRAFT_REFUSED,
			  "a commit of the draft changes %s, which --within does not cover", *path);
		error_path(error, *path);
		return error_hint(error, "no branch was made");
	}
	return 0;
}

static int check_branch(const struct draft *draft, const struct commits *commits,
			const char *branch, const char *ref, struct error *error)
{
	AUTO(string) char *existing = NULL;
	struct tool_call call = { .words = WORDS("check-ref-format", ref), .highest_status = 1 };
	int is_invalid = repository_run(&commits->repository, call, error);

	if (is_invalid < 0)
		return -1;
	if (is_invalid || branch[0] == '-' || strcmp(branch, "HEAD") == 0)
		return error_set(error, ERROR_USAGE, "\"%s\" can't be the name of a branch",
				 branch);
	if (ask_host(draft, commits, WORDS("rev-parse", "--quiet", "--verify", ref), &existing,
		     error) < 0)
		return -1;
	if (!existing)
		return 0;
	error_set(error, ERROR_DESTINATION_EXISTS, "the repository has a branch %s already",
		  branch);
	return error_hint(error, "choose a new name");
}

int commits_apply(const struct draft *draft, const struct commits *commits, const char *branch,
		  const struct preflight_options *options, struct error *error)
{
	AUTO(string) char *ref = xasprintf("refs/heads/%s", branch);
	AUTO(string) char *refspec = xasprintf("%s:%s", own_ref, ref);
	AUTO(string) char *digest = commits_digest(commits);

	if (check_branch(draft, commits, branch, ref, error) < 0)
		return -1;
	if (commits->ids.count == 0) {
		error_set(error, ERROR_DRAFT_REFUSED,
			  "draft %s has no commit that the workspace lacks", draft->name);
		return error_hint(error, "leave out --branch to take its files");
	}
	if ((options->digest &&
	     preflight_check_digest(draft, digest, options->digest, error) < 0) ||
	    check_within(draft, commits, options->within, error) < 0)
		return -1;
	return run_on_host(
		draft, commits,
		(struct tool_call){ .words = WORDS("fetch", "--quiet", "--no-tags", "--no-prune",
						   "--no-recurse-submodules", "--no-auto-gc",
						   "--no-write-fetch-head",
						   commits->repository.scratch.path, refspec) },
		error);
}

#include "launcher/draft/bundle.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/text.h"
#include "policy/pattern.h"

enum {
	MAX_HEADER = 1 << 20
};

/* The user's own policy might set a limit, an image or a file for the output. */
static void build_environment(const struct draft *draft, struct strings *environment)
{
	AUTO(string) char *path = process_safe_path(draft->workspace_path);

	for (char **variable = environ; *variable; variable++)
		if (!text_starts_with(*variable, "XDG_CONFIG_HOME=") &&
		    !text_starts_with(*variable, "PATH="))
			strings_add(environment, *variable);
	strings_take(environment, xasprintf("XDG_CONFIG_HOME=%s/none", draft->path));
	strings_take(environment, xasprintf("PATH=%s", path));
}

int bundle_run_inside(const struct draft *draft, const struct strings *hidden,
		      struct tool_call call, struct error *error)
{
	AUTO(strings) struct strings start = { 0 };
	AUTO(strings) struct strings environment = { 0 };

	strings_split(&start, "/proc/self/exe run --no-project --set workspace.mode=ro", " ");
	strings_take(&start, xasprintf("--workspace=%s", draft->workspace_path));
	strings_take(&start, xasprintf("--draft=%s", draft->name));
	VEC_EACH (path, hidden) {
		AUTO(string) char *pattern = pattern_literal(*path);
		AUTO(fd) int pinned = fd_open(draft->workspace, *path, O_PATH);

		if (pinned >= 0)
			strings_take(&start, xasprintf("--hide=%s", pattern));
	}
	strings_split(&start, "-C . -- git --no-optional-locks -c core.fsmonitor=false", " ");
	build_environment(draft, &environment);
	call.name = "git in the draft";
	return tool_run((const char *const *)start.items, environment.items, call, error);
}

bool bundle_is_id(const char *text, char end)
{
	size_t length = strspn(text, "0123456789abcdef");

	return (length == 40 || length == 64) && text[length] == end;
}

/* Leaves the file at the start of its pack. See gitformat-bundle(5). */
static char *read_head(int bundle)
{
	AUTO(string) char *header = xcalloc(MAX_HEADER + 1, 1);
	AUTO(strings) struct strings lines = { 0 };
	char *end = pread(bundle, header, MAX_HEADER, 0) < 0 ? NULL : strstr(header, "\n\n");

	if (!end || lseek(bundle, end + 2 - header, SEEK_SET) < 0)
		return NULL;
	*end = '\0';
	strings_split(&lines, header, "\n");
	VEC_EACH (line, &lines)
		if (bundle_is_id(*line, ' '))
			return xstrndup(*line, strcspn(*line, " "));
	return NULL;
}

char *bundle_unpack(int bundle, const struct repository *repository, struct error *error)
{
	/* "git fetch" checks a bundle's objects only from git 2.46 on. */
	static const char *const words[] = { "index-pack", "--stdin", "--fix-thin", "--strict",
					     NULL };
	AUTO(string) char *head = read_head(bundle);

	if (!head)
		error_set(error, ERROR_DRAFT_REFUSED, "git in the draft has made no bundle");
	else if (repository_run(repository, (struct tool_call){ .words = words, .in = bundle },
				error) == 0)
		return STEAL(head);
	return NULL;
}

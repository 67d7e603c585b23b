#include "launcher/draft/tool.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/process.h"

enum {
	MAX_ERROR_OUTPUT = 4096,
	MAX_OUTPUT = 256 << 20,
};

char *tool_find(const char *name, const char *workspace_path)
{
	AUTO(string) char *path = process_safe_path(workspace_path);
	AUTO(strings) struct strings entries = { 0 };

	strings_split(&entries, path, ":");
	VEC_EACH (entry, &entries) {
		AUTO(string) char *program = path_join(*entry, name);

		if (access(program, X_OK) == 0 && process_is_outside(program, workspace_path))
			return STEAL(program);
	}
	return NULL;
}

/* A sandbox's warnings come first, and git's advice last. */
static int refuse(const char *program, const struct tool_call *call, int errors,
		  struct error *error)
{
	char text[MAX_ERROR_OUTPUT] = "";
	AUTO(strings) struct strings lines = { 0 };
	AUTO(string)
	char *name = call->name ? xstrdup(call->name) : xasprintf("%s %s", program, call->words[0]);

	if (pread(errors, text, sizeof(text) - 1, 0) > 0)
		strings_split(&lines, text, "\n");
	VEC_EACH (line, &lines)
		if (!strstr(*line, "warning: "))
			return error_set(error, ERROR_IO, "%s failed: %s", name, *line);
	return error_set(error, ERROR_IO, "%s failed", name);
}

int tool_run(const char *const *start, char *const *environment, struct tool_call call,
	     struct error *error)
{
	AUTO(strings) struct strings argv = { 0 };
	AUTO(fd) int errors = fd_from_bytes("", 0);
	AUTO(fd) int output = call.output ? fd_from_bytes("", 0) : -1;

	for (const char *const *word = start; *word; word++)
		strings_add(&argv, *word);
	for (const char *const *word = call.words; *word; word++)
		strings_add(&argv, *word);

	pid_t pid = process_spawn(&(struct process){
		.program = start[0],
		.argv = argv.items,
		.environment = environment,
		.streams = { call.in > 0 ? call.in : -1, call.out > 0 ? call.out : output, errors },
	});

	if (pid < 0)
		return error_errno(error, ERROR_IO, "can't start %s", start[0]);

	int status = process_wait(pid);

	if (status < 0 || !WIFEXITED(status) || WEXITSTATUS(status) > call.highest_status)
		return refuse(start[0], &call, errors, error);
	if (call.output &&
	    (lseek(output, 0, SEEK_SET) < 0 || fd_read_all(output, MAX_OUTPUT, call.output) < 0))
		return error_errno(error, ERROR_IO, "can't read what %s printed", start[0]);
	if (call.output)
		buffer_append(call.output, "", 0);
	return WEXITSTATUS(status);
}

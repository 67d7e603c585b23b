#include "launcher/report/output.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/report/destination.h"

struct output {
	int files[3];
	int collect_parent;
};

static int open_file(const struct text_setting *setting, const char *what, bool dry_run, int *fd,
		     struct error *error)
{
	const char *path = setting->value;
	struct stat status;

	if (!path)
		return 0;

	AUTO(fd) int directory = destination_open(path, what, &status, error);

	if (directory < 0)
		return error_at(error, setting->from.origin);
	if (status.st_mode && !S_ISREG(status.st_mode) && !S_ISCHR(status.st_mode)) {
		error_set(error, ERROR_SOURCE_TYPE, "%s must be a regular file: %s", what, path);
		error_hint(error, "for a pipe, redirect pinwrap's own output");
		error_path(error, path);
		return error_at(error, setting->from.origin);
	}
	if (dry_run && faccessat(directory, status.st_mode ? path_name(path) : ".", W_OK, 0) == 0)
		return 0;
	/* O_NONBLOCK, so that a FIFO planted just now can't hold the open up. */
	if (!dry_run)
		*fd = openat(directory, path_name(path),
			     O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
			     0666);
	if (*fd >= 0)
		return 0;
	destination_fault(path, what, error);
	return error_at(error, setting->from.origin);
}

static int open_collect_parent(const struct text_setting *setting, int *fd, struct error *error)
{
	static const char what[] = "the collected files";
	const char *path = setting->value;
	struct stat status;

	if (!path)
		return 0;
	*fd = destination_open(path, what, &status, error);
	if (*fd >= 0 && status.st_mode) {
		error_set(error, ERROR_DESTINATION_EXISTS, "collect-to exists already: %s", path);
		error_hint(error, "name a new directory for each run");
		error_path(error, path);
	} else if (*fd >= 0) {
		if (faccessat(*fd, ".", W_OK, 0) == 0)
			return 0;
		destination_fault(path, what, error);
	}
	return error_at(error, setting->from.origin);
}

/* The copy would find this out too, but only after the run. */
static int check_destination(const struct policy *policy, struct error *error)
{
	const struct mount_rule *workspace = &policy->workspace.mount;
	const struct text_setting *destination = &policy->output.collect_to;

	if (!destination->value || !workspace->source)
		return 0;
	VEC_EACH (rule, &policy->output.collect) {
		AUTO(string) char *path = path_join(workspace->source, rule->text);

		if (rule->text[0] == '/' || !path_within(destination->value, path))
			continue;
		error_set(error, ERROR_POLICY_CONFLICT,
			  "collect-to lies in %s, which is to be collected", path);
		error_hint(error, "name a directory outside it");
		error_path(error, destination->value);
		return error_at(error, destination->from.origin);
	}
	return 0;
}

int output_open(const struct policy *policy, bool dry_run, struct output **result,
		struct error *error)
{
	AUTO(output) struct output *output = xcalloc(1, sizeof(*output));

	*output = (struct output){ .files = { -1, -1, -1 }, .collect_parent = -1 };
	if (check_destination(policy, error) < 0 ||
	    open_collect_parent(&policy->output.collect_to, &output->collect_parent, error) < 0 ||
	    open_file(&policy->output.stdout_file, "the captured output", dry_run,
		      &output->files[1], error) < 0 ||
	    open_file(&policy->output.stderr_file, "the captured errors", dry_run,
		      &output->files[2], error) < 0)
		return -1;
	*result = STEAL(output);
	return 0;
}

static bool is_same_place(const char *one, const char *other)
{
	struct stat first, second;

	return strcmp(one, other) == 0 || (lstat(one, &first) == 0 && lstat(other, &second) == 0 &&
					   fd_same_file(&first, &second));
}

int output_check_report(const struct output_policy *policy, const char *path, struct error *error)
{
	const char *files[] = { policy->stdout_file.value, policy->stderr_file.value };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!files[i] || !is_same_place(files[i], path))
			continue;
		error_set(error, ERROR_POLICY_CONFLICT,
			  "the report would replace the captured output: %s", path);
		error_path(error, path);
		return error_hint(error, "give each a file of its own");
	}
	return 0;
}

int output_start(const struct output *output, struct error *error)
{
	for (int stream = 1; stream < 3; stream++) {
		int fd = output_file(output, stream);
		struct stat status;

		if (fd >= 0 &&
		    (fstat(fd, &status) < 0 || (status.st_size > 0 && ftruncate(fd, 0) < 0)))
			return error_errno(error, ERROR_IO,
					   "can't empty the file for the captured output");
	}
	return 0;
}

int output_file(const struct output *output, int stream)
{
	return output ? output->files[stream] : -1;
}

int output_collect_parent(const struct output *output)
{
	return output->collect_parent;
}

void output_free(struct output *output)
{
	for (int stream = 0; stream < 3; stream++)
		fd_cleanup(&output->files[stream]);
	fd_cleanup(&output->collect_parent);
	free(output);
}

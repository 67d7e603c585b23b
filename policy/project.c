#include "policy/project.h"

#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "policy/reader.h"

struct project_file *project_read(struct project *project, const char *path)
{
	AUTO(string) char *real = realpath(path, NULL);
	AUTO(buffer) struct buffer text = { 0 };

	/* This follows no link, so the bytes are those at `real`. */
	if (!real || fd_read_file(AT_FDCWD, real, READER_MAX_FILE, &text) < 0)
		return NULL;

	struct project_file file = { .path = xstrdup(path), .real = STEAL(real), .text = text };

	text = (struct buffer){ 0 };
	return VEC_PUSH(&project->files, file);
}

struct project_file *project_find(const struct project *project, const char *path)
{
	VEC_EACH (file, &project->files)
		if (strcmp(file->path, path) == 0)
			return file;
	return NULL;
}

int project_refuse(const struct project *project, const char *path, const char *predicate,
		   struct error *error)
{
	AUTO(string) char *word = text_quote(project->path);

	error_set(error, ERROR_POLICY_UNTRUSTED,
		  "the project's policy is not as you trusted it: %s %s", path, predicate);
	error_path(error, path);
	return error_hint(error,
			  "run without it by --no-project; or read it, and then: pinwrap trust %s",
			  word);
}

void project_cleanup(struct project *project)
{
	VEC_EACH (file, &project->files) {
		free(file->path);
		free(file->real);
		buffer_cleanup(&file->text);
	}
	free(project->files.items);
	free(project->path);
}

#include "launcher/draft/repository.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/draft/tool.h"
#include "launcher/tree/fault.h"

int repository_append(const struct repository *repository, const char *name, const char *text,
		      struct error *error)
{
	AUTO(string) char *parent = path_parent(name);
	AUTO(fd) int directory = fd_make_directories(repository->scratch.fd, parent, 0700);
	AUTO(fd)
	int file = directory < 0 ? -1
				 : openat(directory, path_name(name),
					  O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	return file < 0 || fd_write_all(file, text, strlen(text)) < 0
		       ? fault_write(repository->scratch.path, error)
		       : 0;
}

int repository_open(struct repository *repository, const char *workspace_path, struct error *error)
{
	static const char config[] = "[core]\nbare = true\nfsync = none\ncompression = 1\n"
				     "protectNTFS = false\n"
				     "[fastimport]\nunpackLimit = 0\n";
	/* The strongest source of attributes, for a git that would read them from the trees. */
	static const char attributes[] = "* !diff !text !eol !filter !working-tree-encoding\n";

	repository->program = tool_find("git", workspace_path);
	if (!repository->program) {
		error_set(error, ERROR_IO,
			  "a patch needs git, and none is on PATH outside the workspace");
		return error_hint(
			error, "install git; --name-status, --json and --digest work without it");
	}
	if (scratch_create(&repository->scratch, error) < 0)
		return -1;
	if (mkdirat(repository->scratch.fd, "objects", 0700) < 0 ||
	    mkdirat(repository->scratch.fd, "refs", 0700) < 0)
		return fault_write(repository->scratch.path, error);
	if (repository_append(repository, "HEAD", "ref: refs/heads/none\n", error) < 0 ||
	    repository_append(repository, "config", config, error) < 0)
		return -1;
	return repository_append(repository, "info/attributes", attributes, error);
}

void repository_cleanup(struct repository *repository)
{
	free(repository->program);
	scratch_cleanup(&repository->scratch);
}

int repository_run(const struct repository *repository, struct tool_call call, struct error *error)
{
	static char *const environment[] = { "GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1",
					     "GIT_ATTR_NOSYSTEM=1", "PATH=/usr/bin:/bin", NULL };
	const char *const start[] = { repository->program, "-C", repository->scratch.path, NULL };

	return tool_run(start, environment, call, error);
}

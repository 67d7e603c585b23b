/*
 * A bare repository made for one command, in which git works on a draft's content with no
 * environment, configuration or attribute of the user, the workspace or the draft.
 */
#pragma once

#include "launcher/draft/tool.h"
#include "launcher/tree/scratch.h"

/* Not open when zeroed. */
struct repository {
	char *program; /* git, from outside the workspace */
	struct scratch scratch;
};

int repository_open(struct repository *repository, const char *workspace_path, struct error *error);
void repository_cleanup(struct repository *repository);
/* Adds to a file of the repository, making it if it is missing. */
int repository_append(const struct repository *repository, const char *name, const char *text,
		      struct error *error);
/* As tool_run(), for git there. */
int repository_run(const struct repository *repository, struct tool_call call, struct error *error);

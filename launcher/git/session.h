/* Git's side of a live sandbox: follows the host, and brings back or names what the command did. */
#pragma once

#include "launcher/git/config-sync.h"
#include "launcher/git/modules.h"
#include "launcher/git/review.h"
#include "launcher/git/worktrees.h"

/* Not open when zeroed. */
struct git_session {
	struct guard_client client; /* for guard_open() */
	struct git_run run;
	uint64_t start; /* by the clock of file times */
	VEC(struct git_config_sync) configs;
	struct git_worktrees worktrees;
	struct git_modules modules;
	struct git_review review;
};

/* Borrows both. */
void git_session_open(struct git_session *session, const struct git *git, const struct plan *plan);
/* Lets go of the sandbox's mounts. `run.notices` stay. */
void git_session_leave(struct git_session *session);
void git_session_cleanup(struct git_session *session);

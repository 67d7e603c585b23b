/* Keeps a private config up with the host's, and settles its changes when the run ends. */
#pragma once

#include "launcher/git/run.h"

struct git_config_sync {
	const struct git_private_config *config;
	char *base; /* the host's text that the copy last took in; NULL while that is the launch's
		     */
};

void git_config_sync_list(const struct git_config_sync *sync, struct git_run *run,
			  struct notify_paths *paths);
void git_config_sync_update(struct git_config_sync *sync, const struct git_run *run);
void git_config_sync_finish(const struct git_config_sync *sync, struct git_run *run);

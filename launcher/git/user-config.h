/* The system's and the user's configuration, as git on the host would read it in that repository.
 */
#pragma once

#include "launcher/git/config.h"
#include "launcher/git/layout.h"

/* Empty when zeroed. */
struct git_user_config {
	struct git_config all;
	struct git_config trusted; /* from files that no sandbox of this workspace could write */
	size_t system_count;       /* how many of `all`, the first ones, are the system's */
	char *gap;                 /* why settings are missing, as a clause; or NULL */
};

void git_user_config_read(struct git_user_config *config, const struct git_layout *layout,
			  const struct sources *sources, const char *home);
/* With the repository's own files too, in their rank. */
void git_user_config_read_all(struct git_user_config *config, const struct git_layout *layout,
			      const struct sources *sources, const char *home);
void git_user_config_cleanup(struct git_user_config *config);

/* The path of one of git's files in ~/.config/git, or NULL. The caller frees each `char *`. */
char *git_user_file(const char *home, const char *name);
/* A path in a setting, of which a relative one starts at `directory`. */
char *git_user_path(const char *home, const char *directory, const char *value);
/* Whether a sandbox of this workspace could have written the path, now or in an earlier run. */
bool git_user_is_writable(const struct sources *sources, const char *path);

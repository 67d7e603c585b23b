/*
 * With `git = commit`, lets git write what the host must not obey: each repository's config becomes
 * a link to a private copy, and new submodules go to a tmpfs. session.h brings back what may last.
 */
#pragma once

#include "launcher/git/git.h"

int git_private_add(struct git *git, struct sources *sources, struct error *error);

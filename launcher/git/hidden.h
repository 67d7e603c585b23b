/* What git needs where the sandbox hides or replaces a file of its work tree. */
#pragma once

#include "launcher/git/git.h"

/* A hidden .git hides its repository. Returns 1 if that is so. */
int git_hidden_follow_dot_git(const struct git *git, struct sources *sources, struct error *error);
/* Has git ignore such paths. A tracked one is shown if it is no secret, and else gets a warning. */
int git_hidden_tell(struct git *git, struct sources *sources, struct error *error);
/* Appends what the sandbox should find at the cover's path, given the host's file as it is now. */
int git_hidden_read_cover(const struct git_cover *cover, struct buffer *text);

/* Reads a small file of the user's, of which the sandbox is to get a copy or a part. */
#pragma once

#include "launcher/mount/sources.h"

/*
 * Replaces `content`. False if the file is missing, empty or not regular, or lies behind a link
 * that the sandbox may write: that must not choose which of the host's files comes in.
 * False with EFBIG if it is too large.
 */
bool host_file_read(const struct sources *sources, const char *path, struct buffer *content);

/* What dpkg and ucf know of the files that language runtimes and compilers have put in /etc. */
#pragma once

#include "base/buffer.h"

#define CONFFILES_DPKG "/var/lib/dpkg/status"
#define CONFFILES_UCF "/var/lib/ucf/hashfile"

struct conffile {
	char *path;
	char *md5; /* as its package shipped it */
};

/* Empty when zeroed, and on a system without dpkg. */
struct conffiles {
	VEC(struct conffile) files;
	struct strings tops; /* the entries of /etc that hold these files, and no other package's */
};

void conffiles_read(struct conffiles *conffiles);
/* The same from the texts of dpkg's file, which is cut into lines, and of ucf's two. */
void conffiles_parse(struct conffiles *conffiles, char *status, const char *registry,
		     const char *hashfile);
/* Whether a runtime's package shipped this very content at `path`. */
bool conffiles_match(const struct conffiles *conffiles, const char *path,
		     const struct buffer *content);
void conffiles_cleanup(struct conffiles *conffiles);

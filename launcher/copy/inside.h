/*
 * A running sandbox's files, reached from outside through its root. Call these with the
 * rights of its commands. A failure is -1 with errno.
 *
 * Nothing else may rename or unlink there: the kernel protects a mount point only from processes of
 * its own mount namespace, so from here a hidden or read-only file could be replaced.
 */
#pragma once

#include <errno.h>
#include <sys/stat.h>

enum {
	INSIDE_PSEUDO_FS = EMEDIUMTYPE /* an errno */
};

/* It borrows all. */
struct inside {
	const char *name; /* of the sandbox */
	int root;
	const char *directory; /* where a relative path starts */
};

/*
 * An O_PATH descriptor of what a command would find at `path`. What lies on /proc and the like is
 * refused: this process has more rights there than the sandbox has.
 */
int inside_open(const struct inside *inside, const char *path, struct stat *status);
/* The same for the directory that holds the last name of `path`, which has no final slash. */
int inside_open_parent(const struct inside *inside, const char *path);
/* Removes the file or empty directory at `path`, if it is still that one and no mount point. */
void inside_remove(const struct inside *inside, const char *path, dev_t device, ino_t inode);

/* NAME:PATH. The caller frees it. */
char *inside_shown(const struct inside *inside, const char *path);
/* As strerror(). */
const char *inside_error_text(int number);

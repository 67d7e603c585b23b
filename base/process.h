/* Finds and starts programs, and waits for children. A failure is -1 or NULL, with errno. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct process {
	const char *program; /* a path: nothing is searched */
	char *const *argv;
	char *const *environment; /* NULL: empty */
	int streams[3];           /* become 0, 1 and 2; -1 is /dev/null */
	const int *inherited;     /* the only other descriptors it gets, under their numbers */
	size_t inherited_count;
	bool own_session; /* out of reach of the terminal's signals */
	int cgroup;       /* if above 0, the open directory of a cgroup v2 to start it in */
};

/* The child starts with no signal blocked or ignored. */
pid_t process_spawn(const struct process *process);
/* Returns the wait status. */
int process_wait(pid_t pid);

/* The path of a program that is installed with pinwrap. The caller frees it. */
char *process_companion(const char *name, struct error *error);

/* Whether `path` is absolute, exists, and lies outside `directory` both as written and in truth. */
bool process_is_outside(const char *path, const char *directory);

/* The entries of $PATH for which that holds, as a $PATH. The caller frees it. */
char *process_safe_path(const char *directory);

#include "launcher/draft/bases.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"

enum {
	SNIFFED_BYTES = 8000
};

static char *path_of(const struct node *node)
{
	return xasprintf("bases/%s", node->hash.text);
}

bool bases_is_text(int root, const char *path)
{
	AUTO(fd) int file = fd_open_file(root, path);
	char start[SNIFFED_BYTES];
	ssize_t length = file < 0 ? -1 : read(file, start, sizeof(start));

	return length >= 0 && !memchr(start, 0, (size_t)length);
}

void bases_keep(const struct draft *draft, int root, const char *path, const struct node *node)
{
	static const char temporary[] = "bases/next";
	AUTO(string) char *kept = path_of(node);

	if (node->type != NODE_FILE || !node->hash.text[0] || node->size > BASES_MAX_SIZE ||
	    faccessat(draft->directory, kept, F_OK, 0) == 0 || !bases_is_text(root, path))
		return;
	mkdirat(draft->directory, "bases", 0700);
	unlinkat(draft->directory, temporary, 0);

	AUTO(fd) int copy = fd_create(draft->directory, temporary, O_WRONLY, 0600);

	if (copy < 0 || node_copy(root, path, node, copy) < 0 ||
	    renameat(draft->directory, temporary, draft->directory, kept) < 0)
		unlinkat(draft->directory, temporary, 0);
}

int bases_copy(const struct draft *draft, const struct node *node, int out)
{
	AUTO(string) char *kept = path_of(node);

	if (node_copy(draft->directory, kept, node, out) == 0)
		return 0;
	if (errno == ESTALE)
		errno = ENOENT;
	return -1;
}

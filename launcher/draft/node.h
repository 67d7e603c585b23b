/*
 * What is at a path, as far as a draft cares: type, mode and content. Paths are relative to `root`
 * and follow no link. A failure is -1, with errno; ESTALE means that the path is not as described.
 */
#pragma once

#include <sys/stat.h>

#include "base/buffer.h"
#include "launcher/tree/hash.h"

/* The values are the stored spelling. */
enum node_type {
	NODE_ABSENT = '-',
	NODE_FILE = 'f',
	NODE_LINK = 'l',
	NODE_DIRECTORY = 'd',
	NODE_SPECIAL = 's',
};

struct node {
	enum node_type type;
	mode_t mode; /* of a directory, without the setgid bit that it inherits */
	/* Of a file's bytes, or a link's text. */
	unsigned long long size;
	struct hash_hex hash; /* empty while it is not known */
	/* These tell whether a file has been touched since. They are never compared or stored. */
	unsigned long long inode;
	unsigned long long changed; /* in nanoseconds */
};

/* A file over this size is not read unless the user asks for its change, and is never shown. */
#define NODE_LARGE (256ULL << 20)

#define NODE_NOTHING ((struct node){ .type = NODE_ABSENT })

struct node node_of(const struct stat *status);
/* Without the hash. A path that leads nowhere is absent. */
int node_stat(int root, const char *path, struct node *node);
/* Fills in the hash, if the node has content and no hash yet. */
int node_hash(int root, const char *path, struct node *node);
int node_read(int root, const char *path, struct node *node);
/* Writes out the content, and fails unless it had the node's hash. */
int node_copy(int root, const char *path, const struct node *node, int out);
/* A link's text, checked in the same way. The caller frees it. */
char *node_link_text(int root, const char *path, const struct node *node);
/* Stands for the hash of a large file, for as long as nothing touches that. */
struct hash_hex node_identity(const struct node *node);
/* Sets errno to ESTALE. */
int node_stale(void);

bool node_has_content(const struct node *node);
/* False if either has a content that is not hashed yet. */
bool node_same(const struct node *one, const struct node *other);
/* Whether only the hashes can tell the two apart. */
bool node_alike(const struct node *one, const struct node *other);

/* A hash of the names, sizes and times in a tree, which an edit changes and a move does not. */
int node_stamp(int directory, const char *name, struct hash_hex *stamp);

/* As fields of a record. */
const char *node_hash_text(const struct hash_hex *hash);
bool node_take_hash(const char **text, struct hash_hex *hash);
void node_format(const struct node *node, struct buffer *content);
bool node_take(const char **text, struct node *node);

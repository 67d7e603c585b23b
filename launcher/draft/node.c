#include "launcher/draft/node.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "launcher/draft/record.h"
#include "launcher/tree/reader.h"
#include "launcher/tree/walk.h"

struct node node_of(const struct stat *status)
{
	struct node node = { .size = (unsigned long long)status->st_size,
			     .inode = status->st_ino,
			     .changed = clock_nanoseconds(status->st_ctim) };

	switch (status->st_mode & S_IFMT) {
	case S_IFREG:
		node.type = NODE_FILE;
		node.mode = status->st_mode & ALLPERMS;
		return node;
	case S_IFLNK:
		node.type = NODE_LINK;
		return node;
	case S_IFDIR:
		return (struct node){ .type = NODE_DIRECTORY,
				      .mode = status->st_mode & (ACCESSPERMS | S_ISVTX) };
	default:
		return (struct node){ .type = NODE_SPECIAL };
	}
}

struct hash_hex node_identity(const struct node *node)
{
	AUTO(string) char *text = xasprintf("unread %llu %llu", node->inode, node->changed);
	struct hash hash = hash_bytes(text, strlen(text));

	return hash_hex(&hash);
}

int node_stale(void)
{
	errno = ESTALE;
	return -1;
}

/* O_PATH, so that a FIFO or a device is never opened. */
static int pin(int root, const char *path, struct node *node)
{
	AUTO(fd) int pinned = fd_open(root, path, O_PATH | O_NOFOLLOW);
	struct stat status;

	if (pinned < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) {
		*node = NODE_NOTHING;
		return node_stale();
	}
	if (pinned < 0 || fstat(pinned, &status) < 0)
		return -1;
	*node = node_of(&status);
	return fd_steal(&pinned);
}

int node_stat(int root, const char *path, struct node *node)
{
	struct node found = { .type = NODE_SPECIAL };
	AUTO(fd) int pinned = pin(root, path, &found);

	if (pinned < 0 && found.type != NODE_ABSENT)
		return -1;
	*node = found;
	return 0;
}

static int stream_file(int pinned, unsigned long long size, int out, struct sha256_ctx *context)
{
	AUTO(reader) struct reader reader = { .fd = -1 };
	uint8_t chunk[READER_CHUNK];
	struct stat status;
	ssize_t length;

	if (fstat(pinned, &status) < 0)
		return -1;

	/* No stamp_settle(): each caller compares the hash with an earlier or a later one. */
	struct stamp stamp = stamp_of(&status);

	if (reader_open(&reader, pinned, "", &stamp, size) < 0)
		return -1;
	while ((length = reader_read(&reader, chunk)) > 0) {
		errno = EINTR;
		if ((size > NODE_LARGE && signals_pending_fatal()) ||
		    (out >= 0 && fd_write_all(out, chunk, (size_t)length) < 0))
			return -1;
		sha256_update(context, (size_t)length, chunk);
	}
	return length < 0 ? -1 : 0;
}

static int stream_link(int pinned, int out, struct sha256_ctx *context)
{
	AUTO(string) char *text = fd_read_link(pinned, "");

	if (!text)
		return -1;
	sha256_update(context, strlen(text), (const uint8_t *)text);
	return out < 0 ? 0 : fd_write_all(out, text, strlen(text));
}

/* Hashes the content, and writes it to `out` unless that is -1. */
static int stream_content(int root, const char *path, const struct node *node, int out,
			  struct hash_hex *hash)
{
	struct node found = NODE_NOTHING;
	AUTO(fd) int pinned = pin(root, path, &found);
	struct sha256_ctx context;

	if (pinned < 0)
		return -1;
	if (found.type != node->type || found.size != node->size)
		return node_stale();
	sha256_init(&context);
	if (node->type == NODE_LINK ? stream_link(pinned, out, &context) < 0
				    : stream_file(pinned, node->size, out, &context) < 0)
		return -1;

	struct hash whole = hash_finish(&context);

	*hash = hash_hex(&whole);
	return 0;
}

int node_hash(int root, const char *path, struct node *node)
{
	if (!node_has_content(node) || node->hash.text[0])
		return 0;
	return stream_content(root, path, node, -1, &node->hash);
}

int node_read(int root, const char *path, struct node *node)
{
	return node_stat(root, path, node) < 0 ? -1 : node_hash(root, path, node);
}

int node_copy(int root, const char *path, const struct node *node, int out)
{
	struct hash_hex hash;

	if (stream_content(root, path, node, out, &hash) < 0)
		return -1;
	return strcmp(hash.text, node->hash.text) == 0 ? 0 : node_stale();
}

char *node_link_text(int root, const char *path, const struct node *node)
{
	AUTO(fd) int pinned = fd_open(root, path, O_PATH | O_NOFOLLOW);
	AUTO(string) char *text = pinned < 0 ? NULL : fd_read_link(pinned, "");

	if (!text)
		return NULL;

	struct hash hash = hash_bytes(text, strlen(text));

	errno = ESTALE;
	return strcmp(hash_hex(&hash).text, node->hash.text) == 0 ? STEAL(text) : NULL;
}

bool node_has_content(const struct node *node)
{
	return node->type == NODE_FILE || node->type == NODE_LINK;
}

bool node_alike(const struct node *one, const struct node *other)
{
	return one->type == other->type && one->mode == other->mode && one->size == other->size;
}

bool node_same(const struct node *one, const struct node *other)
{
	return node_alike(one, other) &&
	       (!node_has_content(one) ||
		(one->hash.text[0] && strcmp(one->hash.text, other->hash.text) == 0));
}

int node_stamp(int directory, const char *name, struct hash_hex *stamp)
{
	AUTO(walk) struct walk walk = walk_start(directory, name, name, WALK_STAT);
	AUTO(error) struct error ignored = { 0 };
	AUTO(buffer) struct buffer lines = { 0 };
	int more;

	while ((more = walk_next(&walk, &ignored)) > 0) {
		if (walk.leaving)
			continue;
		/* Some file systems touch a directory when it is moved. */
		if (walk.type == S_IFDIR)
			record_add(&lines, "d %s", walk.path);
		else
			record_add(&lines, "%o %lld %lld %ld %s", walk.status.st_mode,
				   (long long)walk.status.st_size,
				   (long long)walk.status.st_mtim.tv_sec,
				   walk.status.st_mtim.tv_nsec, walk.path);
		if (walk.type == S_IFDIR && walk_enter(&walk, &ignored) < 0)
			return -1;
	}

	struct hash hash = hash_bytes(lines.data, lines.length);

	*stamp = hash_hex(&hash);
	return more;
}

const char *node_hash_text(const struct hash_hex *hash)
{
	return hash->text[0] ? hash->text : "-";
}

bool node_take_hash(const char **text, struct hash_hex *hash)
{
	*hash = (struct hash_hex){ "" };
	if (record_take_word(text, "-"))
		return true;
	if (strspn(*text, "0123456789abcdef") != HASH_HEX_LENGTH)
		return false;
	memcpy(hash->text, *text, HASH_HEX_LENGTH);
	return record_take_word(text, hash->text);
}

void node_format(const struct node *node, struct buffer *content)
{
	buffer_printf(content, "%c %o %llu %s ", node->type, node->mode, node->size,
		      node_hash_text(&node->hash));
}

bool node_take(const char **text, struct node *node)
{
	const char type[] = { **text, '\0' };

	node->type = (enum node_type)type[0];
	return strspn(type, "-flds") == 1 && record_take_word(text, type) &&
	       record_take_mode(text, &node->mode) && record_take_number(text, 10, &node->size) &&
	       node_take_hash(text, &node->hash);
}

#include "launcher/tree/claim.h"

#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "launcher/tree/hash.h"
#include "launcher/tree/remove.h"
#include "launcher/tree/walk.h"

#define PREFIX ".pinwrap-"
#define SUFFIX ".lock"

enum {
	ID_LENGTH = 24
};

static int fail_with(int number)
{
	errno = number;
	return -1;
}

static int lock_file(int parent, const char *name, int flags)
{
	const int always = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	AUTO(fd) int fd = openat(parent, name, flags | always, 0600);
	struct stat held;
	struct stat named;

	if (fd < 0 || fstat(fd, &held) < 0)
		return -1;
	if (!S_ISREG(held.st_mode) || held.st_uid != geteuid())
		return fail_with(EEXIST);
	if (flock(fd, LOCK_EX | LOCK_NB) < 0)
		return -1;
	/* The last owner unlinks the file before it lets go. */
	if (fstatat(parent, name, &named, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? fail_with(EWOULDBLOCK) : -1;
	return fd_same_file(&held, &named) ? fd_steal(&fd) : fail_with(EWOULDBLOCK);
}

static int take_id(struct claim *claim, int parent, const char *id, int flags)
{
	AUTO(string) char *lock_name = xasprintf(PREFIX "%.*s" SUFFIX, ID_LENGTH, id);
	AUTO(fd) int own_parent = fd_duplicate(parent);
	int lock = own_parent < 0 ? -1 : lock_file(parent, lock_name, flags);

	if (lock < 0)
		return -1;
	*claim = (struct claim){
		.parent = fd_steal(&own_parent),
		.lock = lock,
		.lock_name = STEAL(lock_name),
		.content_name = xasprintf(PREFIX "%.*s.new", ID_LENGTH, id),
		.manifest_name = xasprintf(PREFIX "%.*s.mtree", ID_LENGTH, id),
	};
	return 0;
}

static int clear(const struct claim *claim)
{
	AUTO(error) struct error ignored = { 0 };

	if (tree_remove(claim->parent, claim->content_name, &ignored) < 0)
		return -1;
	return tree_remove(claim->parent, claim->manifest_name, &ignored);
}

int claim_take(struct claim *claim, int parent, const char *key)
{
	struct hash id = hash_bytes(key, strlen(key));

	return take_id(claim, parent, hash_hex(&id).text, O_CREAT) < 0 ? -1 : clear(claim);
}

bool claim_has_name(const struct claim *claim, const char *name)
{
	return strcmp(name, claim->lock_name) == 0 || strcmp(name, claim->content_name) == 0 ||
	       strcmp(name, claim->manifest_name) == 0;
}

void claim_cleanup(struct claim *claim)
{
	if (!claim->lock_name)
		return;
	/* While anything remains, so does the lock file, by which a sweep finds it. */
	if (clear(claim) == 0)
		unlinkat(claim->parent, claim->lock_name, 0);
	fd_cleanup(&claim->lock);
	fd_cleanup(&claim->parent);
	free(claim->lock_name);
	free(claim->content_name);
	free(claim->manifest_name);
	*claim = (struct claim){ 0 };
}

static bool is_lock_name(const char *name)
{
	return text_starts_with(name, PREFIX) && text_ends_with(name, SUFFIX) &&
	       strlen(name) == strlen(PREFIX SUFFIX) + ID_LENGTH;
}

void claim_sweep(int parent)
{
	AUTO(error) struct error ignored = { 0 };
	AUTO(walk) struct walk walk = walk_start(parent, "", ".", 0);

	if (walk_next(&walk, &ignored) < 0 || walk_enter(&walk, &ignored) < 0)
		return;
	while (walk_next(&walk, &ignored) != 0) {
		AUTO(claim) struct claim claim = { 0 };

		if (walk.type == S_IFREG && is_lock_name(walk.name))
			take_id(&claim, parent, walk.name + strlen(PREFIX), 0);
	}
}

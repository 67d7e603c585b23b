#include "launcher/mount/content.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/tree/fault.h"

static int compare_digest(const struct source *source, struct error *error)
{
	const char *expected = source->rule->digest;

	if (!expected || strcmp(expected, source->digest) == 0)
		return 0;
	fault_mismatch(source->path, expected, source->digest, error);
	return error_at(error, source->rule->set_by.digest.origin);
}

/* No line of the policy asked for the copy of a frozen tree. */
static int explain_copy(const struct source *source, struct error *error)
{
	AUTO(string) char *quoted = text_quote(source->path);

	if (!source_needs_thaw(source))
		return -1;
	return error_hint(
		error,
		"an overlay on a frozen tree needs a writable copy in the state directory; "
		"it needs none after \"pinwrap thaw %s\"",
		quoted);
}

static int take_copy(struct content *content, struct source *source, struct observer *observer,
		     struct error *error)
{
	struct source_copy *copy = VEC_PUSH(&content->copies, (struct source_copy){ 0 });
	unsigned flags = (source->mode != MOUNT_RO ? SOURCE_COPY_WRITABLE : 0) |
			 (source_needs_thaw(source) ? SOURCE_COPY_UNLIMITED : 0);

	if (source_copy_make(copy, source->fd, source->path, flags, observer, error) < 0)
		return explain_copy(source, error);
	fd_cleanup(&source->fd);
	source->fd = fd_duplicate(copy->fd);
	source->digest = xstrdup(copy->digest);
	if (source->fd < 0 || fstat(source->fd, &source->status) < 0)
		return error_errno(error, ERROR_IO, "can't hold the copy of %s", source->path);
	return 0;
}

/* Without `content`, nothing is written. */
static int settle(struct content *content, struct source *source, struct observer *observer,
		  struct error *error)
{
	const struct mount_rule *rule = source->rule;
	bool is_copied = !source_is_live(source);

	if (is_copied && content) {
		if (take_copy(content, source, observer, error) < 0)
			return -1;
	} else if (rule->digest_cache && !is_copied) {
		source->digest = source_digest_cached(source->fd, source->path, content != NULL,
						      observer, error);
	} else {
		source->digest =
			source_digest(source->fd, source->path, rule->freeze, observer, error);
	}
	return source->digest ? compare_digest(source, error) : -1;
}

int content_freeze(struct content *content, struct sources *sources, struct observer *observer,
		   struct error *error)
{
	bool begun = false;
	int result = 0;

	VEC_EACH (source, &sources->mounts) {
		const struct mount_rule *rule = (*source)->rule;

		if (!rule || (*source)->fd < 0 ||
		    !(rule->freeze || rule->digest || source_needs_thaw(*source)))
			continue;
		if (observer && !begun)
			observer->begin(observer);
		begun = true;

		/* A bundle's digest covers its configuration too. */
		bool has_bundle = *source == sources->image.tree && sources->image.named;
		struct source *named = has_bundle ? sources->image.named : *source;

		if (settle(content, named, observer, error) < 0)
			result = error_at(error, named->from.origin);
		if (has_bundle)
			(*source)->digest = STEAL(named->digest);
	}
	if (observer && begun)
		observer->end(observer);
	return result;
}

int content_check(struct sources *sources, struct error *error)
{
	return content_freeze(NULL, sources, NULL, error);
}

void content_cleanup(struct content *content)
{
	VEC_EACH (copy, &content->copies)
		source_copy_cleanup(copy);
	free(content->copies.items);
}

int content_open(const struct mount_op *op)
{
	if (!op->protects)
		return fd_duplicate(op->source->fd);
	if (source_is_live(op->source))
		return fd_duplicate(op->protection->fd);
	return fd_open(op->source->fd, path_below(op->target, op->source->target), O_PATH);
}

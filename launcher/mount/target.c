#include "launcher/mount/target.h"

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/image.h"
#include "launcher/mount/resolve.h"
#include "launcher/mount/rule.h"

static int refuse_link(const struct source *source, const char *on_host, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	resolve_path(on_host, &resolved);
	error_set(error, ERROR_TARGET_INVALID, "mount target %s goes through a symlink: %s",
		  source->target, resolved.links.count ? resolved.links.items[0] : on_host);
	return error_hint(error, "remove the link, or choose another target");
}

static int check_in_tree(struct source *source, const struct source *parent_mount,
			 struct error *error)
{
	const char *relative = path_below(source->target, parent_mount->target);
	AUTO(string) char *on_host = source_host_path(parent_mount, source->target);
	bool needs_directory = source_is_directory(source);
	AUTO(fd)
	int point = parent_mount->fd < 0 ? -1 : fd_open(parent_mount->fd, relative, O_PATH);
	struct stat status;

	if (point < 0 && (parent_mount->fd < 0 || errno == ENOENT)) {
		/* A directory yet to be made in its own place will be its own mount point. */
		source->mountpoint_missing =
			source->fd >= 0 || !source_is_in_place(source, parent_mount);
		return 0;
	}
	if (point < 0 && errno == ELOOP)
		return refuse_link(source, on_host, error);
	if (point < 0 || fstat(point, &status) < 0)
		error_errno(error, ERROR_TARGET_INVALID, "can't mount on %s", source->target);
	else if (S_ISDIR(status.st_mode) != needs_directory)
		error_set(error, ERROR_TARGET_INVALID,
			  "mount target %s is %s, but its source is%s a directory", source->target,
			  rule_type_name(status.st_mode), needs_directory ? "" : " not");
	else
		return 0;
	return error_hint(error, "look at %s on the host, or choose another target", on_host);
}

static int check_target(const struct sources *sources, struct source *source, struct error *error)
{
	const struct source *parent_mount = sources_parent(sources, source->target);

	if (parent_mount && !source_is_directory(parent_mount)) {
		error_set(error, ERROR_TARGET_INVALID, "mount target %s lies below %s, which is %s",
			  source->target, parent_mount->target,
			  parent_mount->kind == SOURCE_LINK ? "a symlink" : "not a directory");
		if (parent_mount->kind == SOURCE_LINK)
			error_hint(error, "use a target below %s", parent_mount->path);
		return error_hint(error, "choose another target");
	}
	return parent_mount && parent_mount->kind == SOURCE_HOST
		       ? check_in_tree(source, parent_mount, error)
		       : 0;
}

/* A generated file yields to a tree that the policy mounts in its place, such as all of /etc. */
static bool is_displaced(const struct sources *sources, const struct source *source)
{
	const struct source *parent_mount = sources_parent(sources, source->target);

	/* An image has room for a file that it lacks, but a link is no mount. */
	if (parent_mount && parent_mount == sources->image.tree)
		return source->kind == SOURCE_LINK ||
		       (source->kind == SOURCE_COPY && !source->replaces &&
			image_type_at(sources, source->target));
	return source->kind == SOURCE_COPY && !source->replaces && parent_mount &&
	       parent_mount->kind == SOURCE_HOST;
}

int target_check_all(struct sources *sources, struct error *error)
{
	int result = 0;

	for (size_t i = 0; i < sources->mounts.count;) {
		struct source *source = sources->mounts.items[i];
		AUTO(error) struct error forgiven = { 0 };
		bool fits =
			!is_displaced(sources, source) &&
			check_target(sources, source, source->best_effort ? &forgiven : error) == 0;

		if (!fits && source->best_effort) {
			sources_remove(sources, source);
			continue;
		}
		if (!fits) {
			error_path(error, source->target);
			result = error_at(error, source->from.origin);
		}
		i++;
	}
	return result;
}

#include "launcher/mount/rule.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/mistaken.h"
#include "launcher/tree/frozen.h"
#include "policy/mistake.h"

const char *rule_type_name(mode_t mode)
{
	switch (mode & S_IFMT) {
	case S_IFDIR:
		return "a directory";
	case S_IFREG:
		return "a regular file";
	case S_IFLNK:
		return "a symlink";
	case S_IFIFO:
		return "a FIFO";
	case S_IFSOCK:
		return "a socket";
	default:
		return "a device";
	}
}

static bool is_root(const struct mount_rule *rule)
{
	return strcmp(rule->target, "/") == 0;
}

/* What the mode needs in place of `type`, or NULL if it fits. */
static const char *wanted_type(const struct mount_rule *rule, mode_t type)
{
	enum mount_mode mode = rule->mode;

	if (mode == MOUNT_SOCKET)
		return S_ISSOCK(type) ? NULL : "a socket";
	if (mode == MOUNT_DEVICE)
		return S_ISCHR(type) || S_ISBLK(type) ? NULL : "a device";
	if (mode == MOUNT_OVERLAY || is_root(rule))
		return S_ISDIR(type) ? NULL : "a directory";
	return S_ISDIR(type) || S_ISREG(type) ? NULL : "a directory or a regular file";
}

static int check_type(const struct mount_rule *rule, const struct resolved *resolved,
		      struct error *error)
{
	mode_t type = resolved->status.st_mode;
	const char *wanted = wanted_type(rule, type);

	if (!wanted)
		return 0;
	error_set(error, ERROR_SOURCE_TYPE, "mount source is %s, not %s: %s", rule_type_name(type),
		  wanted, resolved->path);
	if (is_root(rule))
		return error_hint(error, "unpack the image, and name its directory");
	if (S_ISSOCK(type))
		return error_hint(error, "use the mode \"socket\" for it");
	if (S_ISCHR(type) || S_ISBLK(type))
		return error_hint(error, "use the mode \"device\" for it");
	return error_hint(error, "name %s", wanted);
}

static int check_access(const struct mount_rule *rule, const struct resolved *resolved,
			struct error *error)
{
	mode_t mode = resolved->status.st_mode;

	/* Root owns the host's secrets, so only what everyone may read is mirrored. */
	if (rule->mode == MOUNT_MIRROR && !(mode & S_IROTH))
		errno = EACCES;
	else if (S_ISSOCK(mode) || faccessat(resolved->fd, "", S_ISDIR(mode) ? R_OK | X_OK : R_OK,
					     AT_EMPTY_PATH | AT_EACCESS) == 0)
		return 0;
	error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't read mount source %s", resolved->path);
	return error_hint(error, "change its permissions, or leave it out of the policy");
}

/* How to turn on a flag where the rule was written. The caller frees it. */
static char *flag_advice(const struct mount_rule *rule, const char *flag)
{
	bool has_keys = rule->set_by.source.origin.file != NULL;

	if (rule->from.origin.line > 0)
		return xasprintf(has_keys ? "add \"%s = yes\"" : "add the flag \"%s\"", flag);
	if (rule->name)
		return xasprintf("add --set 'mount %s.%s=yes'", rule->name, flag);
	if (has_keys)
		return xasprintf("add --set %s.%s=yes", is_root(rule) ? "system" : "workspace",
				 flag);
	return xasprintf("use --set mounts.%s,%s=PATH", policy_mode_name(rule->mode), flag);
}

static int refuse_link(const struct mount_rule *rule, const struct resolved *resolved,
		       struct error *error)
{
	AUTO(string) char *text = fd_read_link(AT_FDCWD, resolved->links.items[0]);
	AUTO(string) char *advice = flag_advice(rule, "follow");

	error_set(error, ERROR_SOURCE_SYMLINK, "mount source goes through a symlink: %s -> %s",
		  resolved->links.items[0], text ? text : "?");
	return error_hint(error, "name %s, or %s", resolved->path, advice);
}

static int refuse_unavailable(const struct mount_rule *rule, const char *path, int cause,
			      struct error *error)
{
	bool is_workspace = rule->set_by.source.origin.file && !rule->name;
	AUTO(string) char *advice = flag_advice(rule, is_workspace ? "create" : "optional");

	if (cause == ENOENT) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE, "mount source does not exist: %s", path);
		if (is_root(rule))
			return error_hint(
				error,
				"name the directory of an unpacked image; pinwrap fetches none");
		if (rule->from.origin.line == 0 && strchr(path, ':'))
			error_hint(error, "in SOURCE:TARGET, the target starts with /");
		return error_hint(error, "correct the path, or %s", advice);
	}
	errno = cause;
	error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't %s mount source %s",
		    rule->create ? "open or make" : "open", path);
	return resolve_hint(error);
}

struct source *rule_adopt(struct sources *sources, struct resolved *resolved, const char *target,
			  enum mount_mode mode)
{
	struct source *source = sources_add(sources, SOURCE_HOST, target);

	source->mode = mode;
	source->fd = fd_steal(&resolved->fd);
	source->path = STEAL(resolved->path);
	source->status = resolved->status;
	source->is_frozen = frozen_has_mode(&source->status);
	source->crossed = resolved->links;
	resolved->links = (struct strings){ 0 };
	return source;
}

/* The directory stays imaginary until rule_create_missing(), which must be able to make it. */
static int foresee_directory(struct resolved *resolved)
{
	AUTO(string) char *existing = path_parent(resolved->path);

	while (access(existing, F_OK) < 0 && errno == ENOENT) {
		AUTO(string) char *missing = existing;

		existing = path_parent(missing);
	}
	resolved->status.st_mode = S_IFDIR | 0755;
	return access(existing, W_OK | X_OK);
}

/* Returns 1 with `resolved` fit to mount, and 0 for a source that is rightly missing. */
static int open_source(const struct mount_rule *rule, const char *path, struct resolved *resolved,
		       struct error *error)
{
	int cause = resolve_path(path, resolved) < 0 ? errno : 0;

	if (resolved->links.count > 0 && !rule->follow && rule->mode != MOUNT_MIRROR)
		return refuse_link(rule, resolved, error);
	if ((cause == ENOENT || cause == ENOTDIR) && mistaken_is_likely(rule->mistake, "/"))
		return mistake_refuse(rule->mistake, !rule->optional && !rule->create,
				      rule->from.origin, error);
	if (cause == ENOENT && rule->create)
		cause = foresee_directory(resolved) < 0 ? errno : 0;
	else if ((cause == ENOENT || cause == ENOTDIR) && rule->optional)
		return 0;
	if (cause)
		return refuse_unavailable(rule, path, cause, error);
	if (check_type(rule, resolved, error) < 0 ||
	    (resolved->fd >= 0 && check_access(rule, resolved, error) < 0))
		return -1;
	return 1;
}

static int pin_path(struct sources *sources, const struct mount_rule *rule, const char *path,
		    const char *target, struct error *error)
{
	/* A built-in profile must suit every machine, so what is odd on this one is left out. */
	bool best_effort = rule->from.built_in && rule->optional;
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	AUTO(error) struct error forgiven = { 0 };
	int found = open_source(rule, path, &resolved, best_effort ? &forgiven : error);

	if (found < 0 && !best_effort) {
		error_path(error, path);
		return error_at(error, rule->from.origin);
	}
	if (found <= 0)
		return 0;

	struct source *source = rule_adopt(sources, &resolved, target, rule->mode);

	source->rule = rule;
	source->from = rule->from;
	source->best_effort = rule->from.built_in;
	return 0;
}

static int pin_glob(struct sources *sources, const struct mount_rule *rule, struct error *error)
{
	glob_t matches = { 0 };
	int result = 0;

	glob(rule->source, 0, NULL, &matches);
	if (matches.gl_pathc == 0 && mistaken_is_likely(rule->mistake, "/")) {
		result = mistake_refuse(rule->mistake, !rule->optional, rule->from.origin, error);
	} else if (matches.gl_pathc == 0 && !rule->optional) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE, "nothing matches %s", rule->source);
		error_hint(error, "correct the pattern, or add the flag \"optional\"");
		result = -1;
	} else if (matches.gl_pathc > POLICY_MAX_MOUNTS) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "%s matches more than %d paths",
			  rule->source, POLICY_MAX_MOUNTS);
		result = error_hint(error, "mount the directory that holds them");
	}
	for (size_t i = 0; matches.gl_pathc <= POLICY_MAX_MOUNTS && i < matches.gl_pathc; i++) {
		AUTO(string) char *path = path_clean(matches.gl_pathv[i]);

		/* A rule that names the path is more exact, and ".*" matches no parent. */
		if (path_has_dotdot(matches.gl_pathv[i]) ||
		    strcmp(path_name(matches.gl_pathv[i]), ".") == 0)
			continue;
		if (path_within(path, "/proc") || strcmp(path, "/") == 0) {
			error_set(error, ERROR_TARGET_INVALID,
				  "%s matches %s, which can't be a mount target", rule->source,
				  path);
			error_path(error, path);
			result = error_hint(
				error, "narrow the pattern, so that it leaves out / and /proc");
			break;
		}
		if (!sources_find(sources, path))
			result |= pin_path(sources, rule, path, path, error);
	}
	globfree(&matches);
	return result < 0 ? error_at(error, rule->from.origin) : 0;
}

int rule_pin(struct sources *sources, const struct mount_rule *rule, struct error *error)
{
	if (rule->glob)
		return pin_glob(sources, rule, error);
	if (rule->mode != MOUNT_TMPFS)
		return pin_path(sources, rule, rule->source, rule->target, error);

	struct source *source = sources_add(sources, SOURCE_TMPFS, rule->target);

	source->rule = rule;
	source->from = rule->from;
	source->best_effort = rule->from.built_in;
	return 0;
}

/* A draft or a frozen copy only diverts the writes that the policy allows. */
static bool is_open_to_writes(const struct sources *sources, const char *path)
{
	VEC_EACH (source, &sources->mounts)
		if ((*source)->rule && (*source)->rule->mode == MOUNT_RW &&
		    path_within(path, (*source)->path))
			return true;
	return sources_writer(sources, path) != NULL;
}

static const char *planted_link(const struct sources *sources, const struct source *source)
{
	VEC_EACH (link, &source->crossed)
		if (is_open_to_writes(sources, *link))
			return *link;
	return NULL;
}

int rule_check_links(struct sources *sources, struct error *error)
{
	int result = 0;

	for (size_t i = sources->mounts.count; i-- > 0;) {
		struct source *source = sources->mounts.items[i];
		const char *link = planted_link(sources, source);

		if (link && source->best_effort) {
			sources_remove(sources, source);
		} else if (link) {
			error_set(
				error, ERROR_SOURCE_SYMLINK,
				"mount source goes through a symlink that the sandbox may write: %s",
				link);
			error_hint(
				error,
				"an earlier run could have planted it; if you trust %s, name that",
				source->path);
			error_path(error, link);
			result = error_at(error, source->from.origin);
		}
	}
	return result;
}

int rule_create_missing(struct sources *sources, struct error *error)
{
	VEC_EACH (item, &sources->mounts) {
		struct source *source = *item;

		if (source->fd >= 0 || !source->rule || !source->rule->create)
			continue;
		source->fd = fd_make_directories(AT_FDCWD, source->path, 0777);
		if (source->fd < 0 || fstat(source->fd, &source->status) < 0) {
			refuse_unavailable(source->rule, source->path, errno, error);
			error_path(error, source->path);
			return error_at(error, source->from.origin);
		}
	}
	return 0;
}

#include "launcher/mount/protect.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/user.h"
#include "launcher/mount/rule.h"
#include "policy/pattern.h"
#include "policy/spell.h"

/* A link in the image means what it does inside. */
static int resolve(const struct sources *sources, const char *path, struct resolved *resolved)
{
	const struct source *image = sources->image.tree;

	return image && path_within(path, image->path)
		       ? resolve_in_root(image->path, path, resolved)
		       : resolve_path(path, resolved);
}

bool protect_is_exposed(const struct sources *sources, const char *path)
{
	VEC_EACH (source, &sources->mounts)
		if ((*source)->path &&
		    (path_within(path, (*source)->path) || path_within((*source)->path, path)))
			return true;
	return false;
}

char *protect_spell(const struct sources *sources, const char *key, const char *path,
		    struct origin like)
{
	const char *below = sources->workspace ? path_below(path, sources->workspace->path) : NULL;
	bool is_inside = below && strcmp(below, ".") != 0;
	const char *section = is_inside ? "workspace" : "mounts";
	AUTO(string) char *pattern = pattern_literal(is_inside ? below : path);

	if (like.line == 0)
		return is_inside ? spell_rule(like, section, key, pattern)
				 : spell_setting(section, key, pattern);

	AUTO(string) char *line = spell_rule(like, section, key, pattern);

	return xasprintf("%s in [%s]", line, section);
}

static int add(struct sources *sources, enum protection_kind kind, struct resolved *resolved,
	       const char *reason, struct provenance from, struct error *error)
{
	if (!protect_is_exposed(sources, resolved->path))
		return 1;
	if (sources->overflowed)
		return -1;
	/* The plan has the exact limit. This one only bounds the work before it. */
	if (sources->protections.count == 2 * (size_t)SOURCES_MAX_MOUNTS) {
		sources->overflowed = true;
		error_set(error, ERROR_LIMIT_EXCEEDED,
			  "more than %d paths are hidden or read-only, %s among them",
			  SOURCES_MAX_MOUNTS, resolved->path);
		error_hint(error, "each takes a mount: name the directories that hold them");
		return error_at(error, from.origin);
	}
	VEC_PUSH(&sources->protections,
		 (struct protection){
			 .kind = kind,
			 .path = STEAL(resolved->path),
			 .fd = kind == PROTECT_READ_ONLY ? fd_steal(&resolved->fd) : -1,
			 .status = resolved->status,
			 .reason = xstrdup(reason),
			 .from = from,
		 });
	return 1;
}

/* Called with the errno of resolve_path(). */
static int missing_or_refuse(const struct sources *sources, const struct resolved *resolved,
			     struct provenance from, struct error *error)
{
	if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
	    !protect_is_exposed(sources, resolved->path))
		return 0;
	error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't open %s to protect it", resolved->path);
	resolve_hint(error);
	error_path(error, resolved->path);
	return error_at(error, from.origin);
}

int protect_exactly(struct sources *sources, const char *path, const char *reason,
		    struct provenance from, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	int result = resolve(sources, path, &resolved);
	mode_t mode = resolved.status.st_mode;

	if (resolved.links.count > 0) {
		AUTO(string)
		char *mend = protect_spell(sources, "read-only", resolved.path, from.origin);

		error_set(error, ERROR_SOURCE_SYMLINK, "read-only path goes through a symlink: %s",
			  resolved.links.items[0]);
		error_hint(error, "for what it leads to, write %s", mend);
	} else if (result < 0) {
		return missing_or_refuse(sources, &resolved, from, error);
	} else if (!S_ISDIR(mode) && !S_ISREG(mode)) {
		AUTO(string) char *mend = protect_spell(sources, "hide", path, from.origin);

		error_set(error, ERROR_SOURCE_TYPE, "read-only path is %s: %s",
			  rule_type_name(mode), path);
		error_hint(error, "a read-only mount would not stop its use; write %s", mend);
	} else {
		return add(sources, PROTECT_READ_ONLY, &resolved, reason, from, error);
	}
	error_path(error, path);
	return error_at(error, from.origin);
}

static int pin_link(struct sources *sources, const char *path, const char *reason,
		    struct provenance from, struct error *error)
{
	AUTO(resolved) struct resolved link = { .path = xstrdup(path) };

	link.fd = fd_open(AT_FDCWD, path, O_PATH | O_NOFOLLOW);
	if (link.fd < 0 || fstat(link.fd, &link.status) < 0)
		return missing_or_refuse(sources, &link, from, error);
	return add(sources, PROTECT_READ_ONLY, &link, reason, from, error);
}

static int pin_links(struct sources *sources, const struct strings *links, const char *reason,
		     struct provenance from, struct error *error)
{
	VEC_EACH (link, links)
		if (sources_writer(sources, *link) &&
		    pin_link(sources, *link, reason, from, error) < 0)
			return -1;
	return 1;
}

int protect_hide(struct sources *sources, const char *path, const char *reason,
		 struct provenance from, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (resolve(sources, path, &resolved) < 0)
		return missing_or_refuse(sources, &resolved, from, error);
	/* Else the command could remove a link, and a later run would not know what to hide. */
	if (protect_is_exposed(sources, resolved.path) &&
	    pin_links(sources, &resolved.links, reason, from, error) < 0)
		return -1;
	return add(sources, PROTECT_HIDE, &resolved, reason, from, error);
}

int protect_replaced(struct sources *sources, const struct source *stand_in, struct resolved *real,
		     const char *reason, struct error *error)
{
	bool is_missing = real->fd < 0;

	if (is_missing)
		real->status.st_mode = S_IFREG;
	if (add(sources, PROTECT_HIDE, real, reason, stand_in->from, error) < 0)
		return -1;

	struct protection *added = &sources->protections.items[sources->protections.count - 1];

	added->stand_in = stand_in;
	added->is_missing = is_missing;
	return 1;
}

int protect_links_only(struct sources *sources, const char *path, const char *reason,
		       struct provenance from, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	resolve(sources, path, &resolved);
	return pin_links(sources, &resolved.links, reason, from, error);
}

int protect_through_links(struct sources *sources, const char *path, const char *reason,
			  struct provenance from, struct error *error)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;
	int found = resolve(sources, path, &resolved) < 0
			    ? missing_or_refuse(sources, &resolved, from, error)
			    : 1;

	if (found < 0 || pin_links(sources, &resolved.links, reason, from, error) < 0)
		return -1;
	return found ? add(sources, PROTECT_READ_ONLY, &resolved, reason, from, error) : 0;
}

static void watch(struct sources *sources, const char *path, struct watched_path watched)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	/* Behind a dangling link, it is the link's destination that can appear. */
	if (resolve(sources, path, &resolved) < 0 && sources_writer(sources, resolved.path)) {
		watched.path = STEAL(resolved.path);
		VEC_PUSH(&sources->watched, watched);
	}
}

void protect_watch(struct sources *sources, const char *path, bool block)
{
	watch(sources, path, (struct watched_path){ .block = block });
}

void protect_watch_rule(struct sources *sources, const char *path, struct provenance from)
{
	watch(sources, path, (struct watched_path){ .from = from, .is_of_rule = true });
}

static bool is_missing(const char *path)
{
	return access(path, F_OK) < 0 && errno == ENOENT;
}

/* It must exist to be protected; else the command could make it, and forge what is in it. */
static int protect_own_directory(struct sources *sources, enum protection_kind kind,
				 const char *path, const char *reason, bool may_create,
				 struct error *error)
{
	struct provenance nobody = { 0 };

	if (!path || !protect_is_exposed(sources, path))
		return 0;
	if (is_missing(path) && !may_create) {
		AUTO(resolved) struct resolved planned = { .fd = -1, .path = xstrdup(path) };

		planned.status.st_mode = S_IFDIR;
		return add(sources, kind, &planned, reason, nobody, error);
	}

	AUTO(fd) int made = is_missing(path) ? fd_make_directories(AT_FDCWD, path, 0700) : -1;

	if (made < 0 && is_missing(path) && sources_writer(sources, path)) {
		error_set(error, ERROR_IO, "can't make %s, so as to protect it", path);
		return error_hint(error, "check the permissions of the directories on that path");
	}
	return kind == PROTECT_HIDE ? protect_hide(sources, path, reason, nobody, error)
				    : protect_through_links(sources, path, reason, nobody, error);
}

int protect_files(struct sources *sources, const struct strings *paths, const char *reason,
		  struct error *error)
{
	VEC_EACH (path, paths)
		if (protect_through_links(sources, *path, reason, (struct provenance){ 0 }, error) <
		    0)
			return -1;
	return 0;
}

/* Else the command could point a link at profiles, or a record of trust, of its own making. */
static int protect_way(struct sources *sources, const char *named, const char *real,
		       struct error *error)
{
	if (!real || strcmp(named, real) == 0)
		return 0;
	return protect_links_only(sources, named, "a link to a directory of pinwrap's",
				  (struct provenance){ 0 }, error);
}

int protect_own_directories(struct sources *sources, bool may_create, struct error *error)
{
	AUTO(string) char *named_state = NULL;
	AUTO(string) char *named_profiles = NULL;
	AUTO(string) char *state = user_state_directory_named(&named_state);
	AUTO(string) char *profiles = user_config_directory_named(&named_profiles);

	if (protect_way(sources, named_state, state, error) < 0 ||
	    protect_way(sources, named_profiles, profiles, error) < 0)
		return -1;
	if (protect_own_directory(sources, PROTECT_HIDE, state, "pinwrap's state directory",
				  may_create, error) < 0)
		return -1;
	/* Profiles are no secret, and hardly anyone has any: they need cover only from writes. */
	if (!profiles || (is_missing(profiles) && !sources_writer(sources, profiles)))
		return 0;
	return protect_own_directory(sources, PROTECT_READ_ONLY, profiles, "pinwrap's profiles",
				     may_create, error) < 0
		       ? -1
		       : 0;
}

#include "launcher/mount/replace.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/protect.h"
#include "launcher/mount/resolve.h"
#include "launcher/mount/rule.h"
#include "policy/spell.h"

/* The copy is held in memory. */
enum {
	LARGEST_FILE = 16 << 20
};

struct replacement {
	const struct rule *rule;
	char *path;   /* relative to the workspace */
	char *target; /* inside */
	struct resolved real;
	struct resolved file;
};

static void replacement_cleanup(struct replacement *replacement)
{
	free(replacement->path);
	free(replacement->target);
	resolved_cleanup(&replacement->real);
	resolved_cleanup(&replacement->file);
}

/* The caller frees what these two return. */
static char *spell_replacement(const struct rule *like, const char *path, const char *file)
{
	AUTO(string) char *value = xasprintf("%s=%s", path, file);

	return spell_rule(like->from.origin, "workspace", "replace", value);
}

static char *spell_mount(const char *source, const char *target)
{
	AUTO(string) char *value = xasprintf("%s:%s", source, target);
	AUTO(string) char *word = text_quote(value);

	return xasprintf("--ro %s", word);
}

/* A mount can't lie on a link, and an earlier run may have chosen where this one leads. */
static int refuse_linked_path(const struct source *workspace, const struct replacement *replacement,
			      struct error *error)
{
	const struct resolved *real = &replacement->real;
	const char *below = path_below(real->path, workspace->path);
	AUTO(string)
	char *mend = below ? spell_replacement(replacement->rule, below, replacement->file.path)
			   : spell_mount(replacement->file.path, real->path);

	error_set(error, ERROR_SOURCE_SYMLINK, "the path to replace goes through a symlink: %s",
		  real->links.items[0]);
	error_path(error, real->links.items[0]);
	return error_hint(error, "to replace what it leads to, write %s", mend);
}

/* `cause` is the errno of resolving it, or 0. */
static int check_path(const struct sources *sources, const struct replacement *replacement,
		      int cause, struct error *error)
{
	const struct resolved *real = &replacement->real;

	if (real->links.count > 0)
		return refuse_linked_path(sources->workspace, replacement, error);
	errno = cause;
	if (cause && cause != ENOENT) {
		error_errno(error, ERROR_TARGET_INVALID, "can't replace %s", real->path);
		resolve_hint(error);
	} else if (!cause && S_ISDIR(real->status.st_mode)) {
		error_set(error, ERROR_TARGET_INVALID, "the path to replace is a directory: %s",
			  real->path);
		error_hint(error, "name a file in it");
	} else if (sources_find(sources, replacement->target)) {
		error_set(error, ERROR_POLICY_CONFLICT, "%s is the target of a mount already",
			  replacement->target);
		error_hint(error, "leave out one of the two");
	} else {
		return 0;
	}
	return error_path(error, real->path);
}

/* "a=b, c=d" would leave c readable, if its odd FILE were forgiven for being missing. */
static bool is_list(const struct rule *rule)
{
	const char *separator = strpbrk(strchr(rule->text, '='), ",; ");

	return separator && strchr(separator, '=');
}

static int check_file(const struct replacement *replacement, int cause, struct error *error)
{
	const struct resolved *file = &replacement->file;

	errno = cause;
	if (file->links.count > 0) {
		AUTO(string)
		char *mend = spell_replacement(replacement->rule, replacement->path, file->path);

		error_set(error, ERROR_SOURCE_SYMLINK, "the replacement goes through a symlink: %s",
			  file->links.items[0]);
		error_hint(
			error,
			"an earlier run could have planted it; if what it leads to is no secret, write %s",
			mend);
	} else if (cause) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't open the replacement %s",
			    file->path);
		if (is_list(replacement->rule))
			error_hint(error,
				   "this looks like a list: repeat the key for each PATH=FILE");
		error_hint(error,
			   "name a file that exists; a relative path starts at the workspace");
	} else if (!S_ISREG(file->status.st_mode)) {
		error_set(error, ERROR_SOURCE_TYPE, "the replacement is %s: %s",
			  rule_type_name(file->status.st_mode), file->path);
		error_hint(error, "name a regular file");
	} else if (replacement->real.fd >= 0 &&
		   fd_same_file(&file->status, &replacement->real.status)) {
		error_set(error, ERROR_POLICY_CONFLICT, "%s is the very file that it is to replace",
			  file->path);
		error_hint(error, "name another file, and no hard link to this one");
	} else {
		return 0;
	}
	return error_path(error, file->path);
}

/* A copy of it, since the guard mounts it again later, when the command may have changed it. */
static int copy_file(const struct replacement *replacement, struct error *error)
{
	const struct resolved *file = &replacement->file;
	AUTO(fd) int readable = fd_reopen(file->fd, O_RDONLY);
	AUTO(buffer) struct buffer content = { 0 };
	int copy = readable < 0 || fd_read_all(readable, LARGEST_FILE, &content) < 0
			   ? -1
			   : fd_from_bytes(content.data, content.length);

	if (copy >= 0)
		return copy;
	if (errno == EFBIG) {
		AUTO(string) char *mend = spell_mount(file->path, replacement->target);

		error_set(error, ERROR_LIMIT_EXCEEDED, "the replacement is larger than %d MiB: %s",
			  LARGEST_FILE >> 20, file->path);
		error_hint(error, "to mount it instead, write %s", mend);
	} else {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't read the replacement %s",
			    file->path);
		error_hint(error, "change its permissions, or name another file");
	}
	return error_path(error, file->path);
}

static int pin_one(struct sources *sources, const struct rule *rule, struct error *error)
{
	const struct source *workspace = sources->workspace;
	size_t length = strcspn(rule->text, "=");
	AUTO(replacement)
	struct replacement replacement = { .rule = rule, .path = xstrndup(rule->text, length) };
	AUTO(string) char *real = path_join(workspace->path, replacement.path);
	AUTO(string) char *file = path_join(workspace->path, rule->text + length + 1);
	AUTO(string) char *reason = xasprintf("replace = %s", rule->text);
	int real_cause = resolve_path(real, &replacement.real) < 0 ? errno : 0;
	int file_cause = resolve_path(file, &replacement.file) < 0 ? errno : 0;

	replacement.target = path_join(workspace->target, replacement.path);
	if (file_cause == ENOENT && rule->optional && !is_list(rule))
		return protect_hide(sources, real, reason, rule->from, error);
	if (check_file(&replacement, file_cause, error) < 0 ||
	    check_path(sources, &replacement, real_cause, error) < 0)
		return -1;

	int copy = copy_file(&replacement, error);

	if (copy < 0)
		return -1;

	struct source *source = sources_add(sources, SOURCE_COPY, replacement.target);

	source->fd = copy;
	source->path = STEAL(replacement.file.path);
	source->status = replacement.file.status;
	source->status.st_mode |= S_IRUSR; /* the copy is the user's, whoever owns the file */
	source->reason = "replaced by a copy";
	source->from = rule->from;
	source->replaces = source->conceals = true;
	return protect_replaced(sources, source, &replacement.real, reason, error);
}

int replace_pin(struct sources *sources, const struct rules *replacements, struct error *error)
{
	int result = 0;

	VEC_EACH (rule, replacements)
		if (sources->workspace && pin_one(sources, rule, error) < 0)
			result = error_at(error, rule->from.origin);
	return result;
}

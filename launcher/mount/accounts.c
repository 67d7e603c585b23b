#include "launcher/mount/accounts.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/mount/image.h"

enum {
	NOBODY = 65534
};

static char *choose_home(const struct sources *sources, const struct policy *policy)
{
	const char *of_bundle = bundle_variable(&sources->image.bundle, "HOME");

	if (sources->image.tree && policy->system.user == SYSTEM_USER_ROOT) {
		AUTO(string) char *home = path_clean(of_bundle ? of_bundle : "");
		bool fits = home[0] == '/' && home[1] && !path_within(home, "/proc");

		return fits ? STEAL(home) : xstrdup("/root");
	}
	if (policy->home && strcmp(policy->home, "/") != 0)
		return xstrdup(policy->home);

	const struct passwd *account = getpwuid(getuid());

	return xasprintf("/home/%s", account ? account->pw_name : "user");
}

void accounts_choose(struct sources *sources, const struct policy *policy)
{
	sources->home = choose_home(sources, policy);
}

/* Whether two lines of /etc/passwd or /etc/group have the same name or the same number. */
static bool collide(const char *one, const char *other)
{
	for (unsigned field = 0; field < 3; field++) {
		size_t length = strcspn(one, ":"), other_length = strcspn(other, ":");

		if (field != 1 && length == other_length && memcmp(one, other, length) == 0)
			return true;
		one += length + (one[length] == ':');
		other += other_length + (other[other_length] == ':');
	}
	return false;
}

/* Root keeps the image's own file, so that it can add users. Anyone else is added to a copy. */
static int add_to_image_file(struct sources *sources, const char *path, struct buffer *text,
			     bool is_root, struct error *error)
{
	AUTO(buffer) struct buffer theirs = { 0 };
	AUTO(strings) struct strings lines = { 0 };
	AUTO(string) char *ours = xstrdup(text->data);

	if (is_root || sources_deciding(sources, path) != sources->image.tree)
		return 0;
	if (image_read_file(sources, path, &theirs) < 0) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't read the image's %s", path);
		return error_hint(error, "it must be a regular file that you may read");
	}
	strings_split(&lines, theirs.data, "\n");
	VEC_EACH (line, &lines)
		if (!collide(ours, *line))
			buffer_printf(text, "%s\n", *line);
	if (sources_add_text(sources, path, text, "the image's, with you in it", error) < 0)
		return -1;

	struct source *source = sources_find(sources, path);

	source->replaces = true;
	/* So that a rule that hides the file holds for the copy. */
	source->path = source_host_path(sources->image.tree, path);
	return 0;
}

/* `text` has the line of the user or the group whose number is `id`. */
static int add_file(struct sources *sources, const char *path, struct buffer *text, unsigned id,
		    const char *nobody, struct error *error)
{
	if (sources->image.tree && image_type_at(sources, path))
		return add_to_image_file(sources, path, text, id == 0, error);
	/* Everyone else's files show as this user's. */
	if (id != NOBODY)
		buffer_printf(text, "%s\n", nobody);
	return sources_add_text(sources, path, text, "generated for the sandbox", error);
}

int accounts_pin(struct sources *sources, const struct policy *policy, struct error *error)
{
	bool as_root = policy->system.user == SYSTEM_USER_ROOT;
	const struct passwd *account = getpwuid(getuid());
	const struct group *group = as_root ? NULL : getgrgid(getgid());
	bool has_shell = account && account->pw_shell[0] && !sources->image.tree;
	uid_t uid = as_root ? 0 : getuid();
	gid_t gid = as_root ? 0 : getgid();
	AUTO(buffer) struct buffer users = { 0 };
	AUTO(buffer) struct buffer groups = { 0 };

	sources->user = xstrdup(as_root ? "root" : account ? account->pw_name : "user");
	buffer_printf(&users, "%s:x:%u:%u::%s:%s\n", sources->user, uid, gid,
		      strpbrk(sources->home, ":\n") ? "/" : sources->home,
		      has_shell ? account->pw_shell : "/bin/sh");
	buffer_printf(&groups, "%s:x:%u:\n", group ? group->gr_name : sources->user, gid);
	if (add_file(sources, "/etc/passwd", &users, uid,
		     "nobody:x:65534:65534::/nonexistent:/bin/false", error) < 0)
		return -1;
	return add_file(sources, "/etc/group", &groups, gid, "nogroup:x:65534:", error);
}

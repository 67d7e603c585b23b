#include "launcher/git/settings.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/git/allowlist.h"
#include "launcher/git/missing.h"
#include "launcher/git/user-config.h"
#include "launcher/mount/rule.h"

struct settings {
	struct git *git;
	struct sources *sources;
	struct git_user_config user;
	struct git_config local; /* the repository's own, which wins */
	const char *directory;   /* inside, for the generated files */
	struct buffer text;
};

static void settings_cleanup(struct settings *settings)
{
	git_user_config_cleanup(&settings->user);
	git_config_cleanup(&settings->local);
	buffer_cleanup(&settings->text);
}

/* The file that a setting names, or NULL if a sandbox could have chosen it. */
static char *named_file(const struct settings *settings, const char *key)
{
	const char *value = git_config_get(&settings->user.all, key);
	const char *trusted = git_config_get(&settings->user.trusted, key);

	if (!trusted || strcmp(trusted, value) != 0)
		return NULL;
	return git_user_path(settings->git->policy->home, settings->sources->workspace->path,
			     value);
}

static bool open_file(const struct settings *settings, const char *path, struct resolved *file)
{
	if (!path || resolve_path(path, file) < 0 || !S_ISREG(file->status.st_mode) ||
	    file->status.st_size > GIT_LARGEST_FILE ||
	    faccessat(file->fd, "", R_OK, AT_EMPTY_PATH | AT_EACCESS) < 0)
		return false;
	VEC_EACH (link, &file->links)
		if (git_user_is_writable(settings->sources, *link))
			return false;
	return true;
}

/* `usual` is the file's name in ~/.config/git, if it has one. */
static void add_file(struct settings *settings, const char *key, const char *usual,
		     const char *name)
{
	const char *value = git_config_get(&settings->user.all, key);
	const char *home = settings->git->policy->home;
	AUTO(string)
	char *path = value ? named_file(settings, key) : usual ? git_user_file(home, usual) : NULL;
	AUTO(string) char *target = path_join(settings->directory, name);
	AUTO(resolved) struct resolved file = RESOLVED_NONE;

	/* Each repository has its own file at a relative path. */
	if (value && !strchr("/~", value[0])) {
		git_config_print(&settings->text, key, value);
	} else if (!sources_find(settings->sources, target) && open_file(settings, path, &file)) {
		struct source *source = rule_adopt(settings->sources, &file, target, MOUNT_RO);

		source->kind = SOURCE_COPY;
		source->reason = "a file of your git configuration";
		source->best_effort = true;
		git_config_print(&settings->text, key, target);
	} else if (value || file.fd >= 0) {
		git_config_print(&settings->text, key, value ? value : path);
		git_missing_check_file(settings->git, settings->sources, key, value ? value : path);
	}
}

static bool has_agent(const struct sources *sources)
{
	const char *variable = getenv("SSH_AUTH_SOCK");
	AUTO(string) char *socket = variable ? realpath(variable, NULL) : NULL;

	VEC_EACH (source, &sources->mounts)
		if (socket && (*source)->mode == MOUNT_SOCKET &&
		    strcmp((*source)->path, socket) == 0)
			return true;
	return false;
}

/* user.signingKey may name the private key's file, so only a public key's line comes out. */
static char *public_key(const struct settings *settings)
{
	const char *value = git_config_get(&settings->user.all, "user.signingkey");
	AUTO(string) char *named = named_file(settings, "user.signingkey");
	AUTO(string)
	char *path = named ? xasprintf("%s%s", named, text_ends_with(named, ".pub") ? "" : ".pub")
			   : NULL;
	AUTO(resolved) struct resolved file = RESOLVED_NONE;
	AUTO(buffer) struct buffer text = { 0 };

	if (value && (text_starts_with(value, "key::") || text_starts_with(value, "ssh-")))
		return xstrdup(value);
	if (!open_file(settings, path, &file) || git_read_text(file.path, &text) < 0 ||
	    !(text_starts_with(text.data, "ssh-") || text_starts_with(text.data, "ecdsa-") ||
	      text_starts_with(text.data, "sk-")))
		return NULL;
	return xasprintf("key::%.*s", (int)strcspn(text.data, "\r\n"), text.data);
}

/* Returns whether git can sign inside. */
static bool add_signing_key(struct settings *settings)
{
	const char *format = git_config_get(&settings->user.all, "gpg.format");
	bool may_sign = format && strcmp(format, "ssh") == 0 && has_agent(settings->sources);
	AUTO(string) char *key = may_sign ? public_key(settings) : NULL;

	if (key) {
		git_config_print(&settings->text, "gpg.format", format);
		git_config_print(&settings->text, "user.signingkey", key);
	}
	return key != NULL;
}

static void add_setting(struct settings *settings, const struct git_setting *setting, bool signs)
{
	enum git_setting_class class = git_allowlist_classify(setting);
	bool commits = settings->git->mode != GIT_READ_ONLY;

	if (class == GIT_SETTING_IGNORED || (class == GIT_SETTING_IDENTITY && !commits))
		return;
	if (class != GIT_SETTING_WITHHELD && (class != GIT_SETTING_SIGNING || signs))
		git_config_print(&settings->text, setting->key, setting->value);
	else if (git_config_get(&settings->local, setting->key) || !setting->value[0] ||
		 git_config_get(&settings->user.all, setting->key) != setting->value ||
		 (class == GIT_SETTING_SIGNING && !git_config_is_true(setting->value)))
		return;
	else
		git_config_add(&settings->git->withheld, setting->key, setting->value);

	AUTO(string) char *filter = git_config_subsection(setting->key, "filter", NULL);
	AUTO(string) char *required = filter ? xasprintf("filter.%s.required", filter) : NULL;

	/* Without its filter, git must fail rather than store or write the other form. */
	if (required)
		git_config_print(&settings->text, required, "true");
}

static bool names_workspace(const struct settings *settings, const char *value)
{
	const char *workspace = settings->sources->workspace->path;
	AUTO(string) char *path = git_user_path(settings->git->policy->home, "/", value);
	AUTO(string) char *parent = path_parent(path);
	AUTO(string) char *real = realpath(path, NULL);

	if (strcmp(path_name(path), "*") == 0)
		return path_within(workspace, parent);
	return real && strcmp(real, workspace) == 0;
}

/* Inside, the workspace may have another path, and sudo's variable is gone. */
static void add_ownership(struct settings *settings)
{
	const struct source *workspace = settings->sources->workspace;
	const char *sudo = getuid() == 0 ? getenv("SUDO_UID") : NULL;
	bool is_safe = false;

	if (!settings->git->layout.own || workspace->status.st_uid == getuid())
		return;
	VEC_EACH (setting, &settings->user.all.settings)
		if (strcmp(setting->key, "safe.directory") == 0)
			is_safe = setting->value[0] &&
				  (is_safe || names_workspace(settings, setting->value));

	AUTO(string) char *word = text_quote(workspace->path);

	if (is_safe || (sudo && strtoul(sudo, NULL, 10) == workspace->status.st_uid))
		git_config_print(&settings->text, "safe.directory", workspace->target);
	else
		strings_take(
			&settings->sources->warnings,
			xasprintf(
				"git refuses a repository of another user; if you trust this one, run: git config --global --add safe.directory %s",
				word));
}

/* Git's own trace tells afterwards whether it met a protected path, or a setting was missed. */
static void add_trace(struct settings *settings)
{
	const struct git *git = settings->git;

	if ((!git->layout.own && git->withheld.settings.count == 0) || git->mode == GIT_READ_ONLY ||
	    !sources_is_own(settings->sources, GIT_PRIVATE_DIRECTORY))
		return;

	struct source *source = sources_add(settings->sources, SOURCE_TMPFS, GIT_PRIVATE_DIRECTORY);

	source->reason = "git's private files";
	source->best_effort = true;
	git_config_print(&settings->text, "trace2.normaltarget",
			 GIT_PRIVATE_DIRECTORY "/" GIT_TRACE_NAME);
	git_config_print(&settings->text, "trace2.normalbrief", "true");
}

int git_settings_add(struct git *git, struct sources *sources, struct error *error)
{
	static const char usual[] = "/etc/gitconfig";
	const struct source *etc = sources_deciding(sources, usual);
	bool is_displaced = etc && (etc->kind == SOURCE_HOST || strcmp(etc->target, usual) == 0);
	AUTO(settings)
	struct settings settings = { .git = git,
				     .sources = sources,
				     .directory = is_displaced ? "/.pinwrap" : "/etc" };
	AUTO(string)
	char *local = git->layout.common ? path_join(git->layout.common, "config") : NULL;

	git_user_config_read(&settings.user, &git->layout, sources, git->policy->home);
	if (settings.user.gap)
		strings_take(
			&sources->warnings,
			xasprintf("git inside lacks some of your settings: %s", settings.user.gap));
	if (local)
		git_config_read(&settings.local, local);
	/* A file that the policy names wins; one that came with a tree does not. */
	if (is_displaced && source_is_directory(etc))
		git_config_print(&settings.text, "include.path", usual);

	bool signs = add_signing_key(&settings);

	VEC_EACH (setting, &settings.user.all.settings)
		add_setting(&settings, setting, signs);
	add_file(&settings, "core.excludesfile", "ignore", "gitignore");
	add_file(&settings, "core.attributesfile", "attributes", "gitattributes.global");
	add_file(&settings, "commit.template", NULL, "gitmessage");
	add_ownership(&settings);
	add_trace(&settings);
	if (is_displaced && !source_is_directory(etc))
		git_config_print(&settings.text, "include.path", usual);
	git_missing_check_repository(git, sources, &settings.local);
	if (settings.text.length == 0 && !git->layout.own)
		return 0;

	const char *path = is_displaced ? "/.pinwrap/gitconfig" : usual;

	/* The system's settings alone are for the git that reads them outside, at their usual path.
	 */
	if (is_displaced || git->layout.own ||
	    settings.user.all.settings.count > settings.user.system_count)
		sources->git_config = path;
	return sources_add_text(sources, path, &settings.text, "your settings for git", error);
}

int git_settings_append(struct sources *sources, const char *key, const char *value,
			struct error *error)
{
	const struct source *source = sources_find(sources, sources->git_config);
	AUTO(buffer) struct buffer text = { 0 };

	git_config_print(&text, key, value);
	if (source->rule || (lseek(source->fd, 0, SEEK_END) >= 0 &&
			     fd_write_all(source->fd, text.data, text.length) == 0))
		return 0;
	return error_errno(error, ERROR_IO, "can't make the sandbox's %s", source->target);
}

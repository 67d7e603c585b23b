#include "launcher/git/upstream.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "base/text.h"

enum {
	MAX_UPSTREAMS = 1000,
	LONGEST_NAME = 1024,
};

static const uint64_t lock_patience = 2 * SECOND;

/* As git-check-ref-format(1) has it, and nothing that could pass for an option or a refspec. */
static bool is_branch_name(const char *name)
{
	static const char *const banned[] = { "..", "//", "/.", "@{", ".lock/", "./" };
	AUTO(string) char *enclosed = xasprintf("/%s/", name);
	AUTO(string) char *printable = text_escape(name);

	for (size_t i = 0; i < ARRAY_SIZE(banned); i++)
		if (strstr(enclosed, banned[i]))
			return false;
	return strlen(name) <= LONGEST_NAME && !strchr("-+", name[0]) &&
	       !strpbrk(name, " ~^:?*[\\") && strcmp(printable, name) == 0;
}

static const char *one_new_value(const struct git_change *change)
{
	return change && change->before.count == 0 && change->after.count == 1
		       ? change->after.items[0]
		       : NULL;
}

/* Git takes any other name for a URL, or for a directory in the work tree. */
static bool has_remote(const struct git_config *config, const char *name)
{
	AUTO(string) char *key = xasprintf("remote.%s.url", name);

	return git_config_get(config, key) != NULL;
}

void git_upstream_select(const struct git_changes *changes, const struct git_config *at_launch,
			 const struct git_config *real, struct git_config *upstreams)
{
	static const char heads[] = "refs/heads/";
	size_t tried = 0;

	VEC_EACH (change, &changes->list) {
		AUTO(string) char *branch = git_config_subsection(change->key, "branch", "remote");

		if (!branch || tried++ >= MAX_UPSTREAMS)
			continue;

		AUTO(string) char *key = xasprintf("branch.%s.merge", branch);
		const char *remote = one_new_value(change);
		const char *merge = one_new_value(git_changes_get(changes, key));

		if (remote && merge && is_branch_name(branch) && text_starts_with(merge, heads) &&
		    is_branch_name(merge + strlen(heads)) && has_remote(at_launch, remote) &&
		    has_remote(real, remote) && !git_config_get(real, change->key) &&
		    !git_config_get(real, key)) {
			git_config_add(upstreams, change->key, remote);
			git_config_add(upstreams, key, merge);
		}
	}
}

/*
 * In place, and not by rename as git does: that would drop the mounts that protect the file in
 * other sandboxes.
 */
static bool append(int file, const struct buffer *old, const struct git_config *upstreams)
{
	AUTO(buffer) struct buffer text = { 0 };

	/* A last line that is open, or continued, must not swallow the heading. */
	if (old->length > 0 &&
	    (!text_ends_with(old->data, "\n") || text_ends_with(old->data, "\\\n") ||
	     text_ends_with(old->data, "\\\r\n")))
		buffer_printf(&text, "\n\n");
	for (size_t i = 0; i < upstreams->settings.count; i++) {
		const struct git_setting *setting = &upstreams->settings.items[i];
		AUTO(buffer) struct buffer lines = { 0 };

		/* The two keys of a branch share a heading. */
		git_config_print(&lines, setting->key, setting->value);
		buffer_printf(&text, "%s", i % 2 ? strchr(lines.data, '\n') + 1 : lines.data);
	}
	if (fd_write_all(file, text.data, text.length) == 0)
		return true;
	/* Half a line would stop every git command. */
	while (ftruncate(file, (off_t)old->length) < 0 && errno == EINTR)
		;
	return false;
}

static void merge_locked(int directory, const struct git_config *at_launch,
			 struct git_changes *changes)
{
	AUTO(fd) int readable = fd_open_file(directory, "config");
	AUTO(fd) int file = readable < 0 ? -1 : fd_reopen(readable, O_WRONLY | O_APPEND);
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(git_config) struct git_config real = { 0 };
	AUTO(git_config) struct git_config upstreams = { 0 };

	if (file < 0 || fd_read_all(readable, GIT_LARGEST_FILE, &text) < 0 ||
	    !git_config_parse(&real, text.data))
		return;
	git_upstream_select(changes, at_launch, &real, &upstreams);
	if (upstreams.settings.count > 0 && append(file, &text, &upstreams))
		VEC_EACH (setting, &upstreams.settings)
			git_change_settle(git_changes_get(changes, setting->key));
}

void git_upstream_merge(const char *repository, const struct git_config *at_launch,
			struct git_changes *changes)
{
	AUTO(fd) int directory = fd_open(AT_FDCWD, repository, O_RDONLY | O_DIRECTORY);

	if (directory < 0)
		return;
	/* Runs that end together take turns, since git's own lock can't be waited for. */
	signals_wait_lock(directory, LOCK_EX, clock_now() + lock_patience);

	AUTO(fd) int lock = fd_create(directory, "config.lock", O_WRONLY, 0600);

	if (lock < 0)
		return;
	merge_locked(directory, at_launch, changes);
	unlinkat(directory, "config.lock", 0);
}

#include "launcher/launch/pin.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "launcher/launch/alias.h"
#include "launcher/mount/accounts.h"
#include "launcher/mount/home.h"
#include "launcher/mount/image-targets.h"
#include "launcher/mount/image.h"
#include "launcher/mount/match.h"
#include "launcher/mount/mirror.h"
#include "launcher/mount/mistaken.h"
#include "launcher/mount/overlay.h"
#include "launcher/mount/protect.h"
#include "launcher/mount/replace.h"
#include "launcher/mount/rule.h"
#include "launcher/mount/system.h"
#include "launcher/mount/target.h"
#include "launcher/toolchain/etc-defaults.h"
#include "launcher/toolchain/instructions.h"
#include "launcher/toolchain/user-settings.h"
#include "launcher/toolchain/variable-files.h"

static int check_workspace(const struct source *workspace, const struct pin_request *request,
			   struct error *error)
{
	const char *home = request->policy->home;

	if (!S_ISDIR(workspace->status.st_mode)) {
		error_set(error, ERROR_SOURCE_TYPE, "the workspace is not a directory: %s",
			  workspace->path);
		return error_hint(error, "--ro and --rw mount a single file");
	}
	if (workspace->from.built_in &&
	    (strcmp(workspace->path, "/") == 0 || (home && path_within(home, workspace->path)))) {
		error_set(error, ERROR_WORKSPACE_TOO_BROAD,
			  "the workspace would be %s, which holds all of your files",
			  workspace->path);
		return error_hint(
			error, "change to a project's directory, or name this one with \"-w .\"");
	}
	if (request->is_draft && workspace->rule->freeze) {
		error_set(error, ERROR_POLICY_CONFLICT, "a draft needs an unfrozen workspace");
		return error_hint(error, "leave out --draft, or the workspace's freeze");
	}
	return 0;
}

static int pin_workspace(struct sources *sources, const struct pin_request *request,
			 struct error *error)
{
	const struct mount_rule *rule = &request->policy->workspace.mount;

	if (!rule->source && request->is_draft) {
		error_set(error, ERROR_POLICY_CONFLICT, "a draft needs a workspace");
		return error_hint(error, "name one with -w");
	}
	if (!rule->source)
		return 0;
	if (rule_pin(sources, rule, error) < 0)
		return -1;

	struct source *workspace = sources_find(sources, rule->target);

	if (workspace && check_workspace(workspace, request, error) < 0) {
		error_path(error, workspace->path);
		sources_remove(sources, workspace);
		return rule->from.built_in ? -1 : error_at(error, rule->from.origin);
	}
	if (workspace)
		workspace->best_effort = false;
	if (workspace && request->is_draft) {
		workspace->draft.use = workspace->mode == MOUNT_RW   ? DRAFT_CHANGE
				       : workspace->mode == MOUNT_RO ? DRAFT_VIEW_READ_ONLY
								     : DRAFT_VIEW_VANISHING;
		workspace->mode = MOUNT_OVERLAY;
	}
	sources->workspace = workspace;
	return 0;
}

/* Whether a rule may take a target that is spoken for: the workspace's, which is pinned first. */
static int check_free(const struct sources *sources, const char *target, struct provenance from,
		      struct error *error)
{
	const struct source *other = sources_find(sources, target);

	if (!other)
		return 1;
	if (from.built_in)
		return 0;
	error_set(error, ERROR_POLICY_CONFLICT, "%s is the target of %s already", target,
		  other == sources->workspace ? "the workspace" : "another mount");
	if (other == sources->workspace)
		error_hint(error, "set the workspace's mode, or choose another target");
	error_hint(error, "leave out one of the two");
	return error_at(error, from.origin);
}

/* A profile's small and optional things come second, and globs last: each yields to those before.
 */
enum rule_rank {
	RANK_NAMED,
	RANK_OPTIONAL,
	RANK_GLOB,
};

static enum rule_rank rank_of(const struct mount_rule *rule)
{
	if (rule->glob)
		return RANK_GLOB;
	return rule->from.built_in && rule->optional ? RANK_OPTIONAL : RANK_NAMED;
}

static int pin_rules(struct sources *sources, const struct policy *policy, enum rule_rank rank,
		     struct error *error)
{
	int result = 0;

	VEC_EACH (rule, &policy->mounts) {
		if (rank_of(rule) != rank)
			continue;

		int is_free = rule->glob ? 1 : check_free(sources, rule->target, rule->from, error);

		result |= is_free > 0 ? rule_pin(sources, rule, error) : is_free;
	}
	return result;
}

static int pin_lower_ranks(struct sources *sources, const struct policy *policy,
			   struct error *error)
{
	int result = pin_rules(sources, policy, RANK_OPTIONAL, error);

	return result | pin_rules(sources, policy, RANK_GLOB, error);
}

static bool has_own_glob(const struct policy *policy)
{
	VEC_EACH (rule, &policy->mounts)
		if (rule->glob && !rule->from.built_in)
			return true;
	return false;
}

static int pin_workspace_tmpfs(struct sources *sources, const struct rules *paths,
			       struct error *error)
{
	int result = 0;

	for (size_t i = 0; sources->workspace && i < paths->count; i++) {
		const struct rule *rule = &paths->items[i];
		AUTO(string) char *target = path_join(sources->workspace->target, rule->text);
		const struct source *same = sources_find(sources, target);
		int is_free = same && same->kind == SOURCE_TMPFS
				      ? 0
				      : check_free(sources, target, rule->from, error);

		if (is_free > 0) {
			struct source *source = sources_add(sources, SOURCE_TMPFS, target);

			source->reason = "tmpfs in the workspace";
			source->from = rule->from;
			source->best_effort = rule->optional || rule->from.built_in;
		}
		result |= is_free < 0 ? -1 : 0;
	}
	return result;
}

/* The kernel copies no file up whose owner or group has no number in the sandbox. */
static void warn_of_foreign_overlay(struct sources *sources, const struct source *source)
{
	if (source->fd >= 0 &&
	    (source->status.st_uid != geteuid() || source->status.st_gid != getegid()))
		strings_take(
			&sources->warnings,
			xasprintf(
				"%s belongs to another user or group, and an overlay can change only what has yours; for a group, start pinwrap with \"sg GROUP\"",
				source->path));
}

/* CUDA has a setuid program make that node when it is first needed, which no sandbox can do. */
static void warn_of_missing_uvm(struct sources *sources)
{
	if (sources_find(sources, "/dev/nvidiactl") && access("/dev/nvidia-uvm", F_OK) < 0)
		strings_add(
			&sources->warnings,
			"the host has no /dev/nvidia-uvm yet, so CUDA will find no device; first run: nvidia-modprobe -u -c=0");
}

/* A profile's cache is worth having only where an overlay can be had. */
static int settle_overlay(struct sources *sources, struct source *source, struct error *error)
{
	AUTO(error) struct error forgiven = { 0 };

	if (source == sources->workspace)
		warn_of_foreign_overlay(sources, source);
	if (!source->best_effort || source->draft.use)
		return overlay_check_lower(source, error);
	if (overlay_check_lower(source, &forgiven) < 0)
		sources_remove(sources, source);
	return 0;
}

static int settle_modes(struct sources *sources, struct error *error)
{
	int result = 0;

	for (size_t i = sources->mounts.count; i-- > 0;)
		if (sources->mounts.items[i]->mode == MOUNT_OVERLAY &&
		    source_is_live(sources->mounts.items[i]) &&
		    sources->mounts.items[i] != sources->image.tree)
			result |= settle_overlay(sources, sources->mounts.items[i], error);
	VEC_EACH (source, &sources->mounts)
		if ((*source)->mode == MOUNT_MIRROR)
			mirror_settle(sources, *source);
	return result;
}

/* A profile's toolchain that lies in the workspace is there already, and must stay as writable. */
static void drop_from_workspace(struct sources *sources)
{
	for (size_t i = sources->mounts.count; sources->workspace && i-- > 0;) {
		struct source *source = sources->mounts.items[i];

		if (source->best_effort && source->path &&
		    path_within(source->path, sources->workspace->path) &&
		    path_within(source->target, sources->workspace->target))
			sources_remove(sources, source);
	}
}

static char *start_directory(const struct sources *sources, const char *current)
{
	const struct source *workspace = sources->workspace;
	const char *below = workspace ? path_below(current, workspace->path) : NULL;
	const char *of_bundle = sources->image.bundle.directory;

	if (!workspace)
		return xstrdup(of_bundle ? of_bundle : sources->home);

	AUTO(string) char *inside = path_join(workspace->target, below ? below : ".");
	const struct source *cover = sources_deciding(sources, inside);

	/* As when the workspace holds the home, where the sandbox has its own. */
	if (cover != workspace && !source_is_in_place(cover, workspace))
		return xstrdup(cover->target);
	return STEAL(inside);
}

static bool holds_target(const struct sources *sources, const char *directory)
{
	VEC_EACH (source, &sources->mounts)
		if (path_within((*source)->target, directory))
			return true;
	return false;
}

static int check_start_directory(const struct sources *sources, struct error *error)
{
	const struct source *image = sources->image.tree;
	const char *directory = sources->directory;
	const struct source *cover = sources_deciding(sources, directory);

	if (cover && cover->kind == SOURCE_TMPFS && !holds_target(sources, directory)) {
		error_set(error, ERROR_SOURCE_UNAVAILABLE,
			  "the bundle starts in %s, but the sandbox has an empty %s of its own",
			  directory, cover->target);
		error_hint(error,
			   "give the sandbox a workspace with -w, or keep the image's /tmp and "
			   "/var/tmp with --set mounts.tmpfs=");
		return error_at(error, image->from.origin);
	}
	if (cover != image || holds_target(sources, directory) ||
	    image_type_at(sources, directory) == S_IFDIR)
		return 0;
	error_set(error, ERROR_SOURCE_UNAVAILABLE,
		  "the image has no directory %s, where its bundle starts", directory);
	error_hint(error,
		   "give the sandbox a workspace with -w, or correct process.cwd in config.json");
	return error_at(error, image->from.origin);
}

int pin_main_sources(const struct pin_request *request, struct sources **out, struct error *error)
{
	const struct policy *policy = request->policy;
	struct sources *sources = *out = xcalloc(1, sizeof(*sources));
	int result = 0;

	sources->home_lock = -1;
	result |= image_pin(sources, &policy->system, error);
	result |= pin_workspace(sources, request, error);
	result |= pin_rules(sources, policy, RANK_NAMED, error);
	/* A user's glob may be meant for the home, or for /dev. */
	if (has_own_glob(policy))
		result |= pin_lower_ranks(sources, policy, error);
	system_pin_kernel(sources);
	accounts_choose(sources, policy);
	return result | home_pin(sources, &policy->kept_home, request->may_create, error);
}

int pin_other_sources(const struct pin_request *request, struct sources *sources,
		      struct error *error)
{
	const struct policy *policy = request->policy;
	int result = 0;

	if (!has_own_glob(policy))
		result |= pin_lower_ranks(sources, policy, error);
	instructions_pin(sources, policy);
	result |= image_targets_resolve(sources, error);
	alias_pin(sources, policy);
	drop_from_workspace(sources);
	result |= pin_workspace_tmpfs(sources, &policy->workspace.tmpfs, error);
	result |= system_pin_files(sources, policy, request->resolv_conf, request->network_status,
				   error);
	sources->directory = start_directory(sources, policy->directory);
	if (!sources->workspace && sources->image.tree && sources->image.bundle.directory)
		result |= check_start_directory(sources, error);

	/* Git may add writable mounts, so each stage that asks what is writable comes after it. */
	result |= git_mount(request->git, sources, policy, error);
	result |= rule_check_links(sources, error);
	result |= variable_files_pin(sources, policy, error);
	result |= user_settings_pin(sources, policy, request->withheld, error);
	result |= mirror_hide_private(sources, error);
	result |= git_protect(request->git, sources, error);
	result |= protect_own_directories(sources, request->may_create, error);
	result |= protect_files(sources, &policy->files, "a policy file in use", error);
	result |= gateway_pin(request->gateway, policy, sources, error);
	result |= image_protect(sources, error);
	result |= replace_pin(sources, &policy->workspace.replace, error);
	result |= etc_defaults_pin(sources, policy, request->may_create, request->withheld, error);
	result |= match_patterns(sources, policy, error);
	result |= mistaken_check_paths(sources, policy, error);
	result |= git_adapt(request->git, sources, error);
	result |= image_targets_resolve(sources, error);
	result |= settle_modes(sources, error);
	warn_of_missing_uvm(sources);
	result |= target_check_all(sources, error);
	return error->faults.count == 0 && request->may_create ? rule_create_missing(sources, error)
							       : result;
}

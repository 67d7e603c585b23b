#include "launcher/trace/remedy.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/pattern.h"

/* What the C library, shells and language runtimes ask for as they start, and do without. */
static const char *const routine[] = {
	"/etc/bash.bashrc",
	"/etc/debian_version",
	"/etc/gai.conf",
	"/etc/gitattributes",
	"/etc/gitconfig",
	"/etc/host.conf",
	"/etc/nsswitch.conf",
	"/etc/perl*",
	"/etc/profile*",
	"/etc/python*",
	"/etc/resolv.conf",
	"/etc/terminfo*",
	"/sys/fs/*",
	"/sys/kernel/mm/*",
	"/sys/devices/system/node*",
	"*/.config/git/*",
	"*/.gitconfig",
	"*/__pycache__*",
	NULL,
};

/* Nearly every program asks for these, and none needs them in a sandbox. */
static const char *const useless[] = { "/etc/locale.alias", "/etc/selinux*", "*/run/nscd/*", NULL };

/* A path that the call needed, on both sides. */
struct place {
	const struct policy *policy;
	const struct mount_op *op; /* that decides it, or NULL */
	bool is_absent;            /* inside, so that an image has nothing to say of it */
	char *inside;
	char *host;
	struct stat status;
};

static void place_cleanup(struct place *place)
{
	free(place->inside);
	free(place->host);
}

static bool is_among(const char *const *patterns, const char *path)
{
	for (; *patterns; patterns++)
		if (fnmatch(*patterns, path, 0) == 0)
			return true;
	return false;
}

/* Takes over `inside`. Tells whether the host has it. */
static bool locate(struct place *place, const struct plan *plan, char *inside)
{
	const struct mount_op *op = place->op = plan_deciding(plan, inside);

	place_cleanup(place);
	place->inside = inside;
	place->host = misses_shows_host(op) && !(place->is_absent && op_is_image(op))
			      ? source_host_path(op->source, inside)
			      : xstrdup(inside);
	return stat(place->host, &place->status) == 0;
}

/* The file itself, or its directory where the call has to change that. */
static bool find_place(struct place *place, const struct plan *plan, const struct miss *miss)
{
	bool exists = locate(place, plan, xstrdup(miss->path));
	bool is_protected =
		place->op && place->op->protection && strcmp(place->op->target, miss->path) == 0;

	if (miss->use < USE_CREATE || (exists && (miss->use != USE_ENTRY || is_protected)))
		return exists;
	return locate(place, plan, path_parent(miss->path)) && S_ISDIR(place->status.st_mode);
}

static const struct mount_rule *rule_on(const struct policy *policy, const char *target)
{
	VEC_EACH (rule, &policy->mounts)
		if (strcmp(rule->target, target) == 0)
			return rule;
	return NULL;
}

static const char *mode_for(mode_t type, bool writes)
{
	if (S_ISSOCK(type))
		return "socket";
	if (S_ISCHR(type) || S_ISBLK(type))
		return "device";
	return writes ? "rw" : "ro";
}

static void offer_mount(struct finding *finding, const struct place *place)
{
	const struct mount_rule *taken = rule_on(place->policy, place->inside);
	AUTO(string) char *real = realpath(place->host, NULL);

	if (!real || strcmp(place->host, place->inside) != 0)
		return;
	if (finding_is_too_broad(place->policy, real) ||
	    finding_is_too_broad(place->policy, place->inside)) {
		free(finding->cause);
		finding->cause = xasprintf("it would take all of %s", real);
		return;
	}

	const char *mode = mode_for(place->status.st_mode, finding->writes);
	const char *flag = strcmp(real, place->host) == 0 ? "" : ",follow";
	AUTO(string) char *key = xasprintf("%s%s", mode, flag);

	finding_offer(finding, "mounts", key, place->host, taken ? &taken->from : NULL);
}

static void offer_show(struct finding *finding, const struct place *place)
{
	const struct protection *hidden = place->op->protection;
	const char *workspace = place->policy->workspace.mount.source;
	const char *below = workspace ? path_below(hidden->path, workspace) : NULL;
	AUTO(string) char *pattern = pattern_literal(below ? below : hidden->path);
	/* No file's line cancels a flag, as the flags are the last layer. */
	bool is_flag = hidden->from.origin.line == 0;

	finding_offer(finding, below ? "workspace" : "mounts", "show", pattern,
		      is_flag ? &hidden->from : NULL);
}

static void offer_git(struct finding *finding, const struct workspace_policy *workspace)
{
	if (workspace->git == GIT_READ_ONLY)
		finding_offer(finding, "workspace", "git", "commit", &workspace->git_from);
	finding_offer(finding, "workspace", "git", "open", &workspace->git_from);
}

static void offer_writing(struct finding *finding, const struct place *place,
			  const struct plan *plan)
{
	const struct mount_op *op = place->op;
	const struct mount_rule *rule = misses_shows_host(op) ? op->source->rule : NULL;
	const struct workspace_policy *workspace = &place->policy->workspace;

	if (op && op->protection && text_starts_with(op->protection->reason, "git = ")) {
		offer_git(finding, workspace);
	} else if (op && !op->protection && op->source == plan->sources->workspace) {
		finding_offer(finding, "workspace", "mode", "rw", &workspace->mount.set_by.mode);
	} else if (op && op_is_image(op)) {
		finding_offer(finding, "system", "mode", "overlay", &op->source->rule->set_by.mode);
	} else if (rule && rule->name && !op->protection) {
		AUTO(string) char *section = xasprintf("mount %s", rule->name);

		finding_offer(finding, section, "mode", "rw", &rule->set_by.mode);
	} else {
		offer_mount(finding, place);
	}
}

static char *cause_at(const struct mount_op *op)
{
	if (!op || (!op->protection && !op->source->rule))
		return NULL;

	const struct protection *protection = op->protection;
	struct origin origin = protection ? protection->from.origin : op->source->from.origin;
	AUTO(string) char *where = error_origin_text(origin);

	if (!protection)
		return xasprintf("mounted by %s", where);
	return origin.file ? xasprintf("%s, %s", protection->reason, where)
			   : xstrdup(protection->reason);
}

/* A read-only mount does not keep a device, a socket or a FIFO from being written. */
static bool fails_only_inside(const struct miss *miss, const struct place *place, bool writes)
{
	mode_t type = place->status.st_mode;

	if (miss->kind == MISS_READ_ONLY && !S_ISREG(type) && !S_ISDIR(type))
		return false;
	return miss->use == USE_LOOK || miss->use == USE_EXECUTE ||
	       access(place->host, writes ? W_OK : R_OK) == 0;
}

void remedy_find(const struct miss *miss, const struct policy *policy, const struct plan *plan,
		 struct findings *findings)
{
	AUTO(place)
	struct place place = { .policy = policy, .is_absent = miss->kind == MISS_ABSENT };
	struct finding finding = { .time = miss->time,
				   .is_routine = is_among(routine, miss->path) };

	if (miss->kind == MISS_NONE || is_among(useless, miss->path) ||
	    (!find_place(&place, plan, miss) && miss->kind != MISS_32_BIT))
		return;

	/* "mkdir -p" wants no more of a directory that the host has than that it be there. */
	bool is_passed = miss->use == USE_MAKE_DIRECTORY && strcmp(place.inside, miss->path) == 0;
	bool writes = miss->use >= USE_WRITE && miss->kind != MISS_HIDDEN &&
		      !(is_passed && access(place.host, W_OK) < 0);

	if (!fails_only_inside(miss, &place, writes))
		return;
	finding.subject = xstrdup(miss->path);
	finding.writes = writes ? xstrdup(place.inside) : NULL;
	finding.is_on_the_way = is_passed || miss->use == USE_LOOK;
	if (miss->kind == MISS_32_BIT) {
		finding.kind = FINDING_32_BIT;
		finding_offer(&finding, "seccomp", "multiarch", "yes",
			      &policy->seccomp.multiarch.from);
	} else if (miss->kind == MISS_HIDDEN) {
		finding.kind = FINDING_HIDDEN;
		finding.cause = cause_at(place.op);
		offer_show(&finding, &place);
	} else if (miss->kind == MISS_READ_ONLY && !is_passed) {
		finding.kind = FINDING_UNWRITABLE;
		finding.cause = cause_at(place.op);
		offer_writing(&finding, &place, plan);
	} else {
		finding.kind = FINDING_MISSING;
		offer_mount(&finding, &place);
	}
	VEC_PUSH(findings, finding);
}

#include "launcher/trace/finding.h"

#include <string.h>

#include "base/path.h"
#include "launcher/mount/view.h"
#include "launcher/trace/program.h"

enum {
	SIBLINGS_FOR_DIRECTORY = 4
};

void finding_offer(struct finding *finding, const char *section, const char *key, const char *value,
		   const struct provenance *replaced)
{
	struct remedy remedy = { xstrdup(section), xstrdup(key), xstrdup(value), { 0 }, NULL };

	if (replaced && !replaced->built_in)
		remedy.replaces = replaced->origin;
	VEC_PUSH(&finding->remedies, remedy);
}

static bool allows_call(const struct seccomp_policy *policy, const struct seccomp_data *call)
{
	AUTO(filter) struct filter filter = { 0 };
	AUTO(error) struct error ignored = { 0 };

	return program_build_untraced(policy, &filter, &ignored) == 0 &&
	       program_errno(&filter, call) == 0;
}

bool finding_is_cured(const struct finding *finding, const struct policy *policy,
		      const struct plan *plan)
{
	AUTO(view) struct view view = { 0 };

	if (finding->kind == FINDING_CALL)
		return allows_call(&policy->seccomp, &finding->call);
	if (finding->kind == FINDING_32_BIT)
		return policy->seccomp.multiarch.value;
	if (finding->kind == FINDING_RENAME_OFF)
		return policy->seccomp.rename_directories.value;
	if (finding->kind == FINDING_RENAME_NESTED)
		return !policy->seccomp.nested_sandboxes.value;
	view_look(plan, finding->writes ? finding->writes : finding->subject, &view);
	return view.state >= (finding->writes ? VIEW_READ_WRITE : VIEW_READ_ONLY);
}

bool finding_is_too_broad(const struct policy *policy, const char *path)
{
	return path_within(policy->home ? policy->home : "/", path);
}

static void finding_cleanup(struct finding *finding)
{
	VEC_EACH (remedy, &finding->remedies) {
		free(remedy->section);
		free(remedy->key);
		free(remedy->value);
	}
	free(finding->remedies.items);
	free(finding->subject);
	free(finding->cause);
	free(finding->writes);
}

/* The line of a plain "ro" or "rw" mount, if that is the finding's first. */
static struct remedy *mount_of(const struct finding *finding)
{
	struct remedy *first = finding->remedies.items;

	return first && strcmp(first->section, "mounts") == 0 &&
			       (strcmp(first->key, "ro") == 0 || strcmp(first->key, "rw") == 0)
		       ? first
		       : NULL;
}

static const char *place_of(const struct finding *finding)
{
	return finding->remedies.count > 0 ? finding->remedies.items[0].value : finding->subject;
}

/* A directory before all that is below it, and a line that allows writing first. */
static int compare_places(const void *left, const void *right)
{
	const struct finding *one = left, *other = right;
	int order = path_compare(place_of(one), place_of(other));

	if (order == 0)
		order = !one->writes - !other->writes;
	return order ? order : (one->time < other->time) - (one->time > other->time);
}

static int compare_times(const void *left, const void *right)
{
	const struct finding *one = left, *other = right;
	int order = (one->time < other->time) - (one->time > other->time);

	return order ? order : strcmp(one->subject, other->subject);
}

static bool serves(const struct finding *wider, const struct finding *other)
{
	const struct remedy *mine = wider->remedies.items, *theirs = other->remedies.items;

	if (!mine || !theirs)
		return false;
	if (mount_of(wider) && mount_of(other))
		return path_within(theirs->value, mine->value) &&
		       (wider->writes || !other->writes) && !theirs->replaces.file;
	return strcmp(mine->section, theirs->section) == 0 && strcmp(mine->key, theirs->key) == 0 &&
	       strcmp(mine->value, theirs->value) == 0;
}

/* Mounting what is below a directory makes that directory too. */
static bool is_needless(const struct finding *finding, const struct finding *next)
{
	return finding->is_on_the_way && next && strcmp(place_of(next), place_of(finding)) != 0 &&
	       path_within(place_of(next), place_of(finding));
}

static void absorb(struct finding *wider, struct finding *other)
{
	struct remedy *line = wider->remedies.items;

	wider->others += 1 + other->others;
	wider->time = wider->time > other->time ? wider->time : other->time;
	wider->is_routine &= other->is_routine;
	if (!line->caution)
		line->caution = other->remedies.items[0].caution;
	finding_cleanup(other);
}

static void join(struct findings *findings)
{
	struct finding *end = findings->items + findings->count, *last = NULL;

	qsort(findings->items, findings->count, sizeof(*findings->items), compare_places);
	findings->count = 0;
	for (struct finding *finding = findings->items; finding < end; finding++) {
		if (last && serves(last, finding)) {
			absorb(last, finding);
		} else if (is_needless(finding, finding + 1 < end ? finding + 1 : NULL)) {
			finding_cleanup(finding);
		} else {
			last = &findings->items[findings->count++];
			*last = *finding;
		}
	}
}

/* Not /etc, ~/.config and their like, which hold the files of many programs. */
static bool may_stand_for_files(const char *directory, const struct policy *policy,
				const struct plan *plan)
{
	AUTO(string) char *above = path_parent(directory);
	AUTO(view) struct view view = { 0 };

	view_look(plan, directory, &view);
	return view.state == VIEW_ABSENT && !finding_is_too_broad(policy, above);
}

static bool is_missing_in(const struct finding *finding, const char *directory)
{
	AUTO(string) char *parent = path_parent(place_of(finding));

	return finding->kind == FINDING_MISSING && !finding->writes && mount_of(finding) &&
	       strcmp(parent, directory) == 0;
}

/* Many files of one directory become that directory. The findings are sorted by place. */
static void widen(struct findings *findings, const struct policy *policy, const struct plan *plan)
{
	for (size_t start = 0, run; start < findings->count; start += run ? run : 1) {
		struct finding *first = &findings->items[start];
		AUTO(string) char *directory = path_parent(place_of(first));

		for (run = 0; start + run < findings->count; run++)
			if (!is_missing_in(first + run, directory))
				break;
		if (run >= SIBLINGS_FOR_DIRECTORY && may_stand_for_files(directory, policy, plan)) {
			free(mount_of(first)->value);
			mount_of(first)->value = STEAL(directory);
			first->is_on_the_way = false;
		}
	}
}

void findings_group(struct findings *findings, const struct policy *policy, const struct plan *plan)
{
	if (findings->count == 0)
		return;
	join(findings);
	widen(findings, policy, plan);
	join(findings);
	qsort(findings->items, findings->count, sizeof(*findings->items), compare_times);
}

void findings_cleanup(struct findings *findings)
{
	VEC_EACH (finding, findings)
		finding_cleanup(finding);
	free(findings->items);
}

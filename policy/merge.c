#include "policy/merge.h"

#include <string.h>

#include "policy/endpoint.h"
#include "policy/value.h"

/* What one entry says. Sorting these keeps the time near linear for lists of any length. */
struct candidate {
	char *subject;
	char *value;
	struct provenance from;
	size_t index;
};

struct merge {
	VEC(struct candidate) candidates;
	bool *overridden; /* by the order in which the candidates were added */
};

/* Takes over both strings. */
static void add_candidate(struct merge *merge, char *subject, char *value, struct provenance from)
{
	struct candidate candidate = { .from = from, .index = merge->candidates.count };

	candidate.subject = subject;
	candidate.value = value;
	VEC_PUSH(&merge->candidates, candidate);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *one = left;
	const struct candidate *other = right;
	int order = strcmp(one->subject, other->subject);

	if (order != 0)
		return order;
	if (one->from.layer != other->from.layer)
		return one->from.layer < other->from.layer ? -1 : 1;
	if (one->from.origin.line != other->from.origin.line)
		return one->from.origin.line < other->from.origin.line ? -1 : 1;
	return one->index < other->index ? -1 : 1;
}

/* Two lines of a built-in profile can meet only through the user's variables: that is no fault. */
static bool contradicts(const struct candidate *candidate, const struct candidate *earlier)
{
	return candidate->from.layer == earlier->from.layer && !candidate->from.built_in &&
	       strcmp(candidate->value, earlier->value) != 0;
}

static void resolve(struct merge *merge, struct error *error)
{
	const struct candidate *current = NULL;

	merge->overridden = xcalloc(merge->candidates.count + 1, sizeof(*merge->overridden));
	if (merge->candidates.count > 1)
		qsort(merge->candidates.items, merge->candidates.count, sizeof(*current),
		      compare_candidates);
	VEC_EACH (candidate, &merge->candidates) {
		bool competes = current && strcmp(current->subject, candidate->subject) == 0;

		if (competes && contradicts(candidate, current)) {
			value_refuse_conflict(candidate->subject, current->from.origin, error);
			error_at(error, candidate->from.origin);
			merge->overridden[candidate->index] = true;
			continue;
		}
		if (competes)
			merge->overridden[current->index] = true;
		current = candidate;
	}
}

static void merge_cleanup(struct merge *merge)
{
	VEC_EACH (candidate, &merge->candidates) {
		free(candidate->subject);
		free(candidate->value);
	}
	free(merge->candidates.items);
	free(merge->overridden);
}

static void drop_overridden_rules(struct rules *rules, const bool *overridden)
{
	size_t kept = 0;

	for (size_t i = 0; i < rules->count; i++) {
		if (overridden[i])
			free(rules->items[i].text);
		else
			rules->items[kept++] = rules->items[i];
	}
	rules->count = kept;
}

/* A rule without a target clears those of its mode before it. */
static void drop_cleared_mounts(struct policy *policy)
{
	size_t first_kept[MOUNT_MIRROR + 1] = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < policy->mounts.count; i++)
		if (!policy->mounts.items[i].target)
			first_kept[policy->mounts.items[i].mode] = i + 1;
	for (size_t i = 0; i < policy->mounts.count; i++) {
		if (i < first_kept[policy->mounts.items[i].mode])
			mount_rule_cleanup(&policy->mounts.items[i]);
		else
			policy->mounts.items[kept++] = policy->mounts.items[i];
	}
	policy->mounts.count = kept;
}

static void merge_mounts(struct policy *policy, struct error *error)
{
	AUTO(merge) struct merge merge = { 0 };
	size_t kept = 0;

	VEC_EACH (mount, &policy->mounts)
		add_candidate(&merge, xasprintf("the mount at %s", mount->target),
			      xasprintf("%u%d%d%d%d%d %s %s", mount->mode, mount->optional,
					mount->follow, mount->create, mount->glob, mount->freeze,
					mount->digest ? mount->digest : "",
					mount->source ? mount->source : ""),
			      mount->from);
	resolve(&merge, error);
	for (size_t i = 0; i < policy->mounts.count; i++) {
		if (merge.overridden[i])
			mount_rule_cleanup(&policy->mounts.items[i]);
		else
			policy->mounts.items[kept++] = policy->mounts.items[i];
	}
	policy->mounts.count = kept;
}

/* Of NAME=VALUE, where `noun` says what a name is. */
static void merge_assignments(struct rules *set, const char *noun, struct error *error)
{
	AUTO(merge) struct merge merge = { 0 };

	VEC_EACH (rule, set)
		add_candidate(
			&merge,
			xasprintf("the %s %.*s", noun, (int)strcspn(rule->text, "="), rule->text),
			xstrdup(rule->text), rule->from);
	resolve(&merge, error);
	drop_overridden_rules(set, merge.overridden);
}

static void merge_syscalls(struct seccomp_policy *seccomp, struct error *error)
{
	AUTO(merge) struct merge merge = { 0 };

	VEC_EACH (rule, &seccomp->allow)
		add_candidate(&merge, xasprintf("the call %s", rule->text), xstrdup("allow"),
			      rule->from);
	VEC_EACH (rule, &seccomp->deny)
		add_candidate(&merge, xasprintf("the call %s", rule->text), xstrdup("deny"),
			      rule->from);
	resolve(&merge, error);
	drop_overridden_rules(&seccomp->deny, merge.overridden + seccomp->allow.count);
	drop_overridden_rules(&seccomp->allow, merge.overridden);
}

static void merge_ports(struct port_rules *ports, struct error *error)
{
	AUTO(merge) struct merge merge = { 0 };
	size_t kept = 0;

	VEC_EACH (rule, ports)
		add_candidate(&merge, xasprintf("port %u", rule->listen), endpoint_ports_text(rule),
			      rule->from);
	resolve(&merge, error);
	for (size_t i = 0; i < ports->count; i++)
		if (!merge.overridden[i])
			ports->items[kept++] = ports->items[i];
	ports->count = kept;
}

/* Rules for one host add up: "private" on any of them holds. */
static void merge_hosts(struct network_policy *network, struct error *error)
{
	AUTO(merge) struct merge merge = { 0 };
	size_t kept = 0;

	VEC_EACH (rule, &network->allow)
		add_candidate(&merge, xasprintf("%s %u %d", rule->host, rule->port, rule->private),
			      xstrdup(""), rule->from);
	resolve(&merge, error);
	for (size_t i = 0; i < network->allow.count; i++) {
		if (merge.overridden[i])
			free(network->allow.items[i].host);
		else
			network->allow.items[kept++] = network->allow.items[i];
	}
	network->allow.count = kept;
}

/* As in a shell: what a later layer puts in front of PATH comes first. */
static void order_directories(struct rules *path)
{
	struct rules ordered = { 0 };

	for (size_t end = path->count, start = end; end > 0; end = start) {
		while (start > 0 &&
		       path->items[start - 1].from.layer == path->items[end - 1].from.layer)
			start--;
		for (size_t i = start; i < end; i++)
			VEC_PUSH(&ordered, path->items[i]);
	}
	free(path->items);
	*path = ordered;
}

void merge_lists(struct policy *policy, struct error *error)
{
	drop_cleared_mounts(policy);
	merge_mounts(policy, error);
	merge_assignments(&policy->env.set, "variable", error);
	merge_assignments(&policy->workspace.replace, "replacement of", error);
	merge_syscalls(&policy->seccomp, error);
	merge_ports(&policy->network.forward, error);
	merge_ports(&policy->network.publish, error);
	merge_hosts(&policy->network, error);
	order_directories(&policy->env.path);
}

#include "policy/merge.h"

#include <string.h>

#include "policy/endpoint.h"
#include "policy/value.h"

/* What one entry says. Sorting these keeps the time near linear for lists of any length. */
struct claim {
	char *subject;
	char *stance;
	struct provenance from;
	size_t index;
};

struct contest {
	VEC(struct claim) claims;
	bool *lost; /* by the order in which the claims were made */
};

/* Takes over both strings. */
static void enter(struct contest *contest, char *subject, char *stance, struct provenance from)
{
	struct claim claim = { .from = from, .index = contest->claims.count };

	claim.subject = subject;
	claim.stance = stance;
	VEC_PUSH(&contest->claims, claim);
}

static int compare_claims(const void *left, const void *right)
{
	const struct claim *one = left;
	const struct claim *other = right;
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
static bool contradicts(const struct claim *claim, const struct claim *earlier)
{
	return claim->from.layer == earlier->from.layer && !claim->from.built_in &&
	       strcmp(claim->stance, earlier->stance) != 0;
}

static void settle(struct contest *contest, struct error *error)
{
	const struct claim *leader = NULL;

	contest->lost = xcalloc(contest->claims.count + 1, sizeof(*contest->lost));
	if (contest->claims.count > 1)
		qsort(contest->claims.items, contest->claims.count, sizeof(*leader),
		      compare_claims);
	VEC_EACH (claim, &contest->claims) {
		bool competes = leader && strcmp(leader->subject, claim->subject) == 0;

		if (competes && contradicts(claim, leader)) {
			value_refuse_conflict(claim->subject, leader->from.origin, error);
			error_at(error, claim->from.origin);
			contest->lost[claim->index] = true;
			continue;
		}
		if (competes)
			contest->lost[leader->index] = true;
		leader = claim;
	}
}

static void contest_cleanup(struct contest *contest)
{
	VEC_EACH (claim, &contest->claims) {
		free(claim->subject);
		free(claim->stance);
	}
	free(contest->claims.items);
	free(contest->lost);
}

static void drop_lost_rules(struct rules *rules, const bool *lost)
{
	size_t kept = 0;

	for (size_t i = 0; i < rules->count; i++) {
		if (lost[i])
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
	AUTO(contest) struct contest contest = { 0 };
	size_t kept = 0;

	VEC_EACH (mount, &policy->mounts)
		enter(&contest, xasprintf("the mount at %s", mount->target),
		      xasprintf("%u%d%d%d%d%d %s %s", mount->mode, mount->optional, mount->follow,
				mount->create, mount->glob, mount->freeze,
				mount->digest ? mount->digest : "",
				mount->source ? mount->source : ""),
		      mount->from);
	settle(&contest, error);
	for (size_t i = 0; i < policy->mounts.count; i++) {
		if (contest.lost[i])
			mount_rule_cleanup(&policy->mounts.items[i]);
		else
			policy->mounts.items[kept++] = policy->mounts.items[i];
	}
	policy->mounts.count = kept;
}

static void merge_variables(struct rules *set, struct error *error)
{
	AUTO(contest) struct contest contest = { 0 };

	VEC_EACH (rule, set)
		enter(&contest,
		      xasprintf("the variable %.*s", (int)strcspn(rule->text, "="), rule->text),
		      xstrdup(rule->text), rule->from);
	settle(&contest, error);
	drop_lost_rules(set, contest.lost);
}

static void merge_syscalls(struct seccomp_policy *seccomp, struct error *error)
{
	AUTO(contest) struct contest contest = { 0 };

	VEC_EACH (rule, &seccomp->allow)
		enter(&contest, xasprintf("the call %s", rule->text), xstrdup("allow"), rule->from);
	VEC_EACH (rule, &seccomp->deny)
		enter(&contest, xasprintf("the call %s", rule->text), xstrdup("deny"), rule->from);
	settle(&contest, error);
	drop_lost_rules(&seccomp->deny, contest.lost + seccomp->allow.count);
	drop_lost_rules(&seccomp->allow, contest.lost);
}

static void merge_ports(struct port_rules *ports, struct error *error)
{
	AUTO(contest) struct contest contest = { 0 };
	size_t kept = 0;

	VEC_EACH (rule, ports)
		enter(&contest, xasprintf("port %u", rule->listen), endpoint_ports_text(rule),
		      rule->from);
	settle(&contest, error);
	for (size_t i = 0; i < ports->count; i++)
		if (!contest.lost[i])
			ports->items[kept++] = ports->items[i];
	ports->count = kept;
}

/* Rules for one host add up: "private" on any of them holds. */
static void merge_hosts(struct network_policy *network, struct error *error)
{
	AUTO(contest) struct contest contest = { 0 };
	size_t kept = 0;

	VEC_EACH (rule, &network->allow)
		enter(&contest, xasprintf("%s %u %d", rule->host, rule->port, rule->private),
		      xstrdup(""), rule->from);
	settle(&contest, error);
	for (size_t i = 0; i < network->allow.count; i++) {
		if (contest.lost[i])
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
	merge_variables(&policy->env.set, error);
	merge_syscalls(&policy->seccomp, error);
	merge_ports(&policy->network.forward, error);
	merge_ports(&policy->network.publish, error);
	merge_hosts(&policy->network, error);
	order_directories(&policy->env.path);
}

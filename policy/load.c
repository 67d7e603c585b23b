#include "policy/load.h"

#include <string.h>
#include <unistd.h>

#include "base/user.h"
#include "policy/command-words.h"
#include "policy/credential.h"
#include "policy/layers.h"
#include "policy/list.h"
#include "policy/merge.h"
#include "policy/named.h"
#include "policy/setting.h"
#include "policy/system.h"
#include "policy/workspace.h"

enum {
	DEFAULT_SCAN_DEPTH = 3
};

static struct policy *create_policy(struct error *error)
{
	char *directory = getcwd(NULL, 0);

	if (!directory) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't find the current directory");
		error_hint(error, "change to a directory that exists");
		return NULL;
	}

	struct policy *policy = xcalloc(1, sizeof(*policy));

	policy->directory = directory;
	policy->home = user_home();
	for (const struct section *section = keys_sections; section->name; section++)
		for (const struct key *key = section->keys; key->name; key++)
			if (key->type == KEY_SIZE || key->type == KEY_TIME ||
			    key->type == KEY_COUNT)
				*VALUE_FIELD(uint64_t, policy, key->field) = LIMIT_NONE;
	policy->workspace.mount.mode = MOUNT_RW;
	policy->system.root.mode = MOUNT_OVERLAY;
	policy->workspace.scan_depth.value = DEFAULT_SCAN_DEPTH;
	policy->seccomp.rename_directories.value = true;
	return policy;
}

static int apply_statement(const struct value_context *context, struct named_mounts *named)
{
	const struct key *key = context->statement->key;
	AUTO(string) char *text = NULL;

	if (key->type == KEY_BASE || key->type == KEY_INCLUDE)
		return 0;
	if (credential_is_section(context->statement->heading.section))
		return credential_apply(context);
	if (context->statement->heading.name)
		return named_apply(named, context);
	if (key->type == KEY_COMMAND)
		return command_words_apply(context);
	if (keys_is_list(key))
		return list_apply(context);
	if (value_expand(context, EXPAND_TEXT, &text) < 0)
		return -1;
	return setting_apply(context, text, context->policy);
}

static void apply_layers(const struct layers *layers, struct policy *policy, struct error *error)
{
	struct named_mounts named = { 0 };
	struct value_context context = { .policy = policy, .error = error };

	VEC_EACH (layer, layers) {
		size_t earlier = error->faults.count;

		context.layer = layer;
		context.from.layer++;
		context.from.built_in = layer->built_in != NULL;
		VEC_EACH (statement, &layer->statements) {
			if (statements_give_up(error, earlier, statement->origin))
				break;
			context.statement = statement;
			context.from.origin = statement->origin;
			if (apply_statement(&context, &named) < 0)
				error_at(error, statement->origin);
		}
	}
	named_finish(&named, policy, error);
}

static void imply_allowlist(struct network_policy *network)
{
	VEC_EACH (rule, &network->allow) {
		if (rule->from.layer > network->mode_from.layer) {
			network->mode = NETWORK_ALLOWLIST;
			network->mode_from = rule->from;
		}
	}
}

static void limit_mounts(struct policy *policy, struct error *error)
{
	if (policy->mounts.count <= POLICY_MAX_MOUNTS)
		return;
	error_set(error, ERROR_LIMIT_EXCEEDED,
		  "there are %zu mounts, the base's included, and %d is the most",
		  policy->mounts.count, POLICY_MAX_MOUNTS);
	error_hint(error, "mount a directory that holds several of them");
	error_at(error, policy->mounts.items[POLICY_MAX_MOUNTS].from.origin);
	while (policy->mounts.count > POLICY_MAX_MOUNTS)
		mount_rule_cleanup(&policy->mounts.items[--policy->mounts.count]);
}

static void check_collect(struct output_policy *output, struct error *error)
{
	if (output->collect.count == 0 || output->collect_to.value)
		return;
	error_set(error, ERROR_POLICY_CONFLICT, "\"collect\" has nowhere to copy to");
	error_hint(error, "name a new directory with [output] collect-to");
	error_at(error, output->collect.items[0].from.origin);
	rules_cleanup(&output->collect);
}

/* Faults are found in several passes, and read best in the order of their lines. */
static int compare_faults(const void *left, const void *right)
{
	const struct fault *one = left;
	const struct fault *other = right;
	int order = strcmp(one->file ? one->file : "", other->file ? other->file : "");

	if (order == 0 && one->line != other->line)
		return one->line < other->line ? -1 : 1;
	return order != 0 ? order : strcmp(one->message, other->message);
}

int policy_load_project(struct statements *flags, struct project *project, struct policy **policy,
			struct error *error)
{
	AUTO(layers) struct layers layers = { 0 };
	size_t earlier = error->faults.count;

	*policy = create_policy(error);
	if (!*policy) {
		statements_cleanup(flags);
		return -1;
	}
	layers_gather(flags, project, *policy, &layers, error);
	apply_layers(&layers, *policy, error);
	credential_finish(*policy, error);
	merge_lists(*policy, error);
	workspace_finish(*policy, error);
	imply_allowlist(&(*policy)->network);
	system_finish(*policy, error);
	(*policy)->seccomp.fixes_affinity = (*policy)->limits.cpus.value != NULL;
	limit_mounts(*policy, error);
	check_collect(&(*policy)->output, error);
	if (error->faults.count == earlier)
		return 0;
	qsort(error->faults.items + earlier, error->faults.count - earlier, sizeof(struct fault),
	      compare_faults);
	return -1;
}

int policy_load(struct statements *flags, struct policy **policy, struct error *error)
{
	return policy_load_project(flags, NULL, policy, error);
}

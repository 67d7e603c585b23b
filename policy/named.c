#include "policy/named.h"

#include <string.h>
#include <sys/param.h>

#include "policy/setting.h"

static struct named_mount *find_or_add(struct named_mounts *mounts,
				       const struct value_context *context)
{
	const char *name = context->statement->heading.name;

	for (size_t i = mounts->count; i-- > 0;)
		if (strcmp(mounts->items[i].rule.name, name) == 0)
			return &mounts->items[i];
	if (mounts->count == POLICY_MAX_MOUNTS)
		return NULL;
	return VEC_PUSH(mounts, (struct named_mount){
					.rule = { .name = xstrdup(name), .from = context->from } });
}

static int apply_source(struct named_mount *mount, const struct value_context *context)
{
	const char *written = context->statement->value;
	AUTO(expansion) struct expansion source = { 0 };

	if (context->layer->literal)
		source.text = xstrdup(written);
	else if (expand_value(written, EXPAND_TEXT, context->policy, &source, context->error) < 0)
		return -1;
	if (setting_apply(context, source.text ? source.text : "", &mount->rule) < 0)
		return -1;
	free(mount->unset);
	mount->unset = STEAL(source.unset);
	return 0;
}

int named_apply(struct named_mounts *mounts, const struct value_context *context)
{
	struct named_mount *mount = find_or_add(mounts, context);
	enum key_type type = context->statement->key->type;
	AUTO(string) char *text = NULL;
	int result = -1;

	if (!mount) {
		error_set(context->error, ERROR_LIMIT_EXCEEDED, "there are more than %d mounts",
			  POLICY_MAX_MOUNTS);
		return error_hint(context->error, "mount a directory that holds several of them");
	}
	if (type == KEY_PATH)
		result = apply_source(mount, context);
	else if (value_expand(context, EXPAND_TEXT, &text) == 0)
		result = setting_apply(context, text, &mount->rule);
	if (result < 0 && (type == KEY_PATH || type == KEY_TARGET))
		mount->faulty = true;
	return result;
}

unsigned named_last_layer(const struct mount_rule *rule)
{
	unsigned placed = MAX(rule->set_by.source.layer, rule->set_by.target.layer);

	return MAX(placed, rule->set_by.mode.layer);
}

static int check_keys(const struct mount_rule *rule, struct error *error)
{
	bool is_tree = rule->mode <= MOUNT_OVERLAY;
	bool is_tmpfs = rule->mode == MOUNT_TMPFS;

	if (!is_tree && (rule->digest || rule->freeze || rule->create)) {
		error_set(error, ERROR_POLICY_CONFLICT,
			  "[mount %s] is a %s, which takes no digest, freeze or create", rule->name,
			  policy_mode_name(rule->mode));
		return error_hint(error, "those go with the modes ro, rw and overlay");
	}
	if (is_tmpfs && rule->source) {
		error_set(error, ERROR_POLICY_CONFLICT, "[mount %s] is a tmpfs, and has a source",
			  rule->name);
		return error_hint(error, "give it only a target; \"overlay\" starts from a source");
	}
	if (is_tmpfs ? !rule->target : !rule->source) {
		error_set(error, ERROR_POLICY_VALUE, "[mount %s] has no %s", rule->name,
			  is_tmpfs ? "target" : "source");
		return error_hint(error,
				  "add \"%s = PATH\", or check how the mount's name is spelled",
				  is_tmpfs ? "target" : "source");
	}
	return rule->target ? 0 : value_check_target(rule->source, error);
}

/* Returns 1 if the mount is to be made, and 0 if it is left out with no fault. */
static int complete(struct named_mount *mount, struct error *error)
{
	struct mount_rule *rule = &mount->rule;
	bool emptied = rule->set_by.source.origin.file && !rule->source;

	if (rule->set_by.source.origin.file)
		rule->from = rule->set_by.source;
	rule->from.layer = named_last_layer(rule);
	if (mount->unset && !rule->optional && !mount->faulty)
		return expand_refuse_unset(mount->unset, true, error);
	if (mount->faulty || (emptied && (rule->mode != MOUNT_TMPFS ||
					  rule->set_by.source.layer > rule->set_by.mode.layer)))
		return 0;
	if (check_keys(rule, error) < 0)
		return -1;
	if (!rule->target)
		rule->target = xstrdup(rule->source);
	rule->follow |= rule->mode == MOUNT_MIRROR;
	return 1;
}

void named_finish(struct named_mounts *mounts, struct policy *policy, struct error *error)
{
	VEC_EACH (mount, mounts) {
		int result = complete(mount, error);

		if (result < 0)
			error_at(error, mount->rule.from.origin);
		if (result > 0)
			VEC_PUSH(&policy->mounts, mount->rule);
		else
			mount_rule_cleanup(&mount->rule);
		free(mount->unset);
	}
	free(mounts->items);
	*mounts = (struct named_mounts){ 0 };
}

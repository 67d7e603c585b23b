#include "policy/policy.h"

#include <fnmatch.h>

bool policy_keeps_variable(const struct policy *policy, const char *name)
{
	VEC_EACH (rule, &policy->env.keep)
		if (fnmatch(rule->text, name, 0) == 0)
			return true;
	return false;
}

void rules_cleanup(struct rules *rules)
{
	VEC_EACH (rule, rules)
		free(rule->text);
	free(rules->items);
	*rules = (struct rules){ 0 };
}

void mount_rule_cleanup(struct mount_rule *rule)
{
	free(rule->name);
	free(rule->source);
	free(rule->target);
	free(rule->digest);
	*rule = (struct mount_rule){ 0 };
}

void credential_rule_cleanup(struct credential_rule *rule)
{
	VEC_EACH (host, &rule->hosts)
		free(host->rule.host);
	free(rule->hosts.items);
	rules_cleanup(&rule->paths);
	rules_cleanup(&rule->except);
	free(rule->name);
	free(rule->variable.value);
	free(rule->file.value);
	free(rule->header.value);
}

void network_policy_cleanup(struct network_policy *network)
{
	VEC_EACH (rule, &network->allow)
		free(rule->host);
	free(network->allow.items);
	free(network->forward.items);
	free(network->publish.items);
	*network = (struct network_policy){ 0 };
}

void policy_free(struct policy *policy)
{
	if (!policy)
		return;

	struct rules *lists[] = { &policy->workspace.read_only,
				  &policy->workspace.hide,
				  &policy->workspace.show,
				  &policy->workspace.writable,
				  &policy->workspace.replace,
				  &policy->workspace.tmpfs,
				  &policy->hide,
				  &policy->show,
				  &policy->read_only,
				  &policy->instructions,
				  &policy->command,
				  &policy->env.keep,
				  &policy->env.set,
				  &policy->env.path,
				  &policy->seccomp.allow,
				  &policy->seccomp.deny,
				  &policy->output.collect };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		rules_cleanup(lists[i]);
	mount_rule_cleanup(&policy->workspace.mount);
	mount_rule_cleanup(&policy->system.root);
	VEC_EACH (mount, &policy->mounts)
		mount_rule_cleanup(mount);
	network_policy_cleanup(&policy->network);
	VEC_EACH (credential, &policy->credentials)
		credential_rule_cleanup(credential);
	free(policy->credentials.items);
	VEC_EACH (mistake, &policy->mistakes) {
		free((*mistake)->message);
		free((*mistake)->hint);
		strings_cleanup(&(*mistake)->evidence);
		free(*mistake);
	}
	free(policy->mistakes.items);
	free(policy->mounts.items);
	free(policy->kept_home.value);
	free(policy->limits.cpus.value);
	free(policy->output.stdout_file.value);
	free(policy->output.stderr_file.value);
	free(policy->output.collect_to.value);
	free(policy->home);
	free(policy->directory);
	strings_cleanup(&policy->files);
	strings_cleanup(&policy->origins);
	free(policy);
}

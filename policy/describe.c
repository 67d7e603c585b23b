#include "policy/describe.h"

#include <string.h>

#include "policy/credential.h"
#include "policy/endpoint.h"
#include "policy/setting.h"

struct writer {
	const struct policy *policy;
	struct policy_lines *lines;
	const char *section;
};

/* Takes over `value`. */
static void add_line(const struct writer *writer, const struct key *key, unsigned flags,
		     char *value, struct origin origin)
{
	struct buffer name = { 0 };

	buffer_printf(&name, "%s", key->name);
	for (unsigned bit = 0; keys_flag_names[bit]; bit++)
		if (flags & key->flags & 1U << bit)
			buffer_printf(&name, ",%s", keys_flag_names[bit]);
	VEC_PUSH(writer->lines, (struct policy_line){ xstrdup(writer->section), buffer_take(&name),
						      expand_quote(value), origin });
	free(value);
}

static void add_setting(const struct writer *writer, const struct key *key, const void *object)
{
	struct origin origin = VALUE_FIELD(const struct provenance, object, key->from)->origin;
	char *text = origin.file ? setting_text(key, object) : NULL;

	if (text)
		add_line(writer, key, 0, text, origin);
}

static bool has_short_form(const struct mount_rule *mount)
{
	return !mount->name && (!mount->source || strcmp(mount->source, mount->target) == 0);
}

static void add_short_mounts(const struct writer *writer, const struct key *key)
{
	VEC_EACH (mount, &writer->policy->mounts) {
		unsigned flags = (mount->optional ? KEY_OPTIONAL : 0U) |
				 (mount->follow ? KEY_FOLLOW : 0U) |
				 (mount->create ? KEY_CREATE : 0U) | (mount->glob ? KEY_GLOB : 0U);

		if (mount->mode == key->mode && has_short_form(mount))
			add_line(writer, key, flags, xstrdup(mount->target), mount->from.origin);
	}
}

static void add_list(const struct writer *writer, const struct key *key)
{
	const struct policy *policy = writer->policy;

	if (key->type == KEY_MOUNTS) {
		add_short_mounts(writer, key);
	} else if (key->type == KEY_HOSTS) {
		VEC_EACH (rule, &policy->network.allow)
			add_line(writer, key, rule->private ? KEY_PRIVATE : 0,
				 endpoint_host_text(rule->host, rule->port), rule->from.origin);
	} else if (key->type == KEY_PORTS) {
		VEC_EACH (rule, VALUE_FIELD(const struct port_rules, policy, key->field))
			add_line(writer, key, 0, endpoint_ports_text(rule), rule->from.origin);
	} else {
		VEC_EACH (rule, VALUE_FIELD(const struct rules, policy, key->field))
			add_line(writer, key, rule->optional ? KEY_OPTIONAL : 0,
				 xstrdup(rule->text), rule->from.origin);
	}
}

static bool is_name_taken(const struct policy *policy, const char *name)
{
	VEC_EACH (mount, &policy->mounts)
		if (mount->name && strcmp(mount->name, name) == 0)
			return true;
	return false;
}

/* The mount of a flag such as --ro SOURCE:TARGET has no name, and is given one. */
static char *name_for(const struct policy *policy, const struct mount_rule *mount,
		      unsigned *counter)
{
	if (mount->name)
		return xstrdup(mount->name);
	for (;;) {
		AUTO(string) char *name = xasprintf("flag-%u", ++*counter);

		if (!is_name_taken(policy, name))
			return STEAL(name);
	}
}

static void add_long_mounts(struct writer writer, const struct section *section)
{
	unsigned counter = 0;

	VEC_EACH (mount, &writer.policy->mounts) {
		if (has_short_form(mount))
			continue;

		struct mount_rule rule = *mount;
		AUTO(string) char *name = name_for(writer.policy, mount, &counter);
		AUTO(string) char *heading = xasprintf("%s %s", section->name, name);

		if (!rule.name)
			rule.set_by.source = rule.set_by.target = rule.set_by.mode = rule.from;
		writer.section = heading;
		for (const struct key *key = section->keys; key->name; key++)
			add_setting(&writer, key, &rule);
	}
}

static void add_credential_key(const struct writer *writer, const struct key *key,
			       const struct credential_rule *credential)
{
	if (key->type == KEY_REQUESTS) {
		VEC_EACH (rule, VALUE_FIELD(const struct rules, credential, key->field))
			add_line(writer, key, 0, xstrdup(rule->text), rule->from.origin);
	} else if (key->type == KEY_CREDENTIAL_HOSTS) {
		VEC_EACH (host, &credential->hosts) {
			AUTO(string)
			char *text = endpoint_host_text(host->rule.host, host->rule.port);

			add_line(writer, key, host->rule.private ? KEY_PRIVATE : 0,
				 xasprintf("%s%s", host->is_plain ? "http://" : "", text),
				 host->rule.from.origin);
		}
	} else {
		add_setting(writer, key, credential);
	}
}

static void add_credentials(struct writer writer, const struct section *section)
{
	VEC_EACH (credential, &writer.policy->credentials) {
		AUTO(string) char *heading = xasprintf("%s %s", section->name, credential->name);

		writer.section = heading;
		for (const struct key *key = section->keys; key->name; key++)
			add_credential_key(&writer, key, credential);
	}
}

static void add_section(const struct writer *writer, const struct section *section)
{
	if (strcmp(section->name, "workspace") == 0 && !writer->policy->workspace.mount.source)
		return;
	for (const struct key *key = section->keys; key->name; key++) {
		/* What the base and the includes said is among the other lines. */
		if (key->type == KEY_BASE)
			add_line(writer, key, 0, xstrdup("none"), (struct origin){ 0 });
		else if (keys_is_list(key))
			add_list(writer, key);
		else if (key->type != KEY_INCLUDE)
			add_setting(writer, key, writer->policy);
	}
}

void policy_describe(const struct policy *policy, struct policy_lines *lines)
{
	for (const struct section *section = keys_sections; section->name; section++) {
		struct writer writer = { policy, lines, section->name };

		if (credential_is_section(section))
			add_credentials(writer, section);
		else if (section->named)
			add_long_mounts(writer, section);
		else
			add_section(&writer, section);
	}
}

void policy_lines_cleanup(struct policy_lines *lines)
{
	VEC_EACH (line, lines) {
		free(line->section);
		free(line->key);
		free(line->value);
	}
	free(lines->items);
	*lines = (struct policy_lines){ 0 };
}

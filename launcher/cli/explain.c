#include <string.h>

#include "base/text.h"
#include "launcher/cli/launch-flags.h"
#include "launcher/cli/policy-flags.h"
#include "launcher/cli/print.h"
#include "launcher/cli/surroundings.h"
#include "launcher/mount/view.h"
#include "policy/describe.h"

static struct origin origin_of(const struct mount_op *op)
{
	if (!op)
		return (struct origin){ 0 };
	return op->protection ? op->protection->from.origin : op->source->from.origin;
}

static char *rule_of(const struct plan *plan, const struct mount_op *op)
{
	if (!op)
		return xstrdup("no rule mounts it");

	const struct source *source = op->source;

	if (op->protection)
		return xstrdup(op->protection->reason);
	if (source->reason)
		return xstrdup(source->reason);
	if (source == plan->sources->workspace)
		return xasprintf("the workspace %s", source->path);

	if (source == plan->sources->image.tree)
		return xasprintf("the image %s", source->path);

	const char *mode = policy_mode_name(source->rule->mode);
	const char *named = source->rule->source ? source->rule->source : source->target;

	if (source->rule->name)
		return xasprintf("[mount %s] %s = %s", source->rule->name, mode, named);
	return xasprintf("%s = %s", mode, named);
}

static json_t *json_with_origin(json_t *object, struct origin origin)
{
	json_object_set_new(object, "file", json_text(origin.file));
	json_object_set_new(object, "line", origin.line ? json_integer(origin.line) : json_null());
	return object;
}

/* Prints the answer, or appends it to `answers` if there is such an array. */
static void explain_path(const struct plan *plan, const char *path, const char *prefix,
			 json_t *answers)
{
	AUTO(view) struct view view = { 0 };

	view_look(plan, path, &view);

	AUTO(string) char *rule = rule_of(plan, view.op);
	struct origin origin = origin_of(view.op);
	AUTO(string) char *where = error_origin_text(origin);
	AUTO(buffer) struct buffer why = { 0 };

	if (answers) {
		json_array_append_new(
			answers,
			json_with_origin(json_pack("{s:o, s:o, s:s, s:o}", "path", json_text(path),
						   "resolved", json_text(view.path), "state",
						   view_state_name(view.state), "rule",
						   json_text(rule)),
					 origin));
		return;
	}
	if (view.state == VIEW_ABSENT && view.if_made != VIEW_READ_ONLY)
		buffer_printf(&why, "%s if made: ", view_state_name(view.if_made));
	else if (view.state == VIEW_ABSENT && view.op)
		buffer_printf(&why, "not in ");
	buffer_printf(&why, "%s", rule);
	if (origin.file)
		buffer_printf(&why, ", %s", where);
	print_line("%s%-10s %s  (%s)", prefix, view_state_name(view.state), path, why.data);
}

static void print_policy(const struct policy_lines *lines)
{
	const char *section = NULL;

	VEC_EACH (line, lines) {
		AUTO(string) char *where = error_origin_text(line->origin);
		AUTO(string) char *text = xasprintf("%s = %s", line->key, line->value);

		if (!section || strcmp(section, line->section) != 0) {
			if (section)
				print_line("%s", "");
			print_line("[%s]", line->section);
		}
		section = line->section;
		if (line->origin.file)
			print_line("%-55s # %s", text, where);
		else
			print_line("%s", text);
	}
}

static json_t *json_policy(const struct policy_lines *lines)
{
	json_t *rules = json_array();

	VEC_EACH (line, lines)
		json_array_append_new(rules,
				      json_with_origin(json_pack("{s:o, s:o, s:o}", "section",
								 json_text(line->section), "key",
								 json_text(line->key), "value",
								 json_text(line->value)),
						       line->origin));
	return rules;
}

static void print_project(const struct launch *launch)
{
	AUTO(string) char *unused = surroundings_unused_project(launch);

	if (launch_project(launch))
		print_line("# The project's policy %s is the first layer after the base.",
			   launch_project(launch));
	else if (unused)
		print_line("# Here %s.", unused);
}

static void explain_all(const struct launch *launch, bool as_json)
{
	AUTO(policy_lines) struct policy_lines lines = { 0 };
	json_t *paths = as_json ? json_array() : NULL;

	policy_describe(launch->policy, &lines);
	if (!as_json) {
		print_project(launch);
		print_policy(&lines);
		print_line("%s", "");
		print_line("# What that comes to here, the system's own files aside:");
	}
	VEC_EACH (op, &launch->plan->ops)
		if (as_json || op->protects || op->source->mode != MOUNT_RO ||
		    (op->source->from.origin.file && !op->source->best_effort))
			explain_path(launch->plan, op->target, "#   ", paths);
	if (as_json)
		print_json(json_pack("{s:o, s:o, s:o}", "policy", json_policy(&lines), "paths",
				     paths, "project", json_text(launch_project(launch))));
}

/* One option a line, quoted as for a shell. */
static void print_argv(const struct strings *argv)
{
	AUTO(buffer) struct buffer line = { 0 };

	for (size_t i = 0; i < argv->count; i++) {
		AUTO(string) char *word = text_quote(argv->items[i]);

		buffer_printf(&line, "%s%s", line.length ? " " : "", word);
		if (i + 1 == argv->count || text_starts_with(argv->items[i + 1], "--")) {
			print_line("%s", line.data);
			buffer_truncate(&line, 0);
		}
	}
}

/* As comments, so that the output as a whole is still bwrap's command line. */
static void print_attachments(const struct attachments *attachments)
{
	if (attachments->list.count > 0)
		print_line("# Then pinwrap attaches:");
	VEC_EACH (attachment, &attachments->list)
		if (!attachment->made_by_bwrap)
			print_line("#   %-14s %s", op_kind_name(attachment->kind),
				   attachment->target);
}

static json_t *json_attachments(const struct attachments *attachments)
{
	json_t *array = json_array();

	VEC_EACH (attachment, &attachments->list)
		if (!attachment->made_by_bwrap)
			json_array_append_new(array,
					      json_pack("{s:s, s:o}", "kind",
							op_kind_name(attachment->kind), "target",
							json_text(attachment->target)));
	return array;
}

static int explain_argv(const struct launch *launch, bool as_json, struct error *error)
{
	AUTO(attachments) struct attachments attachments = { 0 };
	AUTO(bwrap_call) struct bwrap_call call = BWRAP_CALL_NONE;

	if (launch_rehearse_call(launch, &call, error) < 0)
		return -1;
	attachments_from_plan(&attachments, launch->plan, launch->options.method);
	if (as_json) {
		print_json(json_pack("{s:o, s:o}", "argv", json_texts(&call.argv), "attached",
				     json_attachments(&attachments)));
	} else {
		print_argv(&call.argv);
		print_attachments(&attachments);
	}
	return 0;
}

static int explain(const struct arguments *arguments, struct error *error)
{
	AUTO(launch) struct launch launch = { 0 };
	bool as_json = arguments_have(arguments, "json");
	bool wants_argv = arguments_have(arguments, "argv");

	if (wants_argv && arguments->operands.count > 0) {
		error_set(error, ERROR_USAGE, "explain takes either paths or --argv");
		return error_hint(error, "ask for one, then the other");
	}
	if (launch_from_arguments(&launch, arguments,
				  (struct launch_options){ .purpose = LAUNCH_PLAN }, error) < 0)
		return -1;
	launch_print_warnings(&launch);
	surroundings_print_policies(&launch);
	if (wants_argv)
		return explain_argv(&launch, as_json, error);
	if (arguments->operands.count == 0) {
		explain_all(&launch, as_json);
		return 0;
	}

	json_t *answers = as_json ? json_array() : NULL;

	VEC_EACH (path, &arguments->operands)
		explain_path(launch.plan, *path, "", answers);
	if (as_json)
		print_json(json_pack("{s:o}", "paths", answers));
	return 0;
}

static const struct flag flags[] = {
	{ "argv", 0, NULL, "print bwrap's arguments, and what pinwrap attaches" },
	{ "json", 0, NULL, "print JSON" },
	{ 0 },
};

const struct command command_explain = {
	.name = "explain",
	.operands = "[PATH...]",
	.summary = "Print the effective policy, or what the sandbox sees at a path",
	.details =
		"A PATH is one inside the sandbox. It is read-write, read-only, temporary, hidden or\n"
		"absent, and the rule that decides is named.\n",
	.flags = { policy_flags, launch_flags, flags },
	.max_operands = SIZE_MAX,
	.run = explain,
};

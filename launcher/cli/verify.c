#include "launcher/cli/print.h"
#include "launcher/cli/progress-line.h"
#include "launcher/cli/tree-flags.h"
#include "launcher/tree/fault.h"
#include "launcher/tree/frozen.h"
#include "launcher/tree/operand.h"

static const struct flag flags[] = {
	{ "digest", 0, "DIGEST", "the digest that it must have" },
	{ "json", 0, NULL, "print the digests and the differences as JSON" },
	{ 0 },
};

static const char *const kind_names[DIFFERENCE_KINDS] = {
	[DIFFERENCE_ADDED] = "added",
	[DIFFERENCE_REMOVED] = "removed",
	[DIFFERENCE_CHANGED] = "changed",
	[DIFFERENCE_WRITABLE] = "writable",
};

static void print_as_json(const struct frozen *frozen, const struct comparison *comparison,
			  const struct error *error)
{
	json_t *result = json_pack("{sb ss ss?}", "intact", comparison->is_intact, "expected",
				   frozen->digest, "digest", comparison->digest);

	for (size_t kind = 0; kind < DIFFERENCE_KINDS; kind++)
		json_object_set_new(result, kind_names[kind], json_array());
	VEC_EACH (difference, &comparison->differences)
		json_array_append_new(json_object_get(result, kind_names[difference->kind]),
				      json_text(difference->path));
	print_json(error->faults.count > 0 ? json_add_faults(result, error) : result);
}

static void print_as_text(const struct comparison *comparison)
{
	VEC_EACH (difference, &comparison->differences) {
		const char *kind = kind_names[difference->kind];

		if (difference->aspect)
			print_line("%-8s %s (%s)", kind, difference->path, difference->aspect);
		else
			print_line("%-8s %s", kind, difference->path);
	}
}

static int conclude(const struct frozen *frozen, const struct comparison *comparison,
		    struct error *error)
{
	const char *shown = frozen->place.shown;

	if (!comparison->is_intact)
		return fault_mismatch(shown, frozen->digest,
				      comparison->digest ? comparison->digest : "a special file",
				      error);
	if (comparison->differences.count == 0)
		return 0;
	error_set(error, ERROR_SOURCE_CHANGED, "%s has its content, but is no longer read-only",
		  shown);
	error_path(error, shown);
	return error_hint(error, "\"chmod -R a-w\" makes it so again");
}

static int examine(const struct frozen *frozen, struct comparison *comparison, struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();

	return frozen_verify(frozen, &display.observer, comparison, error);
}

static int verify(const struct arguments *arguments, struct error *error)
{
	AUTO(string) char *digest = NULL;
	AUTO(operand) struct operand operand = { 0 };
	AUTO(frozen) struct frozen frozen = { 0 };
	AUTO(comparison) struct comparison comparison = { 0 };

	if (tree_flags_digest(arguments, &digest, error) < 0 ||
	    operand_made(&operand, arguments->operands.items[0], error) < 0 ||
	    frozen_open(&frozen, &operand.place, digest, error) < 0 ||
	    examine(&frozen, &comparison, error) < 0)
		return -1;

	int result = conclude(&frozen, &comparison, error);

	if (arguments_have(arguments, "json"))
		print_as_json(&frozen, &comparison, error);
	else
		print_as_text(&comparison);
	return result;
}

const struct command command_verify = {
	.name = "verify",
	.operands = "DEST",
	.summary = "Compare a frozen copy with its manifest",
	.details =
		"Names each path that was added, removed or changed, or is merely writable again.\n"
		"Whoever can change DEST can change DEST.mtree too: --digest settles it.\n",
	.flags = { flags },
	.min_operands = 1,
	.max_operands = 1,
	.run = verify,
};

#include <unistd.h>

#include "launcher/cli/progress-line.h"
#include "launcher/cli/tree-flags.h"
#include "launcher/tree/manifest.h"
#include "launcher/tree/operand.h"
#include "launcher/tree/scan.h"

static const struct flag flags[] = {
	{ "manifest", 0, NULL, "print a tree's manifest instead" },
	{ "json", 0, NULL, "print the digest and the tree's size as JSON" },
	{ 0 },
};

static int read_source(const struct arguments *arguments, struct listing *listing,
		       struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();
	AUTO(criteria) struct criteria criteria = criteria_default();
	AUTO(operand) struct operand source = { 0 };

	criteria.any_link = true;
	if (tree_flags_criteria(arguments, &criteria, error) < 0 ||
	    operand_source(&source, arguments->operands.items[0], error) < 0)
		return -1;

	struct scan_spec spec = { .source = source.place,
				  .criteria = &criteria,
				  .observer = &display.observer };

	return scan_tree(&spec, listing, error);
}

static int digest(const struct arguments *arguments, struct error *error)
{
	AUTO(listing) struct listing listing = { 0 };
	bool wants_manifest = arguments_have(arguments, "manifest");

	if (wants_manifest && arguments_have(arguments, "json"))
		return error_set(error, ERROR_USAGE, "give --manifest or --json, not both");
	if (read_source(arguments, &listing, error) < 0)
		return -1;
	if (!wants_manifest) {
		tree_flags_print(arguments, &listing);
		return 0;
	}
	if (!S_ISDIR(listing.top->mode))
		return error_set(error, ERROR_USAGE, "a single file has no manifest: %s",
				 arguments->operands.items[0]);
	return manifest_write(&listing, STDOUT_FILENO) < 0
		       ? error_errno(error, ERROR_IO, "can't write to standard output")
		       : 0;
}

const struct command command_digest = {
	.name = "digest",
	.operands = "PATH",
	.summary = "Print the digest of a file or a tree",
	.details =
		"A file's is sha256:HEX, of its bytes. A tree's is tree-sha256:HEX, of its manifest:\n"
		"names, contents, link texts, and which files are executable.\n",
	.flags = { flags, tree_flags },
	.min_operands = 1,
	.max_operands = 1,
	.run = digest,
};

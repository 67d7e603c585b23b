#include "launcher/cli/progress-line.h"
#include "launcher/cli/tree-flags.h"
#include "launcher/tree/operand.h"
#include "launcher/tree/publish.h"

static const struct flag flags[] = {
	{ "digest", 0, "DIGEST", "refuse unless the copy has this digest" },
	{ "links-under", 0, "PATH", "allow links there that stay in the tree; repeatable" },
	{ "keep-links", 0, NULL, "keep every link as it is, wherever it leads" },
	{ "json", 0, NULL, "print the digest and the copy's size as JSON" },
	{ 0 },
};

static int make_copy(const struct arguments *arguments, struct listing *listing,
		     struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();
	AUTO(criteria) struct criteria criteria = criteria_default();
	AUTO(string) char *digest = NULL;
	AUTO(operand) struct operand source = { 0 };
	AUTO(operand) struct operand destination = { 0 };

	if (tree_flags_criteria(arguments, &criteria, error) < 0 ||
	    tree_flags_digest(arguments, &digest, error) < 0 ||
	    operand_source(&source, arguments->operands.items[0], error) < 0 ||
	    operand_new(&destination, arguments->operands.items[1], error) < 0)
		return -1;

	struct scan_spec spec = { source.place, &criteria, .will_sync = true,
				  .observer = &display.observer };

	return publish_copy(&spec, &(struct publication){ destination.place, .digest = digest },
			    listing, error);
}

static int freeze(const struct arguments *arguments, struct error *error)
{
	AUTO(listing) struct listing listing = { 0 };

	if (make_copy(arguments, &listing, error) < 0)
		return -1;
	tree_flags_print(arguments, &listing);
	return 0;
}

const struct command command_freeze = {
	.name = "freeze",
	.operands = "SOURCE DEST",
	.summary = "Make a read-only, verified copy and print its digest",
	.details = "DEST appears whole or not at all, and replaces nothing. A tree's manifest is\n"
		   "written to DEST.mtree.\n",
	.flags = { flags, tree_flags },
	.min_operands = 2,
	.max_operands = 2,
	.run = freeze,
};

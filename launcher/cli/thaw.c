#include "launcher/cli/progress-line.h"
#include "launcher/cli/tree-flags.h"
#include "launcher/tree/frozen.h"
#include "launcher/tree/operand.h"
#include "launcher/tree/publish.h"

static const struct flag flags[] = {
	{ "digest", 0, "DIGEST", "the digest that COPY must have" },
	{ "json", 0, NULL, "print the digest and size of COPY as JSON" },
	{ 0 },
};

static int thaw_in_place(const struct arguments *arguments, struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();
	AUTO(operand) struct operand operand = { 0 };

	if (arguments->flags.count > 0) {
		error_set(error, ERROR_USAGE, "--%s is for a thaw to a COPY",
			  arguments->flags.items[0].flag->name);
		return error_hint(error, "\"pinwrap verify\" checks a tree where it is");
	}
	if (operand_made(&operand, arguments->operands.items[0], error) < 0)
		return -1;
	return frozen_thaw(&operand.place, &display.observer, error);
}

static int make_copy(const struct arguments *arguments, struct listing *listing,
		     struct error *error)
{
	AUTO(progress_line) struct progress_line display = progress_line_start();
	AUTO(string) char *digest = NULL;
	AUTO(operand) struct operand source = { 0 };
	AUTO(operand) struct operand copy = { 0 };
	AUTO(frozen) struct frozen frozen = { 0 };
	struct criteria criteria = criteria_unlimited();

	if (tree_flags_digest(arguments, &digest, error) < 0 ||
	    operand_made(&source, arguments->operands.items[0], error) < 0 ||
	    frozen_open(&frozen, &source.place, digest, error) < 0 ||
	    operand_new(&copy, arguments->operands.items[1], error) < 0)
		return -1;

	struct scan_spec spec = { source.place, &criteria, .writable = true,
				  .observer = &display.observer };

	if (publish_copy(&spec, &(struct publication){ copy.place, .digest = frozen.digest },
			 listing, error) == 0)
		return 0;
	if (error->faults.items[0].code == ERROR_DIGEST_MISMATCH)
		error_hint(error, "\"pinwrap verify\" names what differs");
	return -1;
}

static int thaw(const struct arguments *arguments, struct error *error)
{
	AUTO(listing) struct listing listing = { 0 };

	if (arguments->operands.count == 1)
		return thaw_in_place(arguments, error);
	if (make_copy(arguments, &listing, error) < 0)
		return -1;
	if (arguments_have(arguments, "json"))
		tree_flags_print(arguments, &listing);
	return 0;
}

const struct command command_thaw = {
	.name = "thaw",
	.operands = "DEST [COPY]",
	.summary = "Make a frozen copy writable again, or make a writable copy of it",
	.details =
		"COPY is checked against DEST.mtree, appears whole or not at all, and shares blocks\n"
		"with DEST where the file system can.\n",
	.flags = { flags },
	.min_operands = 1,
	.max_operands = 2,
	.run = thaw,
};

#include "launcher/copy/copy-out.h"

#include "base/path.h"
#include "base/text.h"
#include "launcher/tree/operand.h"
#include "launcher/tree/publish.h"
#include "policy/units.h"

static int open_source(const struct copy_request *request, const char *shown, struct stat *status,
		       struct error *error)
{
	if (request->confine(true, error) < 0)
		return -1;

	AUTO(fd) int fd = inside_open(&request->inside, request->source, status);
	int number = errno;

	if (request->confine(false, error) < 0)
		return -1;
	if (fd < 0) {
		error_set(error,
			  number == INSIDE_PSEUDO_FS ? ERROR_SOURCE_TYPE : ERROR_SOURCE_UNAVAILABLE,
			  "can't read %s: %s", shown, inside_error_text(number));
		return error_path(error, shown);
	}
	if (copy_check_source(shown, status->st_mode, error) < 0)
		return -1;
	if (S_ISDIR(status->st_mode) || (uint64_t)status->st_size <= request->max_size)
		return fd_steal(&fd);

	AUTO(string) char *limit = units_size_text(request->max_size);

	error_set(error, ERROR_LIMIT_EXCEEDED, "a file is over the limit of %s: %s", limit, shown);
	error_path(error, shown);
	return error_hint(error, "the sandbox's collect-size sets that limit, up to 16G");
}

/* Opens the directory that is to hold the copy. The sandbox may have planted links on the way. */
static int open_parent(const struct copy_request *request, bool is_tree, struct operand *parent,
		       char **path, struct error *error)
{
	AUTO(operand) struct operand given = { 0 };
	AUTO(error) struct error absence = { 0 };
	struct stat status = { 0 };

	if (operand_source(&given, request->destination, &absence) == 0)
		fstat(given.place.parent, &status);
	else if (absence.faults.items[0].code == ERROR_SOURCE_SYMLINK ||
		 (!is_tree && text_ends_with(request->destination, "/")))
		return error_move(error, &absence);
	*path = copy_choose_path(request, S_ISDIR(status.st_mode));

	int lead = (int)(path_name(*path) - *path);
	AUTO(string) char *above = lead > 0 ? xasprintf("%.*s", lead, *path) : xstrdup(".");

	return operand_source(parent, above, error);
}

int copy_out(const struct copy_request *request, struct copy_result *result, struct error *error)
{
	AUTO(string) char *shown = inside_shown(&request->inside, request->source);
	AUTO(criteria) struct criteria criteria = criteria_default();
	AUTO(listing) struct listing listing = { 0 };
	AUTO(operand) struct operand parent = { 0 };
	struct stat status;
	AUTO(fd) int source = open_source(request, shown, &status, error);

	if (source < 0 ||
	    open_parent(request, S_ISDIR(status.st_mode), &parent, &result->path, error) < 0)
		return -1;
	criteria.max_size = request->max_size;

	const char *name = path_name(result->path);
	struct scan_spec spec = { .source = { source, "", shown },
				  .criteria = &criteria,
				  .writable = true,
				  .is_live = true,
				  .observer = request->observer,
				  .omissions = &result->omissions };
	struct publication publication = {
		.destination = { parent.place.parent, name[0] ? name : ".", result->path },
		.confine = request->confine,
	};

	if (publish_copy(&spec, &publication, &listing, error) < 0)
		return -1;
	for (const struct entry *entry = listing.top; entry; entry = entry->next)
		result->files += S_ISREG(entry->mode);
	result->bytes = listing.bytes;
	return 0;
}

#include "launcher/copy/copy.h"

#include <string.h>

#include "base/path.h"
#include "launcher/tree/fault.h"

static char *without_final_slashes(const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return xstrndup(path, length);
}

char *copy_choose_path(const struct copy_request *request, bool destination_is_directory)
{
	AUTO(string) char *source = without_final_slashes(request->source);
	AUTO(string) char *destination = without_final_slashes(request->destination);
	const char *name = path_name(source);
	bool has_name = strcmp(source, "/") != 0 && strcmp(name, "..") != 0;

	return fault_path(destination, destination_is_directory && has_name ? name : ".");
}

int copy_check_source(const char *shown, mode_t mode, struct error *error)
{
	if (S_ISREG(mode) || S_ISDIR(mode))
		return 0;
	error_set(error, ERROR_SOURCE_TYPE, "%s is hidden, or a special file", shown);
	error_path(error, shown);
	return error_hint(error, "name a regular file or a directory");
}

void copy_result_cleanup(struct copy_result *result)
{
	free(result->path);
	omissions_cleanup(&result->omissions);
}

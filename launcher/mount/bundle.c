#include "launcher/mount/bundle.h"

#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/json.h"

enum {
	LARGEST_CONFIG = 1 << 20
};

static const char config_name[] = "config.json";

static int refuse(const char *path, const char *cause, struct error *error)
{
	AUTO(string) char *config = path_join(path, config_name);

	error_set(error, ERROR_SOURCE_TYPE, "can't use the bundle's %s: %s", config, cause);
	error_hint(error, "unpack the image again, or name the directory that holds its files");
	return error_path(error, config);
}

static int read_process(const json_t *process, const char *path, struct bundle *bundle,
			struct error *error)
{
	const json_t *variables = json_object_get(process, "env");
	const json_t *directory = json_object_get(process, "cwd");
	const char *text = json_string_value(directory);

	if (variables && !json_is_null(variables) && !json_is_array(variables))
		return refuse(path, "process.env is not a list", error);
	for (size_t i = 0; i < json_array_size(variables); i++) {
		const char *variable = json_string_value(json_array_get(variables, i));

		if (!variable || variable[0] == '=' || !strchr(variable, '='))
			return refuse(path, "an entry of process.env is not NAME=VALUE", error);
		strings_add(&bundle->environment, variable);
	}
	if (directory && (!text || text[0] != '/'))
		return refuse(path, "process.cwd is not an absolute path", error);
	bundle->directory = text ? path_clean(text) : NULL;
	return 0;
}

static int read_root(const json_t *root, const char *directory, struct bundle *bundle,
		     struct error *error)
{
	const char *named = json_string_value(json_object_get(root, "path"));
	AUTO(string) char *whole = path_join(directory, named ? named : "rootfs");
	const char *below = path_below(whole, directory);

	/* Else an image could choose any directory of the host. */
	if (!below)
		return refuse(directory, "root.path leads out of the bundle", error);
	bundle->root = xstrdup(below);
	return 0;
}

int bundle_read(int directory, const char *path, struct bundle *bundle, struct error *error)
{
	AUTO(buffer) struct buffer text = { 0 };
	json_error_t failure;

	if (faccessat(directory, config_name, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
		return 0;

	/* A plain image may have a config.json of its program's. */
	bool has_rootfs = faccessat(directory, "rootfs", F_OK, AT_SYMLINK_NOFOLLOW) == 0;

	if (fd_read_file(directory, config_name, LARGEST_CONFIG, &text) < 0)
		return has_rootfs ? refuse(path, strerror(errno), error) : 0;

	/* Limits in the file go up to 2^64 - 1. */
	AUTO(json)
	json_t *config = json_loadb(text.data, text.length, JSON_DECODE_INT_AS_REAL, &failure);

	if (!config)
		return has_rootfs ? refuse(path, failure.text, error) : 0;
	if (!has_rootfs && !json_object_get(config, "ociVersion"))
		return 0;
	if (read_root(json_object_get(config, "root"), path, bundle, error) < 0)
		return -1;
	return read_process(json_object_get(config, "process"), path, bundle, error);
}

const char *bundle_variable(const struct bundle *bundle, const char *name)
{
	size_t length = strlen(name);
	const char *value = NULL;

	VEC_EACH (variable, &bundle->environment)
		if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
			value = *variable + length + 1;
	return value;
}

void bundle_cleanup(struct bundle *bundle)
{
	free(bundle->root);
	strings_cleanup(&bundle->environment);
	free(bundle->directory);
	*bundle = (struct bundle){ 0 };
}

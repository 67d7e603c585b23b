#include "base/error.h"

#include <assert.h>
#include <string.h>

static const char *const code_names[ERROR_CODE_COUNT] = {
	[ERROR_USAGE] = "usage",
	[ERROR_POLICY_SYNTAX] = "policy-syntax",
	[ERROR_POLICY_UNKNOWN_KEY] = "policy-unknown-key",
	[ERROR_POLICY_VALUE] = "policy-value",
	[ERROR_POLICY_CONFLICT] = "policy-conflict",
	[ERROR_POLICY_UNTRUSTED] = "policy-untrusted",
	[ERROR_SOURCE_UNAVAILABLE] = "source-unavailable",
	[ERROR_SOURCE_SYMLINK] = "source-symlink",
	[ERROR_SOURCE_TYPE] = "source-type",
	[ERROR_SOURCE_CHANGED] = "source-changed",
	[ERROR_TARGET_INVALID] = "target-invalid",
	[ERROR_PATH_OUTSIDE_WORKSPACE] = "path-outside-workspace",
	[ERROR_WORKSPACE_TOO_BROAD] = "workspace-too-broad",
	[ERROR_LIMIT_EXCEEDED] = "limit-exceeded",
	[ERROR_PROTECTION_LOST] = "protection-lost",
	[ERROR_TREE_SPECIAL_FILE] = "tree-special-file",
	[ERROR_TREE_SYMLINK] = "tree-symlink",
	[ERROR_DIGEST_MISMATCH] = "digest-mismatch",
	[ERROR_DESTINATION_EXISTS] = "destination-exists",
	[ERROR_DRAFT_CONFLICT] = "draft-conflict",
	[ERROR_DRAFT_BUSY] = "draft-busy",
	[ERROR_DRAFT_REFUSED] = "draft-refused",
	[ERROR_PORT_UNAVAILABLE] = "port-unavailable",
	[ERROR_SANDBOX_UNAVAILABLE] = "sandbox-unavailable",
	[ERROR_SANDBOX_EXISTS] = "sandbox-exists",
	[ERROR_SANDBOX_UNKNOWN] = "sandbox-unknown",
	[ERROR_IO] = "io-error",
};

const char *error_code_name(enum error_code code)
{
	return code_names[code];
}

char *error_origin_text(struct origin origin)
{
	if (origin.line > 0)
		return xasprintf("%s:%u", origin.file, origin.line);
	return xstrdup(origin.file ? origin.file : "built in");
}

const char *error_reason(int number)
{
	return number == ETOOMANYREFS ? "too many descriptors wait in your Unix sockets"
				      : strerror(number);
}

/* Any call may be the one that runs out, so the way out is the same wherever it happens. */
static const char *shortage_hint(int number)
{
	if (number == EMFILE)
		return "raise \"ulimit -n\" and \"ulimit -Hn\"; in a sandbox, each mount and protected path counts";
	if (number == ETOOMANYREFS)
		return "end the process that left them there, or raise the limit on open files (\"ulimit -n\", open-files)";
	return NULL;
}

struct error *error_add(struct error *error, enum error_code code, int number, const char *format,
			...)
{
	int saved = errno;
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);

	char *message = number ? xasprintf("%s: %s", text, error_reason(number)) : STEAL(text);
	VEC_PUSH(&error->faults, (struct fault){ .code = code, .message = message });
	if (shortage_hint(number))
		error_add_hint(error, "%s", shortage_hint(number));
	errno = saved;
	return error;
}

static struct fault *latest(const struct error *error)
{
	assert(error->faults.count > 0);
	return &error->faults.items[error->faults.count - 1];
}

struct error *error_add_hint(struct error *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!latest(error)->hint)
		latest(error)->hint = xvasprintf(format, arguments);
	va_end(arguments);
	return error;
}

struct error *error_add_path(struct error *error, const char *path)
{
	if (!latest(error)->path)
		latest(error)->path = xstrdup(path);
	return error;
}

struct error *error_add_origin(struct error *error, struct origin origin)
{
	struct fault *fault = latest(error);

	if (!fault->file && origin.file) {
		fault->file = xstrdup(origin.file);
		fault->line = origin.line;
	}
	return error;
}

void error_cleanup(struct error *error)
{
	VEC_EACH (fault, &error->faults) {
		free(fault->message);
		free(fault->hint);
		free(fault->path);
		free(fault->file);
	}
	free(error->faults.items);
	*error = (struct error){ 0 };
}

int error_move(struct error *error, struct error *from)
{
	VEC_EACH (fault, &from->faults)
		VEC_PUSH(&error->faults, *fault);
	from->faults.count = 0;
	return -1;
}

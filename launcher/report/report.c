#include "launcher/report/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "launcher/json.h"
#include "launcher/report/destination.h"

enum {
	REPORT_VERSION = 1
};

struct report {
	char *path;
	int directory;
};

static const char what[] = "the report";

int report_open(const char *path, bool dry_run, struct report **result, struct error *error)
{
	AUTO(string) char *clean = path_clean(path);
	struct stat status;
	AUTO(fd) int directory = destination_open(clean, what, &status, error);

	if (directory < 0)
		return -1;
	if (status.st_mode && !S_ISREG(status.st_mode)) {
		error_set(error, ERROR_SOURCE_TYPE, "the report must be a regular file: %s", path);
		error_hint(error, "it is put in place by a rename; name a new file");
		return error_path(error, path);
	}

	AUTO(string) char *parent = fd_path(directory);

	if (!parent || faccessat(directory, ".", W_OK, 0) < 0)
		return destination_fault(path, what, error);
	*result = xcalloc(1, sizeof(**result));
	(*result)->path = path_join(parent, path_name(clean));
	(*result)->directory = fd_steal(&directory);
	return status.st_mode && !dry_run ? report_remove_earlier(*result, error) : 0;
}

int report_remove_earlier(const struct report *report, struct error *error)
{
	if (unlinkat(report->directory, path_name(report->path), 0) < 0 && errno != ENOENT)
		return destination_fault(report->path, what, error);
	return 0;
}

const char *report_path(const struct report *report)
{
	return report->path;
}

static json_t *list_or_empty(const struct strings *list)
{
	return list ? json_texts(list) : json_array();
}

static json_t *describe_labels(const struct strings *labels)
{
	json_t *object = json_object();

	for (size_t i = 0; labels && i < labels->count; i++) {
		AUTO(string) char *label = text_utf8(labels->items[i]);
		char *value = label;
		const char *key = strsep(&value, "=");

		json_object_set_new(object, key, json_string(value ? value : ""));
	}
	return object;
}

/* What the policy names, without the system's own files. */
static bool is_listed(const struct mount_op *op)
{
	const struct source *source = op->source;
	bool is_mirror = source->rule && source->rule->mode == MOUNT_MIRROR;

	return !op->protects && source->kind != SOURCE_COPY && source->from.origin.file &&
	       !(is_mirror && source->from.built_in);
}

json_t *report_mounts(const struct plan *plan)
{
	json_t *array = json_array();

	for (size_t i = 0; plan && i < plan->ops.count; i++) {
		const struct mount_op *op = &plan->ops.items[i];
		const struct source *source = op->source;
		const char *mode = policy_mode_name(op->protection ? MOUNT_RO : source->mode);

		if (is_listed(op))
			json_array_append_new(array, json_pack("{so so ss ss?}", "source",
							       json_text(source->path), "target",
							       json_text(op->target), "mode", mode,
							       "digest", source->digest));
	}
	return array;
}

static json_t *describe_collected(const struct outcome *outcome)
{
	json_t *array = json_array();

	VEC_EACH (file, &outcome->collected)
		if (file->digest)
			json_array_append_new(array,
					      json_pack("{so sI ss}", "path", json_text(file->path),
							"size", (json_int_t)file->size, "digest",
							file->digest));
	return array;
}

static json_t *describe_not_collected(const struct outcome *outcome)
{
	json_t *array = json_array();

	VEC_EACH (file, &outcome->collected)
		if (!file->digest)
			json_array_append_new(array, json_text(file->path));
	return array;
}

static json_t *describe_caveats(const struct outcome *outcome)
{
	json_t *array = json_array();

	if (outcome->abstract_sockets_open)
		json_array_append_new(array, json_string("abstract-sockets"));
	if (outcome->signal_from_outside)
		json_array_append_new(array, json_string("signal-from-outside"));
	if (outcome->sandbox_ended)
		json_array_append_new(array, json_string("sandbox-ended"));
	return array;
}

static json_t *seconds(uint64_t nanoseconds)
{
	uint64_t microseconds = nanoseconds / MICROSECOND;

	return json_real((double)microseconds / 1e6);
}

static json_t *describe_judged(const struct outcome *outcome)
{
	json_t *object = json_object();

	VEC_EACH (figure, &outcome->judged)
		json_object_set_new(object, figure->key,
				    figure->is_time ? seconds(figure->value)
						    : json_integer((json_int_t)figure->value));
	return object;
}

static const char *status_name(const struct outcome *outcome, const struct fault *fault)
{
	static const char *const names[] = {
		[OUTCOME_REFUSED] = "refused",   [OUTCOME_EXITED] = "exited",
		[OUTCOME_SIGNALED] = "signaled", [OUTCOME_LIMIT] = "limit",
		[OUTCOME_FAILED] = "failed",
	};

	return names[fault && outcome->status != OUTCOME_REFUSED ? OUTCOME_FAILED
								 : outcome->status];
}

static json_t *describe(const struct report_facts *facts, const struct outcome *outcome,
			const struct fault *fault)
{
	const struct usage *usage = &outcome->usage;
	const char *source = usage->from_cgroup ? "cgroup" : "sampling";
	bool exited = outcome->ended && !outcome->signal;
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{ "version", json_integer(REPORT_VERSION) },
		{ "status", json_string(status_name(outcome, fault)) },
		{ "exit_code", exited ? json_integer(outcome->exit_code) : json_null() },
		{ "signal", outcome->signal ? json_integer(outcome->signal) : json_null() },
		{ "limit", json_text(outcome->limit) },
		{ "judged", describe_judged(outcome) },
		{ "wall_seconds", seconds(usage->wall_ns) },
		{ "cpu_seconds", seconds(usage->cpu_ns) },
		{ "peak_memory_bytes", json_integer((json_int_t)usage->peak_memory) },
		{ "memory_source", json_text(outcome->status == OUTCOME_REFUSED ? NULL : source) },
		{ "command", list_or_empty(facts->command) },
		{ "labels", describe_labels(facts->labels) },
		{ "mounts", facts->mounts ? json_incref(facts->mounts) : json_array() },
		{ "network_denied",
		  facts->network_denied ? json_incref(facts->network_denied) : json_array() },
		{ "blocked", list_or_empty(facts->blocked) },
		{ "collected", describe_collected(outcome) },
		{ "not_collected", describe_not_collected(outcome) },
		{ "caveats", describe_caveats(outcome) },
		{ "error", fault ? json_fault(fault) : json_null() },
	};
	json_t *object = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (json_object_set_new(object, fields[i].key, fields[i].value) < 0)
			memory_exhausted();
	return object;
}

static int replace_file(const struct report *report, const char *text)
{
	uint64_t noise;

	if (getrandom(&noise, sizeof(noise), 0) < 0)
		return -1;

	AUTO(string) char *staging = xasprintf(".pinwrap-report-%016" PRIx64, noise);
	AUTO(fd) int fd = fd_create(report->directory, staging, O_WRONLY, 0666);

	if (fd < 0)
		return -1;
	/* A network file system tells of a failed write only on close. */
	if (fd_write_all(fd, text, strlen(text)) == 0 && close(fd_steal(&fd)) == 0 &&
	    renameat(report->directory, staging, report->directory, path_name(report->path)) == 0)
		return 0;

	int failure = errno;

	unlinkat(report->directory, staging, 0);
	errno = failure;
	return -1;
}

static int publish(const struct report *report, const struct report_facts *facts,
		   const struct outcome *outcome, const struct fault *fault, struct error *error)
{
	AUTO(json) json_t *object = describe(facts, outcome, fault);
	AUTO(string) char *line = json_dumps(object, JSON_REAL_PRECISION(15));

	if (!line)
		memory_exhausted();

	AUTO(string) char *text = xasprintf("%s\n", line);

	return replace_file(report, text) < 0 ? destination_fault(report->path, what, error) : 0;
}

int report_reserve(struct report *report, const struct report_facts *facts, struct error *error)
{
	const struct outcome unfinished = { .status = OUTCOME_FAILED };
	const struct fault fault = { .code = ERROR_IO,
				     .message = "the run is still going, or pinwrap was killed" };

	return publish(report, facts, &unfinished, &fault, error);
}

int report_write(struct report *report, const struct report_facts *facts,
		 const struct outcome *outcome, struct error *error)
{
	return publish(report, facts, outcome, error->faults.count ? error->faults.items : NULL,
		       error);
}

void report_free(struct report *report)
{
	free(report->path);
	fd_cleanup(&report->directory);
	free(report);
}

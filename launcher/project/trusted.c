#include "launcher/project/trusted.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"

/* Called with the errno of project_read(). Trusting it again could not help. */
static int refuse_unreadable(const struct project *project, const char *path, struct error *error)
{
	const char *why = errno == EINVAL ? "it is not a regular file" : strerror(errno);
	AUTO(string) char *word = text_quote(project->path);

	error_set(error, ERROR_POLICY_UNTRUSTED,
		  "can't read %s, which you trusted as the project's policy: %s", path, why);
	error_path(error, path);
	return error_hint(
		error,
		"put it back, or run without it by --no-project; or else: pinwrap trust --revoke %s",
		word);
}

static int read_file(struct project *project, const struct trust_file *recorded,
		     struct error *error)
{
	const struct project_file *file = project_read(project, recorded->path);

	if (!file)
		return refuse_unreadable(project, recorded->path, error);
	/* The same bytes in another directory would name other paths. */
	if (strcmp(file->real, recorded->real) != 0) {
		AUTO(string) char *predicate = xasprintf("now leads to %s", file->real);

		return project_refuse(project, file->path, predicate, error);
	}
	if (strcmp(trust_digest(file).text, recorded->digest.text) != 0)
		return project_refuse(project, file->path, "has changed", error);
	return 0;
}

/* Stops at the first fault: a changed file may no longer include those after it. */
static int read_trusted(struct project *project, struct error *error)
{
	const struct trusted *trusted = CONTAINER_OF(project, struct trusted, project);

	VEC_EACH (recorded, &trusted->entry->files)
		if (read_file(project, recorded, error) < 0)
			return -1;
	return 0;
}

const struct trust_entry *trusted_choose(const struct trust *trust, const char *current)
{
	const char *typed = getenv("PWD");
	const struct trust_entry *found = trust_find(trust, current);
	const struct trust_entry *meant = typed ? trust_find(trust, typed) : NULL;
	AUTO(string) char *real = meant && meant != found ? realpath(meant->directory, NULL) : NULL;

	if (!real || !path_within(current, real) || (found && path_within(found->directory, real)))
		return found;
	return meant;
}

struct trusted trusted_from(const struct trust_entry *entry)
{
	return (struct trusted){
		.entry = entry,
		.project = { .path = xstrdup(trust_policy(entry)), .read_trusted = read_trusted },
	};
}

void trusted_cleanup(struct trusted *trusted)
{
	project_cleanup(&trusted->project);
}

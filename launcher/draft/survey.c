#include "launcher/draft/survey.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"

enum {
	MOST_DIRECTORIES = 64,
	MOST_NAMES = 2048,
	/* The coarsest times that a file system keeps. */
	COARSE_SECONDS = 2,
	NAP_NANOSECONDS = 250000,
	MOST_NAPS = 80,
};

struct glance {
	char *path;
	ino_t inode;
	struct buffer names; /* "/one/two/", and empty unless the whole directory was read */
};

struct survey {
	struct timespec start;
	struct glance glances[MOST_DIRECTORIES];
	size_t glance_count;
	size_t name_count;
};

static bool is_before(struct timespec one, struct timespec other)
{
	return one.tv_sec != other.tv_sec ? one.tv_sec < other.tv_sec : one.tv_nsec < other.tv_nsec;
}

static bool is_recent(const struct survey *survey, const struct stat *status)
{
	struct timespec changed = status->st_ctim;

	if (changed.tv_nsec == 0)
		changed.tv_sec += COARSE_SECONDS;
	return !is_before(changed, survey->start);
}

static void enqueue(struct survey *survey, const char *directory, const char *name)
{
	if (survey->glance_count < MOST_DIRECTORIES && strcmp(name, ".git") != 0 &&
	    strcmp(name, "node_modules") != 0)
		survey->glances[survey->glance_count++].path = path_join(directory, name);
}

static void list_directory(struct survey *survey, int workspace, struct glance *glance)
{
	AUTO(fd) int fd = fd_open(workspace, glance->path, O_RDONLY | O_DIRECTORY);
	struct fd_entries entries = { .fd = fd };
	const struct dirent64 *entry;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return;
	glance->inode = status.st_ino;
	buffer_append(&glance->names, "/", 1);
	/* Not the tree's walk, which reads all of a directory however large. */
	while ((entry = fd_entries_next(&entries)) && survey->name_count++ < MOST_NAMES) {
		buffer_append(&glance->names, entry->d_name, strlen(entry->d_name));
		buffer_append(&glance->names, "/", 1);
		if (entry->d_type == DT_DIR)
			enqueue(survey, glance->path, entry->d_name);
	}
	if (entry || entries.length < 0)
		buffer_truncate(&glance->names, 0);
}

struct survey *survey_since(struct timespec start)
{
	struct survey *survey = xcalloc(1, sizeof(*survey));

	survey->start = start;
	return survey;
}

struct survey *survey_take(int workspace)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	struct survey *survey = survey_since(now);

	enqueue(survey, ".", ".");
	for (size_t i = 0; i < survey->glance_count && survey->name_count < MOST_NAMES; i++)
		list_directory(survey, workspace, &survey->glances[i]);
	return survey;
}

struct timespec survey_start(const struct survey *survey)
{
	return survey->start;
}

void survey_wait(const struct survey *survey)
{
	/* Files are stamped by a clock that lags by up to a tick. Setting up mostly outlasts it. */
	for (int naps = 0; naps < MOST_NAPS; naps++) {
		struct timespec now;

		clock_gettime(CLOCK_REALTIME_COARSE, &now);
		if (!is_before(now, survey->start))
			return;
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NANOSECONDS }, NULL);
	}
}

static const struct glance *find_glance(const struct survey *survey, const char *path)
{
	for (size_t i = 0; i < survey->glance_count; i++)
		if (survey->glances[i].names.length > 0 &&
		    strcmp(survey->glances[i].path, path) == 0)
			return &survey->glances[i];
	return NULL;
}

static bool may_have_held(const struct survey *survey, const char *directory, const char *name)
{
	const struct glance *glance = find_glance(survey, directory);
	AUTO(string) char *entry = xasprintf("/%s/", name);

	return !glance || strstr(glance->names.data, entry);
}

/* Moving a directory sets its change time alone, and leaves all below it looking old. */
static bool may_have_moved(const struct survey *survey, const char *path, const struct stat *status)
{
	const struct glance *glance = find_glance(survey, path);

	if (glance)
		return glance->inode != status->st_ino;
	return is_recent(survey, status) && is_before(status->st_mtim, status->st_ctim);
}

bool survey_doubts(const struct survey *survey, int workspace, const char *path)
{
	AUTO(strings) struct strings names = { 0 };
	AUTO(buffer) struct buffer reached = { 0 };
	AUTO(fd) int directory = fd_duplicate(workspace);
	struct stat status;

	if (fstat(directory, &status) < 0)
		return true;
	strings_split(&names, path, "/");
	VEC_EACH (name, &names) {
		bool stirred = is_recent(survey, &status);
		int child = fd_open(directory, *name, O_PATH | O_NOFOLLOW);

		fd_cleanup(&directory);
		directory = child;
		if (child < 0 && errno == ENOENT)
			return stirred &&
			       may_have_held(survey, reached.data ? reached.data : ".", *name);
		if (child < 0 || fstat(child, &status) < 0)
			return true;
		if (!S_ISDIR(status.st_mode))
			break;
		buffer_printf(&reached, "%s%s", reached.length ? "/" : "", *name);
		if (stirred && may_have_moved(survey, reached.data, &status))
			return true;
	}
	return is_recent(survey, &status);
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; i < survey->glance_count; i++) {
		free(survey->glances[i].path);
		buffer_cleanup(&survey->glances[i].names);
	}
	free(survey);
}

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

struct listing {
	char *path;
	ino_t inode;
	struct buffer names; /* "/one/two/", and empty unless the whole directory was read */
};

struct survey {
	struct timespec start;
	struct listing listings[MOST_DIRECTORIES];
	size_t listing_count;
	size_t name_count;
};

DEFINE_AUTO(stream, DIR *, closedir)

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
	if (survey->listing_count < MOST_DIRECTORIES && strcmp(name, ".git") != 0 &&
	    strcmp(name, "node_modules") != 0)
		survey->listings[survey->listing_count++].path = path_join(directory, name);
}

static void list_directory(struct survey *survey, int workspace, struct listing *listing)
{
	AUTO(fd) int fd = fd_open(workspace, listing->path, O_RDONLY | O_DIRECTORY);
	AUTO(stream) DIR *stream = fd < 0 ? NULL : fdopendir(fd);
	struct stat status;

	if (!stream || fstat(fd_steal(&fd), &status) < 0)
		return;
	listing->inode = status.st_ino;
	buffer_append(&listing->names, "/", 1);
	while (survey->name_count++ < MOST_NAMES) {
		errno = 0;

		const struct dirent *entry = readdir(stream);

		if (!entry && errno == 0)
			return;
		if (!entry)
			break;
		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		buffer_append(&listing->names, entry->d_name, strlen(entry->d_name));
		buffer_append(&listing->names, "/", 1);
		if (entry->d_type == DT_DIR)
			enqueue(survey, listing->path, entry->d_name);
	}
	buffer_truncate(&listing->names, 0);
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
	for (size_t i = 0; i < survey->listing_count && survey->name_count < MOST_NAMES; i++)
		list_directory(survey, workspace, &survey->listings[i]);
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

static const struct listing *find_listing(const struct survey *survey, const char *path)
{
	for (size_t i = 0; i < survey->listing_count; i++)
		if (survey->listings[i].names.length > 0 &&
		    strcmp(survey->listings[i].path, path) == 0)
			return &survey->listings[i];
	return NULL;
}

static bool may_have_held(const struct survey *survey, const char *directory, const char *name)
{
	const struct listing *listing = find_listing(survey, directory);
	AUTO(string) char *entry = xasprintf("/%s/", name);

	return !listing || strstr(listing->names.data, entry);
}

/* Moving a directory sets its change time alone, and leaves all below it looking old. */
static bool may_have_moved(const struct survey *survey, const char *path, const struct stat *status)
{
	const struct listing *listing = find_listing(survey, path);

	if (listing)
		return listing->inode != status->st_ino;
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
	for (size_t i = 0; i < survey->listing_count; i++) {
		free(survey->listings[i].path);
		buffer_cleanup(&survey->listings[i].names);
	}
	free(survey);
}

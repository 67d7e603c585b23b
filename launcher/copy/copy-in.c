#include "launcher/copy/copy-in.h"

#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "launcher/tree/fault.h"
#include "launcher/tree/operand.h"

struct created {
	char *path;
	dev_t device;
	ino_t inode;
};

struct importer {
	const struct copy_request *request;
	struct copy_result *result;
	struct walk walk;
	struct stat top; /* of the copy, once it is a directory */
	struct progress progress;
	VEC(struct created) created;
	uint8_t *chunk;
};

static void importer_cleanup(struct importer *importer)
{
	walk_cleanup(&importer->walk);
	VEC_EACH (created, &importer->created)
		free(created->path);
	free(importer->created.items);
	free(importer->chunk);
}

static int refuse(const struct importer *importer, enum error_code code, const char *path,
		  const char *reason, struct error *error)
{
	AUTO(string) char *shown = inside_shown(&importer->request->inside, path);

	error_set(error, code, "can't write %s: %s", shown, reason);
	return error_path(error, shown);
}

static int write_failed(const struct importer *importer, const char *path, struct error *error)
{
	int number = errno;
	bool is_barred = number == EROFS || number == EACCES || number == EPERM;
	bool is_invalid = is_barred || number == ENOENT || number == ENOTDIR || number == ELOOP ||
			  number == INSIDE_PSEUDO_FS;

	if (number == EEXIST) {
		refuse(importer, ERROR_DESTINATION_EXISTS, path, "a link or a file is in the way",
		       error);
		return error_hint(error, "remove it with \"pinwrap exec\" first");
	}
	refuse(importer, is_invalid ? ERROR_TARGET_INVALID : ERROR_IO, path,
	       inside_error_text(number), error);
	if (number == ENOENT)
		return error_hint(error, "make the directory with \"pinwrap exec\" first");
	return is_barred ? error_hint(error, "cp writes only where the sandbox's commands can")
			 : -1;
}

static int report_progress(const struct importer *importer, struct error *error)
{
	return observer_report(importer->request->observer, importer->progress, error);
}

/* Makes the walk's entry at `path`: a link if there is `link`. Returns a descriptor of it. */
static int create(struct importer *importer, const char *path, const char *link,
		  struct stat *status)
{
	AUTO(fd) int parent = inside_open_parent(&importer->request->inside, path);
	const char *name = path_name(path);
	mode_t mode = importer->walk.status.st_mode & ACCESSPERMS;
	AUTO(fd) int fd = -1;

	if (parent < 0)
		return -1;
	if (importer->walk.type == S_IFREG)
		fd = fd_create(parent, name, O_WRONLY, mode);
	else if ((link ? symlinkat(link, parent, name) : mkdirat(parent, name, mode | S_IRWXU)) ==
		 0)
		fd = fd_open(parent, name, O_PATH | O_NOFOLLOW);
	if (fd < 0 || fstat(fd, status) < 0)
		return -1;
	VEC_PUSH(&importer->created,
		 (struct created){ xstrdup(path), status->st_dev, status->st_ino });
	return fd_steal(&fd);
}

static int put_link(struct importer *importer, const char *path, const char *link,
		    struct error *error)
{
	AUTO(fd) int parent = inside_open_parent(&importer->request->inside, path);
	AUTO(string) char *present = parent < 0 ? NULL : fd_read_link(parent, path_name(path));
	struct stat status;

	if (present && strcmp(present, link) == 0)
		return 0;

	AUTO(fd) int fd = create(importer, path, link, &status);

	return fd < 0 ? write_failed(importer, path, error) : 0;
}

static int put_directory(struct importer *importer, const char *path, struct error *error)
{
	struct stat status;
	AUTO(fd) int fd = inside_open(&importer->request->inside, path, &status);

	if (fd < 0 && errno == ENOENT)
		fd = create(importer, path, NULL, &status);
	if (fd < 0)
		return write_failed(importer, path, error);
	if (!S_ISDIR(status.st_mode))
		return refuse(importer, ERROR_TARGET_INVALID, path, "it is not a directory", error);
	if (importer->walk.depth == 0)
		importer->top = status;
	if (fd_same_file(&importer->walk.status, &importer->top))
		return refuse(importer, ERROR_TARGET_INVALID, importer->result->path,
			      "a directory can't be copied into itself", error);
	return 0;
}

/* It keeps its mode, but for being executable or not. */
static int empty_file(int pinned, const struct stat *status, mode_t source_mode)
{
	const mode_t executable = S_IXUSR | S_IXGRP | S_IXOTH;
	mode_t mode = status->st_mode & ACCESSPERMS;
	mode_t wanted = source_mode & S_IXUSR ? mode | S_IXUSR | ((mode >> 2) & executable)
					      : mode & ~executable;
	AUTO(fd) int fd = fd_reopen(pinned, O_WRONLY | O_NONBLOCK);

	if (fd < 0 || (((mode ^ source_mode) & S_IXUSR) && fchmod(fd, wanted) < 0) ||
	    ftruncate(fd, 0) < 0)
		return -1;
	return fd_steal(&fd);
}

static int open_file(struct importer *importer, const char *path, struct error *error)
{
	const struct stat *source = &importer->walk.status;
	struct stat status;
	AUTO(fd) int pinned = inside_open(&importer->request->inside, path, &status);

	if (pinned < 0) {
		int made = errno == ENOENT ? create(importer, path, NULL, &status) : -1;

		return made < 0 ? write_failed(importer, path, error) : made;
	}
	if (!S_ISREG(status.st_mode))
		return refuse(importer, ERROR_TARGET_INVALID, path,
			      S_ISDIR(status.st_mode) ? "it is a directory"
						      : "it is hidden, or a special file",
			      error);
	if (fd_same_file(source, &status))
		return refuse(importer, ERROR_TARGET_INVALID, path, "it is the source itself",
			      error);
	/* After the lookup: had the sandbox ended by then, nothing would guard this path. */
	if (report_progress(importer, error) < 0)
		return -1;

	int emptied = empty_file(pinned, &status, source->st_mode);

	return emptied < 0 ? write_failed(importer, path, error) : emptied;
}

static int put_file(struct importer *importer, const char *path, struct reader *reader,
		    struct error *error)
{
	AUTO(fd) int fd = open_file(importer, path, error);
	ssize_t length;

	if (fd < 0)
		return -1;
	importer->progress.bytes += reader->left;
	while ((length = reader_read(reader, importer->chunk)) > 0) {
		if (report_progress(importer, error) < 0)
			return -1;
		if (fd_write_all(fd, importer->chunk, (size_t)length) < 0)
			return write_failed(importer, path, error);
		importer->progress.bytes_done += (uint64_t)length;
	}
	if (length < 0)
		return walk_fail(&importer->walk, "read", error);
	importer->result->files++;
	return close(fd_steal(&fd)) < 0 ? write_failed(importer, path, error) : 0;
}

/* The host's half has the caller's rights, and the other half the sandbox's. */
static int put_entry(struct importer *importer, struct error *error)
{
	const struct walk *walk = &importer->walk;
	const struct stamp stamp = stamp_of(&walk->status);
	AUTO(string) char *path = fault_path(importer->result->path, walk->path);
	AUTO(string)
	char *link = walk->type == S_IFLNK ? fd_read_link(walk->parent, walk->name) : NULL;
	AUTO(reader) struct reader reader = { .fd = -1 };

	if ((walk->type == S_IFLNK && !link) ||
	    (walk->type == S_IFREG && reader_open_pinned(&reader, walk->parent, walk->name, &stamp,
							 (uint64_t)walk->status.st_size) < 0))
		return walk_fail(walk, "read", error);
	if (importer->request->confine(true, error) < 0)
		return -1;

	int result = link                    ? put_link(importer, path, link, error)
		     : walk->type == S_IFDIR ? put_directory(importer, path, error)
					     : put_file(importer, path, &reader, error);

	return result | importer->request->confine(false, error);
}

static int put_entries(struct importer *importer, struct error *error)
{
	struct walk *walk = &importer->walk;
	int more;

	while ((more = walk_next(walk, error)) > 0) {
		if (walk->leaving)
			continue;
		if (walk->type != S_IFREG && walk->type != S_IFDIR && walk->type != S_IFLNK) {
			omissions_add(&importer->result->omissions, walk->path,
				      "it is a special file");
			continue;
		}
		if (put_entry(importer, error) < 0 || report_progress(importer, error) < 0 ||
		    (walk->type == S_IFDIR && walk_enter(walk, error) < 0))
			return -1;
		importer->progress.entries++;
	}
	return more;
}

static int choose_path(struct importer *importer, bool is_tree, struct error *error)
{
	const struct copy_request *request = importer->request;
	struct stat status;

	if (request->confine(true, error) < 0)
		return -1;

	AUTO(fd) int fd = inside_open(&request->inside, request->destination, &status);
	bool needs_directory = !is_tree && text_ends_with(request->destination, "/");
	int result = fd < 0 && (errno != ENOENT || needs_directory)
			     ? write_failed(importer, request->destination, error)
			     : 0;

	importer->result->path = copy_choose_path(request, fd >= 0 && S_ISDIR(status.st_mode));
	return result | request->confine(false, error);
}

static int take_back(const struct importer *importer, struct error *error)
{
	if (importer->request->confine(true, error) < 0)
		return -1;
	for (size_t i = importer->created.count; i-- > 0;) {
		const struct created *created = &importer->created.items[i];

		inside_remove(&importer->request->inside, created->path, created->device,
			      created->inode);
	}
	importer->request->confine(false, error);
	return -1;
}

int copy_in(const struct copy_request *request, struct copy_result *result, struct error *error)
{
	AUTO(operand) struct operand source = { 0 };
	struct stat status;

	if (operand_source(&source, request->source, error) < 0)
		return -1;
	if (fstat(source.place.parent, &status) < 0)
		return fault_errno("read", request->source, error);

	AUTO(importer)
	struct importer importer = {
		.request = request,
		.result = result,
		.walk = walk_start(source.place.parent, "", request->source, WALK_STAT),
		.progress.activity = "copying",
		.chunk = xcalloc(READER_CHUNK, 1),
	};

	if (copy_check_source(request->source, status.st_mode, error) < 0 ||
	    choose_path(&importer, S_ISDIR(status.st_mode), error) < 0)
		return -1;
	if (put_entries(&importer, error) < 0)
		return take_back(&importer, error);
	result->bytes = importer.progress.bytes_done;
	return 0;
}

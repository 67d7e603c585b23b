#include "launcher/exec/streams.h"

#include <linux/major.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/exec/input.h"

static const char *const names[] = { "standard input", "standard output", "standard error" };

static int refuse_handle(int stream, struct error *error)
{
	AUTO(string) char *path = fd_path(stream);

	error_set(error, ERROR_SOURCE_TYPE,
		  "%s is a directory or a bare path, and would lead out of the sandbox: %s",
		  names[stream], path ? path : "?");
	if (path)
		error_path(error, path);
	return error_hint(error, "mount it with --ro, or redirect from a file or a pipe");
}

static int carry(struct streams *streams, int stream, int fd, struct quota *quota)
{
	AUTO(fd) int outside = fd_duplicate(fd);
	bool inward = stream == STDIN_FILENO;
	int ends[2];

	if (outside < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	streams->inside[stream] = ends[!inward];
	fcntl(ends[inward], F_SETFL, O_NONBLOCK);
	if (inward)
		relay_open(&streams->relays[stream], fd_steal(&outside), ends[1], NULL);
	else
		relay_open(&streams->relays[stream], ends[0], fd_steal(&outside), quota);
	return 0;
}

static int pass(struct streams *streams, int stream, int fd)
{
	streams->inside[stream] = fd_duplicate(fd);
	return streams->inside[stream] < 0 ? -1 : 0;
}

static bool may_pass(const struct stat *status)
{
	/* An eventfd and its kin have no type, and can't be reopened. */
	return !S_ISREG(status->st_mode) && !S_ISBLK(status->st_mode) && !S_ISCHR(status->st_mode);
}

/* Programs tell /dev/null from a pipe. But root owns the host's node, and could chmod it. */
static const char *device_inside(const struct stat *status)
{
	static const char *const by_minor[] = { [3] = "/dev/null",
						[5] = "/dev/zero",
						[7] = "/dev/full",
						[8] = "/dev/random",
						[9] = "/dev/urandom" };

	if (!S_ISCHR(status->st_mode) || major(status->st_rdev) != MEM_MAJOR ||
	    minor(status->st_rdev) >= ARRAY_SIZE(by_minor))
		return NULL;
	return by_minor[minor(status->st_rdev)];
}

static const char *choose_device(const struct streams *streams, int stream,
				 const struct stat *status, const struct quota *quota)
{
	if (streams->mode == STREAMS_DETACHED && !S_ISREG(status->st_mode))
		return "/dev/null";
	if (stream != STDIN_FILENO)
		return quota ? NULL : device_inside(status);
	/* As nohup leaves it. There is nothing to read, and no right to. */
	return (fcntl(stream, F_GETFL) & O_ACCMODE) == O_WRONLY ? "/dev/null"
								: device_inside(status);
}

static int open_input(struct streams *streams, const struct stat *status)
{
	if (may_pass(status))
		return pass(streams, STDIN_FILENO, STDIN_FILENO);

	AUTO(fd) int view = S_ISREG(status->st_mode) ? input_open_view(STDIN_FILENO) : -1;

	if (view < 0 || lseek(view, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET) < 0)
		return carry(streams, STDIN_FILENO, STDIN_FILENO, NULL);
	streams->inside[STDIN_FILENO] = fd_steal(&view);
	streams->input_is_view = true;
	return 0;
}

static int open_output(struct streams *streams, int stream, int fd, const struct stat *statuses,
		       struct quota *quota)
{
	/* One pipe for both, as after 2>&1, keeps their order. */
	if (stream == STDERR_FILENO && relay_is_open(&streams->relays[STDOUT_FILENO]) &&
	    fd_same_file(&statuses[STDOUT_FILENO], &statuses[STDERR_FILENO]))
		return pass(streams, stream, streams->inside[STDOUT_FILENO]);
	if (quota || streams->mode != STREAMS_PASSED || !may_pass(&statuses[stream]))
		return carry(streams, stream, fd, quota);
	return pass(streams, stream, fd);
}

int streams_open(struct streams *streams, const struct output *output,
		 const struct terminal *terminal, struct quota *quota, struct setup *setup,
		 struct error *error)
{
	struct stat statuses[3] = { 0 };

	for (int stream = 0; stream < 3; stream++) {
		int fd = output_file(output, stream) < 0 ? stream : output_file(output, stream);

		if (terminal->serves[stream])
			continue;
		if (fstat(fd, &statuses[stream]) < 0)
			return error_errno(error, ERROR_IO, "can't examine %s", names[stream]);
		if (S_ISDIR(statuses[stream].st_mode) || fcntl(fd, F_GETFL) & O_PATH)
			return refuse_handle(stream, error);
		if (fd < STDERR_FILENO)
			streams->has_peer[fd] = may_pass(&statuses[fd]);

		const char *device = choose_device(streams, stream, &statuses[stream], quota);

		if (device)
			snprintf(setup->devices[stream], sizeof(*setup->devices), "%s", device);
		else if ((stream == STDIN_FILENO
				  ? open_input(streams, statuses)
				  : open_output(streams, stream, fd, statuses, quota)) < 0)
			return error_errno(error, ERROR_IO, "can't pass on %s", names[stream]);
	}
	return 0;
}

void streams_release(struct streams *streams)
{
	/* Input is kept, to learn how much of it was read. */
	fd_cleanup(&streams->inside[STDOUT_FILENO]);
	fd_cleanup(&streams->inside[STDERR_FILENO]);
}

void streams_give_up(struct streams *streams)
{
	AUTO(fd)
	int null = streams->has_peer[0] || streams->has_peer[1]
			   ? open("/dev/null", O_RDWR | O_CLOEXEC)
			   : -1;

	for (int stream = 0; stream < STDERR_FILENO; stream++)
		if (streams->has_peer[stream] && dup2(null, stream) >= 0)
			fd_cleanup(&streams->inside[stream]);
}

static void give_back_input(struct streams *streams)
{
	const struct relay *relay = &streams->relays[STDIN_FILENO];
	int inside = streams->inside[STDIN_FILENO];
	int unread;

	if (streams->input_is_view)
		lseek(STDIN_FILENO, lseek(inside, 0, SEEK_CUR), SEEK_SET);
	else if (relay->end > 0 && ioctl(inside, FIONREAD, &unread) == 0)
		lseek(STDIN_FILENO, -(off_t)(relay->end - relay->start) - unread, SEEK_CUR);
}

void streams_drain(struct streams *streams)
{
	give_back_input(streams);
	relay_close(&streams->relays[STDIN_FILENO]);
	relay_drain(&streams->relays[STDOUT_FILENO]);
	relay_drain(&streams->relays[STDERR_FILENO]);
}

int streams_check(const struct streams *streams, struct error *error)
{
	for (int stream = 0; stream < 3; stream++) {
		errno = streams->relays[stream].failure;
		/* A reader that left is the command's to notice, as it would be outside. */
		if (errno != 0 && errno != EPIPE && errno != ECONNRESET)
			return error_errno(error, ERROR_IO, "can't %s %s",
					   stream == STDIN_FILENO ? "read" : "write to",
					   names[stream]);
	}
	return 0;
}

void streams_cleanup(struct streams *streams)
{
	for (int stream = 0; stream < 3; stream++) {
		fd_cleanup(&streams->inside[stream]);
		relay_close(&streams->relays[stream]);
	}
}

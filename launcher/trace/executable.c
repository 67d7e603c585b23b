#include "launcher/trace/executable.h"

#include <elf.h>
#include <limits.h>
#include <linux/binfmts.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"

enum {
	MAX_SEGMENTS = 16 /* the loader's comes before those that are loaded */
};

static char *loader_of(int fd)
{
	Elf64_Ehdr header;
	Elf64_Phdr segments[MAX_SEGMENTS] = { 0 };
	char name[PATH_MAX] = "";

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    pread(fd, segments, sizeof(segments), (off_t)header.e_phoff) < 0)
		return NULL;
	for (size_t i = 0; i < header.e_phnum && i < MAX_SEGMENTS; i++)
		if (segments[i].p_type == PT_INTERP &&
		    pread(fd, name, sizeof(name) - 1, (off_t)segments[i].p_offset) > 0)
			break;
	return name[0] == '/' ? xstrdup(name) : NULL;
}

static char *interpreter_of(const char *line)
{
	const char *name = line + strspn(line, " \t");

	return name[0] == '/' ? xstrndup(name, strcspn(name, " \t\n")) : NULL;
}

struct executable executable_read(int held)
{
	struct executable executable = { 0 };
	struct stat status;
	char start[BINPRM_BUF_SIZE] = ""; /* what the kernel reads of "#!" */

	if (fstat(held, &status) < 0 || !S_ISREG(status.st_mode))
		return executable;

	AUTO(fd) int fd = fd_reopen(held, O_RDONLY | O_NONBLOCK);

	if (fd < 0 || read(fd, start, sizeof(start) - 1) < 0)
		return executable;
	executable.is_script = text_starts_with(start, "#!");
	if (executable.is_script)
		executable.interpreter = interpreter_of(start + strlen("#!"));
	else if (text_starts_with(start, ELFMAG) && start[EI_CLASS] == ELFCLASS32)
		executable.is_32_bit = true;
	else if (text_starts_with(start, ELFMAG))
		executable.interpreter = loader_of(fd);
	return executable;
}

#include "launcher/toolchain/program.h"

#include <linux/binfmts.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

bool program_is_at(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *program_find(const struct policy *policy, const char *command)
{
	const char *search = getenv("PATH");
	AUTO(strings) struct strings directories = { 0 };

	if (strchr(command, '/'))
		strings_add(&directories, ".");
	else
		strings_split(&directories, search ? search : "", ":");
	VEC_EACH (directory, &directories) {
		AUTO(string) char *absolute = path_join(policy->directory, *directory);
		AUTO(string) char *path = path_join(absolute, command);

		if (program_is_at(path))
			return STEAL(path);
	}
	return NULL;
}

char *program_interpreter(const char *path)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	AUTO(strings) struct strings words = { 0 };
	char line[BINPRM_BUF_SIZE] = ""; /* what the kernel reads of "#!" */

	if (fd < 0 || read(fd, line, sizeof(line) - 1) < 0 || !text_starts_with(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';
	strings_split(&words, line + strlen("#!"), " \t");
	if (words.count == 0)
		return NULL;
	for (size_t i = 1; i < words.count && strcmp(path_name(words.items[0]), "env") == 0; i++)
		if (words.items[i][0] != '-' && !strchr(words.items[i], '='))
			return xstrdup(words.items[i]);
	return xstrdup(words.items[0]);
}

#include "launcher/control/address.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/user.h"

enum {
	LONGEST_NAME = 56, /* what an address has room for */
	LARGEST_TABLE = 256 << 20,
};

/* Each home has sandboxes of its own, as it has drafts. */
static char *prefix(void)
{
	AUTO(string) char *home = user_home();
	struct stat status = { 0 };

	if (home)
		stat(home, &status);
	return xasprintf("pinwrap/%u/%jx.%jx/", geteuid(), (uintmax_t)status.st_dev,
			 (uintmax_t)status.st_ino);
}

int control_address_of(const char *name, struct control_address *address, struct error *error)
{
	AUTO(string) char *start = prefix();
	AUTO(string) char *text = xasprintf("%s%s", start, name);
	AUTO(error) struct error with_other_length = { 0 };

	if (user_check_name(name, "sandbox", ERROR_USAGE, &with_other_length) < 0 ||
	    strlen(name) > LONGEST_NAME || strlen(text) >= sizeof(address->local.sun_path)) {
		error_set(error, ERROR_USAGE, "\"%s\" can't be the name of a sandbox", name);
		return error_hint(
			error,
			"use up to %d letters, digits, '.', '_' and '-', a letter or digit first",
			LONGEST_NAME);
	}
	*address = (struct control_address){
		.local.sun_family = AF_UNIX,
		.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(text)),
	};
	memcpy(address->local.sun_path + 1, text, strlen(text));
	return 0;
}

int control_address_list(struct strings *names, struct error *error)
{
	static const char table[] = "/proc/net/unix";
	AUTO(fd) int fd = open(table, O_RDONLY | O_CLOEXEC);
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(string) char *start = prefix();
	AUTO(string) char *marker = xasprintf(" @%s", start);
	AUTO(strings) struct strings found = { 0 };

	if (fd < 0 || fd_read_all(fd, LARGEST_TABLE, &text) < 0)
		return error_errno(error, ERROR_IO, "can't read %s", table);
	for (const char *at = text.data; at && (at = strstr(at, marker));) {
		at += strlen(marker);
		strings_take(&found, xstrndup(at, strcspn(at, "\n")));
	}
	/* Each connection has the name too. */
	strings_sort(&found);
	VEC_EACH (name, &found)
		if (name == found.items || strcmp(*name, name[-1]) != 0)
			strings_add(names, *name);
	return 0;
}

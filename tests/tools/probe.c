/*
 * probe [--32] CALL [ARGUMENT...]: makes one system call, and prints "ok" or the errno's name.
 * CALL is a name or a number. An argument is a number, or "@" for the address of a zeroed page;
 * those left out are 0. With --32, the call is one of 32-bit x86.
 */
#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long parse_argument(const char *word)
{
	static char page[4096];
	char *end;
	long value = strtol(word, &end, 0);

	if (strcmp(word, "@") == 0)
		return (long)page;
	if (*end)
		errx(2, "not a number: %s", word);
	return value;
}

static long call_32(long number, const long *arguments)
{
#ifdef __x86_64__
	int result;

	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "0"(number), "b"(arguments[0]), "c"(arguments[1]), "d"(arguments[2])
			 : "r8", "r9", "r10", "r11", "memory");
	errno = -result;
	return result;
#else
	errx(2, "no 32-bit call %ld(%ld) on this architecture", number, arguments[0]);
#endif
}

int main(int argc, char **argv)
{
	bool narrow = argc > 1 && strcmp(argv[1], "--32") == 0;
	char **words = argv + 1 + narrow;
	int count = argc - 2 - narrow;
	long a[6] = { 0 };

	if (count < 0 || count > 6)
		errx(2, "usage: probe [--32] CALL [ARGUMENT...]");
	for (int i = 0; i < count; i++)
		a[i] = parse_argument(words[1 + i]);

	long number = seccomp_syscall_resolve_name_arch(narrow ? SCMP_ARCH_X86 : SCMP_ARCH_NATIVE,
							words[0]);
	pid_t self = getpid();

	if (number < 0)
		number = parse_argument(words[0]);

	long result =
		narrow ? call_32(number, a) : syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);

	if (result == 0 && self != getpid())
		_exit(0);
	puts(result < 0 ? strerrorname_np(errno) : "ok");
	return 0;
}

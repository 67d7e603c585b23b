/* Run by the build: prints the default policy's filter for an architecture, as initializers. */
#include <seccomp.h>
#include <stdio.h>
#include <string.h>

#include "launcher/seccomp/filter.h"

int main(int argc, char **argv)
{
	const char *variant = argc == 3 ? argv[2] : "";
	const struct seccomp_policy unchanged = { .fakes_root = strcmp(variant, "root") == 0,
						  .suspends_rename =
							  strcmp(variant, "rename") == 0 };
	AUTO(error) struct error error = { 0 };
	AUTO(filter) struct filter filter = { 0 };
	struct filter_request request = {
		.policy = &unchanged,
		.architecture = argc >= 2 ? seccomp_arch_resolve_name(argv[1]) : 0,
		.refusal = FILTER_FAIL,
	};

	if (request.architecture != SCMP_ARCH_X86_64 && request.architecture != SCMP_ARCH_AARCH64) {
		fputs("usage: filter-generate x86_64|aarch64 [root|rename]\n", stderr);
		return 2;
	}
	if (unchanged.suspends_rename ? filter_add_denials(&filter, &request, &error)
				      : filter_add_allowlist(&filter, &request, &error)) {
		fprintf(stderr, "filter-generate: %s\n", error.faults.items[0].message);
		return 1;
	}
	VEC_EACH (at, &filter.code)
		printf("{ %#x, %u, %u, %#x },\n", at->code, at->jt, at->jf, at->k);
	return fflush(stdout) != 0 || ferror(stdout);
}

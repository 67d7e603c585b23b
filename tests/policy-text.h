/* A policy from text and back, for the unit tests and the fuzzer. */
#pragma once

#include <string.h>

#include "base/fd.h"
#include "policy/describe.h"
#include "policy/load.h"

/* As -p does. Never NULL; the faults are in `error`. */
static inline struct policy *load_file(const char *path, struct error *error)
{
	struct heading heading = { .section = keys_find_section("policy", error) };
	struct statements flags = { 0 };
	struct policy *policy = NULL;

	statements_add(&flags, &heading, "include", path, (struct origin){ "--policy", 0 }, error);
	policy_load(&flags, &policy, error);
	return policy;
}

/* Relative paths start at the current directory. */
static inline struct policy *load_bytes(const void *bytes, size_t length, struct error *error)
{
	AUTO(fd) int fd = fd_from_bytes(bytes, length);
	AUTO(string) char *path = xasprintf("/proc/self/fd/%d", fd);

	return load_file(path, error);
}

static inline struct policy *load_text(const char *text, struct error *error)
{
	return load_bytes(text, strlen(text), error);
}

/* The caller frees it. */
static inline char *described(const struct policy *policy)
{
	AUTO(policy_lines) struct policy_lines lines = { 0 };
	struct buffer text = { 0 };
	const char *section = "";

	policy_describe(policy, &lines);
	VEC_EACH (line, &lines) {
		if (strcmp(section, line->section) != 0)
			buffer_printf(&text, "[%s]\n", line->section);
		buffer_printf(&text, "%s = %s\n", line->key, line->value);
		section = line->section;
	}
	return buffer_take(&text);
}

/* Any bytes load without a crash, each fault says where and what to do, and explain reads back. */
#include "policy/reader.h"
#include "tests/policy-text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The fuzzer must not choose files to open. */
static bool names_a_file(const uint8_t *data, size_t size)
{
	AUTO(string) char *text = xstrndup((const char *)data, size);
	AUTO(statements) struct statements statements = { 0 };
	AUTO(error) struct error error = { 0 };

	reader_parse(text, strlen(text), "input", &statements, &error);
	VEC_EACH (statement, &statements)
		if (statement->key->type == KEY_INCLUDE && strpbrk(statement->value, "/.$~"))
			return true;
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (names_a_file(data, size))
		return 0;

	AUTO(error) struct error error = { 0 };
	AUTO(policy) struct policy *policy = load_bytes(data, size, &error);

	VEC_EACH (fault, &error.faults)
		if (!fault->file || !fault->hint)
			abort();
	error_cleanup(&error);

	AUTO(string) char *text = described(policy);
	AUTO(policy) struct policy *again = load_text(text, &error);
	AUTO(string) char *text_again = described(again);

	/* Quotes and variables can make a line too long to read back. */
	VEC_EACH (fault, &error.faults)
		if (fault->code != ERROR_LIMIT_EXCEEDED)
			abort();
	if (error.faults.count == 0 && strcmp(text, text_again) != 0)
		abort();
	return 0;
}

#include "launcher/cli/libraries.h"

#include <dlfcn.h>
#include <jansson.h>
#include <nettle/base16.h>
#include <nettle/md5.h>
#include <nettle/sha2.h>
#include <seccomp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "launcher/report/outcome.h"
#include "launcher/tree/nettle-version.h"

int libraries_load(struct error *error)
{
	static const char *const sonames[] = { JANSSON, NETTLE, SECCOMP, ZLIB };

	for (size_t i = 0; i < ARRAY_SIZE(sonames); i++)
		if (!dlopen(sonames[i], RTLD_NOW | RTLD_LOCAL))
			return error_set(error, ERROR_IO, "can't load %s", dlerror());
	return 0;
}

static void *find(void *_Atomic *cache, const char *soname, const char *name)
{
	if (*cache)
		return *cache;

	void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);

	*cache = library ? dlsym(library, name) : NULL;
	if (*cache)
		return *cache;
	fprintf(stderr, "pinwrap: can't load %s [%s]\n", dlerror(), error_code_name(ERROR_IO));
	_exit(EXIT_FAILED);
}

#define SPELLED(name) #name
#define REAL(soname, name)                                            \
	({                                                            \
		static void *_Atomic cache;                           \
		(typeof(&(name)))find(&cache, soname, SPELLED(name)); \
	})
// NOLINTBEGIN(bugprone-macro-parentheses): a list of parameters takes no more of them
#define FORWARD(soname, type, name, parameters, ...)    \
	type name parameters                            \
	{                                               \
		return REAL(soname, name)(__VA_ARGS__); \
	}
// NOLINTEND(bugprone-macro-parentheses)

/* clang-format off */
FORWARD(JANSSON, json_t *, json_array, (void))
FORWARD(JANSSON, int, json_array_append_new, (json_t *array, json_t *value), array, value)
FORWARD(JANSSON, json_t *, json_array_get, (const json_t *array, size_t index), array, index)
FORWARD(JANSSON, size_t, json_array_size, (const json_t *array), array)
FORWARD(JANSSON, void, json_delete, (json_t *json), json)
FORWARD(JANSSON, int, json_dumpf, (const json_t *json, FILE *output, size_t flags),
	json, output, flags)
FORWARD(JANSSON, char *, json_dumps, (const json_t *json, size_t flags), json, flags)
FORWARD(JANSSON, json_t *, json_integer, (json_int_t value), value)
FORWARD(JANSSON, json_t *, json_loadb, (const char *buffer, size_t buflen, size_t flags, json_error_t *error),
	buffer, buflen, flags, error)
FORWARD(JANSSON, json_t *, json_loads, (const char *input, size_t flags, json_error_t *error),
	input, flags, error)
FORWARD(JANSSON, json_t *, json_null, (void))
FORWARD(JANSSON, json_t *, json_object, (void))
FORWARD(JANSSON, json_t *, json_object_get, (const json_t *object, const char *key), object, key)
FORWARD(JANSSON, int, json_object_set_new, (json_t *object, const char *key, json_t *value),
	object, key, value)
FORWARD(JANSSON, json_t *, json_real, (double value), value)
FORWARD(JANSSON, json_t *, json_string, (const char *value), value)
FORWARD(JANSSON, const char *, json_string_value, (const json_t *string), string)

FORWARD(NETTLE, void, base16_decode_init, (struct base16_decode_ctx *ctx), ctx)
FORWARD(NETTLE, int, base16_decode_update,
	(struct base16_decode_ctx *ctx, size_t *dst_length, uint8_t *dst, size_t src_length,
	 const char *src), ctx, dst_length, dst, src_length, src)
FORWARD(NETTLE, void, base16_encode_update, (char *dst, size_t length, const uint8_t *src),
	dst, length, src)
FORWARD(NETTLE, void, md5_digest, (struct md5_ctx *ctx, DIGEST_LENGTH(size_t length) uint8_t *digest),
	ctx, DIGEST_LENGTH(length) digest)
FORWARD(NETTLE, void, md5_init, (struct md5_ctx *ctx), ctx)
FORWARD(NETTLE, void, md5_update, (struct md5_ctx *ctx, size_t length, const uint8_t *data),
	ctx, length, data)
FORWARD(NETTLE, void, sha256_digest, (struct sha256_ctx *ctx, DIGEST_LENGTH(size_t length) uint8_t *digest),
	ctx, DIGEST_LENGTH(length) digest)
FORWARD(NETTLE, void, sha256_init, (struct sha256_ctx *ctx), ctx)
FORWARD(NETTLE, void, sha256_update, (struct sha256_ctx *ctx, size_t length, const uint8_t *data),
	ctx, length, data)

FORWARD(SECCOMP, int, seccomp_arch_add, (scmp_filter_ctx ctx, uint32_t arch_token), ctx, arch_token)
FORWARD(SECCOMP, uint32_t, seccomp_arch_native, (void))
FORWARD(SECCOMP, int, seccomp_arch_remove, (scmp_filter_ctx ctx, uint32_t arch_token),
	ctx, arch_token)
FORWARD(SECCOMP, int, seccomp_attr_set,
	(scmp_filter_ctx ctx, enum scmp_filter_attr attr, uint32_t value), ctx, attr, value)
FORWARD(SECCOMP, int, seccomp_export_bpf, (scmp_filter_ctx ctx, int fd), ctx, fd)
FORWARD(SECCOMP, scmp_filter_ctx, seccomp_init, (uint32_t def_action), def_action)
FORWARD(SECCOMP, void, seccomp_release, (scmp_filter_ctx ctx), ctx)
FORWARD(SECCOMP, int, seccomp_rule_add_array,
	(scmp_filter_ctx ctx, uint32_t action, int syscall, unsigned arg_cnt,
	 const struct scmp_arg_cmp *arg_array), ctx, action, syscall, arg_cnt, arg_array)
FORWARD(SECCOMP, int, seccomp_syscall_resolve_name, (const char *name), name)
FORWARD(SECCOMP, int, seccomp_syscall_resolve_name_arch, (uint32_t arch_token, const char *name),
	arch_token, name)
FORWARD(SECCOMP, char *, seccomp_syscall_resolve_num_arch, (uint32_t arch_token, int num),
	arch_token, num)

FORWARD(ZLIB, int, uncompress, (Bytef *dest, uLongf *destLen, const Bytef *source, uLong sourceLen),
	dest, destLen, source, sourceLen)
/* clang-format on */

json_t *json_pack(const char *fmt, ...)
{
	va_list arguments;

	va_start(arguments, fmt);

	json_t *value = REAL(JANSSON, json_vpack_ex)(NULL, 0, fmt, arguments);

	va_end(arguments);
	return value;
}

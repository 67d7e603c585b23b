#include "launcher/tree/hash.h"

#include <nettle/base16.h>
#include <string.h>

#include "base/memory.h"
#include "launcher/tree/nettle-version.h"

struct hash hash_finish(struct sha256_ctx *context)
{
	struct hash hash;

	sha256_digest(context, DIGEST_LENGTH(sizeof(hash.bytes)) hash.bytes);
	return hash;
}

struct hash hash_bytes(const void *bytes, size_t length)
{
	struct sha256_ctx context;

	sha256_init(&context);
	sha256_update(&context, length, bytes);
	return hash_finish(&context);
}

bool hash_equal(const struct hash *one, const struct hash *other)
{
	return memcmp(one->bytes, other->bytes, sizeof(one->bytes)) == 0;
}

struct hash_hex hash_hex(const struct hash *hash)
{
	struct hash_hex hex = { 0 };

	base16_encode_update(hex.text, sizeof(hash->bytes), hash->bytes);
	return hex;
}

bool hash_from_hex(const char *text, struct hash *hash)
{
	struct base16_decode_ctx context;
	size_t length = sizeof(hash->bytes);

	base16_decode_init(&context);
	return strlen(text) == HASH_HEX_LENGTH &&
	       base16_decode_update(&context, &length, hash->bytes, HASH_HEX_LENGTH, text) &&
	       length == sizeof(hash->bytes);
}

char *hash_digest_text(const struct hash *hash, bool is_tree)
{
	return xasprintf("%ssha256:%s", is_tree ? "tree-" : "", hash_hex(hash).text);
}

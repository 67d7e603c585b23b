/* SHA-256 of bytes, and digests as text. The caller frees each `char *`. */
#pragma once

#include <nettle/sha2.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	HASH_HEX_LENGTH = 2 * SHA256_DIGEST_SIZE
};

struct hash {
	uint8_t bytes[SHA256_DIGEST_SIZE];
};

/* Returned by value, so that hash_hex(&hash).text needs no freeing. */
struct hash_hex {
	char text[HASH_HEX_LENGTH + 1];
};

struct hash hash_bytes(const void *bytes, size_t length);
/* Ends what nettle's sha256_init() and sha256_update() began. */
struct hash hash_finish(struct sha256_ctx *context);
bool hash_equal(const struct hash *one, const struct hash *other);

struct hash_hex hash_hex(const struct hash *hash);
/* Takes exactly HASH_HEX_LENGTH digits, of either case. */
bool hash_from_hex(const char *text, struct hash *hash);
/* "sha256:HEX", or "tree-sha256:HEX" for a tree's manifest. */
char *hash_digest_text(const struct hash *hash, bool is_tree);

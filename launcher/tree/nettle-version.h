/* What differs between Nettle 3 and 4. */
#pragma once

#include <nettle/version.h>

/* Stands before the last parameter of md5_digest() and sha256_digest(). */
#if NETTLE_VERSION_MAJOR >= 4
#define DIGEST_LENGTH(length)
#else
#define DIGEST_LENGTH(length) length,
#endif

#include "launcher/gateway/helper/trust.h"

#include <endian.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

enum {
	MAX_FILE_SIZE = 16 << 20
};

static const char first_line[] = "-----BEGIN CERTIFICATE-----";
static const char last_line[] = "-----END CERTIFICATE-----";

/* Each certificate of `text` in turn, from `*at` on. Returns its length, or 0 after the last. */
static size_t next_block(const char **at)
{
	*at = *at ? strstr(*at, first_line) : NULL;

	const char *end = *at ? strstr(*at + strlen(first_line), "-----") : NULL;

	return end && text_starts_with(end, last_line) ? (size_t)(end - *at) + strlen(last_line)
						       : 0;
}

static int add_file(struct buffer *roots, const char *path)
{
	AUTO(string) char *real = realpath(path, NULL);
	AUTO(buffer) struct buffer text = { 0 };
	size_t length;

	if (!real || fd_read_file(AT_FDCWD, real, MAX_FILE_SIZE, &text) < 0)
		return -1;
	for (const char *at = text.data; (length = next_block(&at)); at += length) {
		buffer_append(roots, at, length);
		buffer_append(roots, "\n", 1);
	}
	return 0;
}

/* OpenSSL looks only at the names that are a hash and a number. */
static void add_directories(struct buffer *roots, const char *list)
{
	AUTO(strings) struct strings directories = { 0 };

	strings_split(&directories, list, ":");
	VEC_EACH (path, &directories) {
		AUTO(fd) int directory = open(*path, O_PATH | O_DIRECTORY | O_CLOEXEC);
		AUTO(strings) struct strings names = { 0 };

		fd_list(directory, &names);
		VEC_EACH (name, &names) {
			AUTO(string) char *file = path_join(*path, *name);

			if (strspn(*name, "0123456789abcdef") == 8 && (*name)[8] == '.')
				add_file(roots, file);
		}
	}
}

int trust_read_host(struct buffer *roots, struct error *error)
{
	const char *file = getenv("SSL_CERT_FILE"), *directories = getenv("SSL_CERT_DIR");

	if (file && *file && add_file(roots, file) < 0) {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't read SSL_CERT_FILE, %s", file);
		return error_hint(error, "correct that variable, or unset it");
	}
	if (directories)
		add_directories(roots, directories);
	if (directories && file)
		return 0;

	/* The system's file has what its directory has, and is read at one stroke. */
	AUTO(string) char *debian = path_join(X509_get_default_cert_dir(), "ca-certificates.crt");

	if (add_file(roots, X509_get_default_cert_file()) < 0 && !directories &&
	    add_file(roots, debian) < 0)
		add_directories(roots, X509_get_default_cert_dir());
	return 0;
}

/* Returns the length of the DER, which the caller frees with OPENSSL_free(); or 0. */
static size_t decode(const char *block, size_t length, unsigned char **bytes)
{
	BIO *in = BIO_new_mem_buf(block, (int)length);
	char *name = NULL, *header = NULL;
	long size = 0;

	*bytes = NULL;
	if (!in || !PEM_read_bio(in, &name, &header, bytes, &size))
		size = 0;
	OPENSSL_free(name);
	OPENSSL_free(header);
	BIO_free(in);
	return (size_t)size;
}

static void add_number(struct buffer *store, uint32_t number)
{
	buffer_append(store, &(uint32_t){ htobe32(number) }, sizeof(number));
}

static void add_name(struct buffer *store, const char *name)
{
	buffer_append(store, &(uint16_t){ htobe16((uint16_t)strlen(name)) }, sizeof(uint16_t));
	buffer_append(store, name, strlen(name));
}

/* The format JKS, which unlike PKCS #12 needs no password. Java checks its sum only with one. */
static void make_key_store(const struct buffer *roots, struct buffer *store)
{
	static const char salted_password[] = "\0c\0h\0a\0n\0g\0e\0i\0tMighty Aphrodite";
	const uint32_t magic = 0xfeedfeed, version = 2, trusted_entry = 2;
	AUTO(buffer) struct buffer entries = { 0 };
	AUTO(buffer) struct buffer summed = { 0 };
	unsigned char sum[SHA_DIGEST_LENGTH], *bytes;
	uint32_t count = 0;
	size_t length;

	for (const char *at = roots->data; (length = next_block(&at)); at += length) {
		size_t size = decode(at, length, &bytes);
		AUTO(string) char *alias = xasprintf("%u", count);

		if (size == 0)
			continue;
		count++;
		add_number(&entries, trusted_entry);
		add_name(&entries, alias);
		buffer_append(&entries, &(uint64_t){ 0 }, sizeof(uint64_t));
		add_name(&entries, "X.509");
		add_number(&entries, (uint32_t)size);
		buffer_append(&entries, bytes, size);
		OPENSSL_free(bytes);
	}
	add_number(store, magic);
	add_number(store, version);
	add_number(store, count);
	buffer_append(store, entries.data, entries.length);
	buffer_append(&summed, salted_password, sizeof(salted_password) - 1);
	buffer_append(&summed, store->data, store->length);
	SHA1((const unsigned char *)summed.data, summed.length, sum);
	buffer_append(store, sum, sizeof(sum));
}

static void add_certificate(struct buffer *roots, X509 *certificate)
{
	BIO *out = BIO_new(BIO_s_mem());
	char *text;

	if (!out || !PEM_write_bio_X509(out, certificate))
		memory_exhausted();

	long length = BIO_get_mem_data(out, &text);

	buffer_append(roots, text, (size_t)length);
	BIO_free(out);
}

int trust_write_files(const struct credentials *credentials, const struct buffer *roots,
		      X509 *authority, struct error *error)
{
	struct buffer contents[TRUST_FILE_COUNT] = { 0 };
	struct buffer *bundle = &contents[TRUST_BUNDLE], *extra = &contents[TRUST_EXTRA];
	int result = 0;

	add_certificate(extra, authority);
	VEC_EACH (path, &credentials->other_roots)
		add_file(extra, *path);
	buffer_printf(bundle, "%s%s", extra->data, roots->data ? roots->data : "");
	make_key_store(bundle, &contents[TRUST_JAVA]);
	for (size_t i = 0; i < TRUST_FILE_COUNT; i++) {
		AUTO(fd) int file = credentials->trust_files.items[i];

		/* Its position stays at the start, where bwrap will read. */
		if (pwrite(file, contents[i].data, contents[i].length, 0) !=
		    (ssize_t)contents[i].length)
			result = error_errno(error, ERROR_IO,
					     "can't write the sandbox's list of roots");
		buffer_cleanup(&contents[i]);
	}
	return result;
}

void trust_fill_store(X509_STORE *store, const struct buffer *roots)
{
	size_t length;

	for (const char *at = roots->data; (length = next_block(&at)); at += length) {
		BIO *in = BIO_new_mem_buf(at, (int)length);
		X509 *root = in ? PEM_read_bio_X509(in, NULL, NULL, NULL) : NULL;

		if (root)
			X509_STORE_add_cert(store, root);
		X509_free(root);
		BIO_free(in);
	}
}

#include "launcher/tree/manifest.h"

#include <inttypes.h>
#include <string.h>

enum {
	FLUSH_AT = 64 * 1024
};

void manifest_line_cleanup(struct manifest_line *record)
{
	free(record->path);
	free(record->link);
	*record = (struct manifest_line){ 0 };
}

struct manifest_line manifest_line_of(const struct entry *entry)
{
	struct manifest_line record = { .path = entry_path(entry), .type = entry->mode & S_IFMT };

	if (record.type == S_IFLNK)
		record.link = xstrdup(entry->link);
	if (record.type == S_IFREG) {
		record.executable = entry->mode & S_IXUSR;
		record.size = entry->size;
		record.hash = entry->hash;
	}
	return record;
}

static void append(struct buffer *text, const char *part)
{
	buffer_append(text, part, strlen(part));
}

static bool is_plain(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	       (byte >= '0' && byte <= '9') || (byte && strchr("._+/@-", byte));
}

static void append_escaped(struct buffer *text, const char *name)
{
	while (*name) {
		size_t length = 0;

		while (is_plain(name[length]))
			length++;
		buffer_append(text, name, length);
		name += length;
		if (*name)
			buffer_printf(text, "\\%03o", (unsigned char)*name++);
	}
}

void manifest_format(const struct manifest_line *record, struct buffer *text)
{
	if (strcmp(record->path, ".") != 0)
		append(text, "./");
	append_escaped(text, record->path);
	if (record->type == S_IFDIR) {
		append(text, " type=dir");
	} else if (record->type == S_IFLNK) {
		append(text, " type=link link=");
		append_escaped(text, record->link);
	} else {
		char size[24];

		snprintf(size, sizeof(size), "%" PRIu64, record->size);
		append(text, record->executable ? " type=file mode=0500" : " type=file mode=0400");
		append(text, " size=");
		append(text, size);
		append(text, " sha256=");
		append(text, hash_hex(&record->hash).text);
	}
	append(text, "\n");
}

/* Appends a bounded piece of the manifest. Returns the entry to go on with. */
static const struct entry *format_some(const struct entry *entry, struct buffer *text)
{
	buffer_truncate(text, 0);
	if (!entry->parent)
		append(text, MANIFEST_HEADER);
	for (; entry && text->length < FLUSH_AT; entry = entry->next) {
		AUTO(manifest_line) struct manifest_line record = manifest_line_of(entry);

		manifest_format(&record, text);
	}
	return entry;
}

char *manifest_digest(const struct listing *listing)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct sha256_ctx context;

	if (S_ISREG(listing->top->mode))
		return hash_digest_text(&listing->top->hash, false);
	sha256_init(&context);
	for (const struct entry *entry = listing->top; entry;) {
		entry = format_some(entry, &text);
		sha256_update(&context, text.length, (const uint8_t *)text.data);
	}

	struct hash hash = hash_finish(&context);

	return hash_digest_text(&hash, true);
}

int manifest_write(const struct listing *listing, int fd)
{
	AUTO(buffer) struct buffer text = { 0 };

	for (const struct entry *entry = listing->top; entry;) {
		entry = format_some(entry, &text);
		if (fd_write_all(fd, text.data, text.length) < 0)
			return -1;
	}
	return 0;
}

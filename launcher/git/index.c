#include "launcher/git/index.h"

#include <endian.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

enum {
	STAT_BYTES = 40,
	TYPE_AT = 26, /* the byte of the mode that has S_IFMT */
	GITLINK_TYPE = 0xe0,
	EXTENDED_FLAG = 0x40,
	STAGE_MASK = 0x30,
	LENGTH_MASK = 0xfff,
	MAX_EXTENSIONS = 16,
	LARGEST_LINK = 1 << 20, /* two bits for each of four million entries */
};

struct reader {
	FILE *file;
	unsigned version;
	size_t id_bytes;
	char name[PATH_MAX];
	size_t length;
	struct git_id id;
	bool is_gitlink;
	bool is_unmerged;
};

static void reader_cleanup(struct reader *reader)
{
	if (reader->file)
		fclose(reader->file);
}

/* Version 4 begins a name by saying how much of the previous one to drop. */
static bool drop_from_name(struct reader *reader)
{
	int byte = getc_unlocked(reader->file);
	size_t drop = (size_t)byte & 0x7f;

	while (byte != EOF && (byte & 0x80) && drop <= reader->length) {
		byte = getc_unlocked(reader->file);
		drop = ((drop + 1) << 7) | ((size_t)byte & 0x7f);
	}
	if (byte == EOF || drop > reader->length)
		return false;
	reader->length -= drop;
	return true;
}

static bool skip(struct reader *reader, size_t count)
{
	char ignored[8];

	return fread(ignored, 1, count, reader->file) == count;
}

static bool read_entry(struct reader *reader)
{
	unsigned char fixed[STAT_BYTES + GIT_SHA256_BYTES + 2];
	size_t size = STAT_BYTES + reader->id_bytes + 2;

	if (fread(fixed, size, 1, reader->file) != 1)
		return false;

	/* The holes of a sparse file would pass for entries, billions of them. */
	if (fixed[TYPE_AT] == 0)
		return false;

	size_t extra = fixed[size - 2] & EXTENDED_FLAG ? 2 : 0;

	memcpy(reader->id.bytes, fixed + STAT_BYTES, reader->id_bytes);
	reader->is_gitlink = (fixed[TYPE_AT] & 0xf0) == GITLINK_TYPE;
	reader->is_unmerged = fixed[size - 2] & STAGE_MASK;
	if (reader->version < 4)
		reader->length = 0;
	if (!skip(reader, extra) || (reader->version == 4 && !drop_from_name(reader)))
		return false;
	for (int byte; (byte = getc_unlocked(reader->file)) != '\0';) {
		if (byte == EOF || reader->length == sizeof(reader->name) - 1)
			return false;
		reader->name[reader->length++] = (char)byte;
	}
	reader->name[reader->length] = '\0';
	/* Git goes by the stated length, and would find other entries after this one. */
	if (reader->length != ((size_t)(fixed[size - 2] << 8 | fixed[size - 1]) & LENGTH_MASK))
		return false;
	return reader->version == 4 || skip(reader, 7 - (size + extra + reader->length) % 8);
}

static uint32_t number_at(const unsigned char *bytes)
{
	uint32_t number;

	memcpy(&number, bytes, sizeof(number));
	return be32toh(number);
}

/* Returns the number of entries. */
static uint32_t open_index(struct reader *reader, int index)
{
	AUTO(fd) int fd = index;
	unsigned char header[12];

	reader->file = fd < 0 ? NULL : fdopen(fd, "r");
	if (!reader->file)
		return 0;
	fd_steal(&fd);
	if (fread(header, sizeof(header), 1, reader->file) != 1 ||
	    memcmp(header, "DIRC\0\0\0", 7) != 0 || header[7] < 2 || header[7] > 4)
		return 0;
	reader->version = header[7];
	return number_at(header + 8);
}

bool git_index_find(int index, size_t id_bytes, const struct strings *paths,
		    struct git_entries *tracked)
{
	AUTO(reader) struct reader reader = { .id_bytes = id_bytes };
	AUTO(strings) struct strings keys = { 0 };
	uint32_t count = open_index(&reader, index);
	size_t next = 0;

	/* The index is sorted by byte, so one pass does, and it ends at the last key. */
	VEC_EACH (path, paths) {
		strings_add(&keys, *path);
		strings_take(&keys, xasprintf("%s/", *path));
	}
	strings_sort(&keys);
	for (uint32_t at = 0; at < count && next < keys.count; at++) {
		if (!read_entry(&reader))
			return false;
		for (; next < keys.count && strcmp(keys.items[next], reader.name) <= 0; next++) {
			const char *key = keys.items[next];
			bool is_directory = text_ends_with(key, "/");

			if ((next > 0 && strcmp(key, keys.items[next - 1]) == 0) ||
			    !(is_directory ? text_starts_with(reader.name, key)
					   : strcmp(reader.name, key) == 0))
				continue;

			struct git_entry entry = { .path = path_clean(key),
						   .position = at,
						   .is_directory = is_directory };

			if (!is_directory) {
				entry.id = reader.id;
				entry.is_unmerged = reader.is_unmerged;
			}
			VEC_PUSH(&tracked->list, entry);
		}
	}
	return reader.version != 0;
}

bool git_index_list_gitlinks(int index, size_t id_bytes, size_t most, struct strings *paths)
{
	AUTO(reader) struct reader reader = { .id_bytes = id_bytes };

	for (uint32_t left = open_index(&reader, index); left > 0; left--) {
		if (!read_entry(&reader))
			return false;
		/* In a split index, an entry that replaces another has no name. */
		if (reader.is_gitlink && (reader.length == 0 || paths->count >= most))
			return false;
		if (reader.is_gitlink)
			strings_add(paths, reader.name);
	}
	return reader.version != 0;
}

bool git_index_read_link(int index, size_t id_bytes, struct buffer *link,
			 struct git_entries *replacements)
{
	AUTO(reader) struct reader reader = { .id_bytes = id_bytes };
	unsigned char head[8];
	struct stat status;

	for (uint32_t left = open_index(&reader, index); left > 0; left--) {
		if (!read_entry(&reader))
			return false;
		if (reader.length == 0)
			VEC_PUSH(&replacements->list,
				 (struct git_entry){ .id = reader.id,
						     .is_unmerged = reader.is_unmerged });
	}
	if (!reader.version || fstat(fileno(reader.file), &status) < 0)
		return false;
	for (int i = 0; i < MAX_EXTENSIONS; i++) {
		/* A checksum ends the file. */
		if (ftell(reader.file) + (long)id_bytes == status.st_size)
			return true;
		if (fread(head, sizeof(head), 1, reader.file) != 1)
			return false;

		uint32_t size = number_at(head + 4);

		if (memcmp(head, "link", 4) == 0) {
			if (size > LARGEST_LINK)
				return false;

			AUTO(string) char *bytes = xreallocarray(NULL, size + 1, 1);

			buffer_append(link, bytes, fread(bytes, 1, size, reader.file));
			return link->length == size;
		}
		if (fseek(reader.file, size, SEEK_CUR) < 0)
			return false;
	}
	return false;
}

static int compare_paths(const void *one, const void *other)
{
	return strcmp(((const struct git_entry *)one)->path,
		      ((const struct git_entry *)other)->path);
}

static int compare_to_path(const void *path, const void *entry)
{
	return strcmp(path, ((const struct git_entry *)entry)->path);
}

void git_entries_sort(struct git_entries *entries)
{
	if (entries->list.count > 1)
		qsort(entries->list.items, entries->list.count, sizeof(struct git_entry),
		      compare_paths);
}

const struct git_entry *git_entries_find(const struct git_entries *entries, const char *path)
{
	return entries->list.count == 0 ? NULL
					: bsearch(path, entries->list.items, entries->list.count,
						  sizeof(struct git_entry), compare_to_path);
}

void git_entries_cleanup(struct git_entries *entries)
{
	VEC_EACH (entry, &entries->list)
		free(entry->path);
	free(entries->list.items);
}

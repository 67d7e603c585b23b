#include "launcher/git/object.h"

#include <endian.h>
#include <nettle/base16.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/fd.h"
#include "base/text.h"

enum {
	BUDGET = 256 << 20,
	COST_OF_OPEN = 4096,
	DEEPEST_DELTA = 250, /* as "git gc --aggressive" once made them */
	FANOUT_AT = 8,
	IDS_AT = FANOUT_AT + 256 * 4,
	LONGEST_HEADER = 64,
	OFFSET_DELTA = 6,
	ID_DELTA = 7,
};

/* Reading past the end gives zeros, and sets `overrun`. */
struct byte_reader {
	const uint8_t *at;
	const uint8_t *end;
	bool overrun;
};

static struct byte_reader reader_of(const struct buffer *bytes)
{
	const uint8_t *start = (const uint8_t *)(bytes->data ? bytes->data : "");

	return (struct byte_reader){ start, start + bytes->length, false };
}

static uint8_t next_byte(struct byte_reader *reader)
{
	reader->overrun |= reader->at == reader->end;
	return reader->overrun ? 0 : *reader->at++;
}

/* Seven bits a byte, the lowest first. */
static uint64_t next_size(struct byte_reader *reader)
{
	uint64_t size = 0;

	for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 56; shift += 7) {
		byte = next_byte(reader);
		size |= (uint64_t)(byte & 0x7f) << shift;
	}
	return size;
}

/* Of `count` bytes, only those that have a bit in `present` are stored. */
static size_t next_sparse(struct byte_reader *reader, unsigned present, unsigned count)
{
	size_t value = 0;

	for (unsigned i = 0; i < count; i++)
		if (present >> i & 1)
			value |= (size_t)next_byte(reader) << 8 * i;
	return value;
}

static bool spend(struct git_objects *objects, size_t bytes)
{
	objects->budget -= (int64_t)bytes;
	return objects->budget > 0;
}

static bool apply_delta(const struct buffer *base, const struct buffer *delta, struct buffer *out)
{
	struct byte_reader reader = reader_of(delta);
	uint64_t base_size = next_size(&reader);
	uint64_t size = next_size(&reader);

	if (base_size != base->length || size > GIT_LARGEST_OBJECT)
		return false;
	while (reader.at < reader.end && out->length <= size) {
		unsigned code = next_byte(&reader);

		if (code & 0x80) {
			size_t offset = next_sparse(&reader, code, 4);
			size_t length = next_sparse(&reader, code >> 4, 3);

			length = length ? length : 0x10000;
			if (offset > base->length || length > base->length - offset)
				return false;
			buffer_append(out, base->data + offset, length);
		} else if (code <= (size_t)(reader.end - reader.at)) {
			buffer_append(out, reader.at, code);
			reader.at += code;
		} else {
			return false;
		}
	}
	return !reader.overrun && out->length == size;
}

/* Inflates the stream at `offset`, which must give no more than `limit` bytes. */
static bool inflate_at(struct git_objects *objects, int file, uint64_t offset, size_t limit,
		       struct buffer *out)
{
	uLong size = limit, room = limit + limit / 8 + 1024;
	AUTO(string) char *in = xreallocarray(NULL, room, 1);
	AUTO(string) char *inflated = xreallocarray(NULL, limit + 1, 1);
	ssize_t length = pread(file, in, room, (off_t)offset);

	if (length < 0)
		return false;

	int status = uncompress((Bytef *)inflated, &size, (Bytef *)in, (uLong)length);

	buffer_append(out, inflated, size);
	return spend(objects, COST_OF_OPEN + (size_t)length + size) && status == Z_OK;
}

static uint32_t read_number(int file, uint64_t offset)
{
	uint32_t number = 0;

	return pread(file, &number, sizeof(number), (off_t)offset) < 0 ? 0 : be32toh(number);
}

/* The object's offset in its pack, by a pack index of version 2; or 0. */
static uint64_t find_offset(const struct git_objects *objects, int index, const struct git_id *id)
{
	uint64_t count = read_number(index, IDS_AT - 4);
	uint64_t offsets = IDS_AT + count * (objects->id_bytes + 4);

	for (uint64_t low = 0, high = count; low < high;) {
		uint64_t middle = (low + high) / 2;
		struct git_id found = { 0 };

		if (pread(index, found.bytes, objects->id_bytes,
			  (off_t)(IDS_AT + middle * objects->id_bytes)) < 0)
			return 0;

		int order = memcmp(id, &found, sizeof(found));

		if (order == 0) {
			uint64_t offset = read_number(index, offsets + middle * 4);
			uint64_t wide = offsets + count * 4 + (offset & INT32_MAX) * 8;

			if (offset <= INT32_MAX)
				return offset;
			return (uint64_t)read_number(index, wide) << 32 |
			       read_number(index, wide + 4);
		}
		*(order < 0 ? &high : &low) = middle + (order > 0);
	}
	return 0;
}

struct pack {
	int index;
	int data;
};

static void pack_cleanup(struct pack *pack)
{
	fd_cleanup(&pack->index);
	fd_cleanup(&pack->data);
}

/* Reads what follows a delta's header. Returns the offset of its base, or 0. */
static uint64_t next_base(const struct git_objects *objects, const struct pack *pack,
			  struct byte_reader *reader, unsigned type, uint64_t offset)
{
	struct git_id id = { 0 };
	uint64_t distance = UINT64_MAX;

	for (size_t i = 0; type == ID_DELTA && i < objects->id_bytes; i++)
		id.bytes[i] = next_byte(reader);
	if (type == ID_DELTA)
		return find_offset(objects, pack->index, &id);
	for (unsigned byte = 0x80; byte & 0x80;) {
		byte = next_byte(reader);
		distance = (distance + 1) << 7 | (byte & 0x7f);
	}
	return distance < offset ? offset - distance : 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_DELTA */
static bool read_packed(struct git_objects *objects, const struct pack *pack, uint64_t offset,
			unsigned depth, struct buffer *out)
{
	uint8_t header[LONGEST_HEADER] = { 0 };
	struct byte_reader reader = { header + 1, header + sizeof(header), false };
	AUTO(buffer) struct buffer base = { 0 };
	AUTO(buffer) struct buffer delta = { 0 };

	if (offset == 0 || depth > DEEPEST_DELTA ||
	    pread(pack->data, header, sizeof(header), (off_t)offset) <= 0)
		return false;

	unsigned type = header[0] >> 4 & 7;
	uint64_t size = (header[0] & 0x80 ? next_size(&reader) << 4 : 0) | (header[0] & 0xf);
	bool is_delta = type == OFFSET_DELTA || type == ID_DELTA;

	if (size > GIT_LARGEST_OBJECT ||
	    (is_delta &&
	     !read_packed(objects, pack, next_base(objects, pack, &reader, type, offset), depth + 1,
			  &base)))
		return false;
	return inflate_at(objects, pack->data, offset + (uint64_t)(reader.at - header), size,
			  is_delta ? &delta : out) &&
	       (!is_delta || (apply_delta(&base, &delta, out) && spend(objects, out->length)));
}

static bool read_from_pack(struct git_objects *objects, const char *name, const struct git_id *id,
			   struct buffer *out)
{
	AUTO(string) char *index = xasprintf("pack/%s", name);
	AUTO(string)
	char *data = xasprintf("%.*spack", (int)(strlen(index) - strlen("idx")), index);
	AUTO(pack) struct pack pack = { fd_open_file(objects->directory, index), -1 };
	uint64_t offset = pack.index < 0 ? 0 : find_offset(objects, pack.index, id);

	pack.data = offset ? fd_open_file(objects->directory, data) : -1;
	buffer_truncate(out, 0);
	return pack.data >= 0 && read_packed(objects, &pack, offset, 0, out);
}

static bool read_loose(struct git_objects *objects, const struct git_id *id, struct buffer *out)
{
	const size_t largest = GIT_LARGEST_OBJECT + LONGEST_HEADER;
	char hex[2 * GIT_SHA256_BYTES + 1] = "";

	base16_encode_update(hex, objects->id_bytes, id->bytes);

	AUTO(string) char *path = xasprintf("%.2s/%s", hex, hex + 2);
	AUTO(fd) int file = fd_open_file(objects->directory, path);
	AUTO(buffer) struct buffer whole = { 0 };

	if (file < 0 || !inflate_at(objects, file, 0, largest, &whole))
		return false;

	size_t header = strlen(whole.data) + 1;

	if (header <= whole.length)
		buffer_append(out, whole.data + header, whole.length - header);
	return header <= whole.length;
}

static bool read_object(struct git_objects *objects, const struct git_id *id, struct buffer *out)
{
	buffer_append(out, "", 0);
	if (objects->directory < 0 || !spend(objects, COST_OF_OPEN))
		return false;
	if (read_loose(objects, id, out))
		return true;
	VEC_EACH (name, &objects->packs) {
		if (!spend(objects, COST_OF_OPEN))
			break;
		if (text_ends_with(*name, ".idx") && read_from_pack(objects, *name, id, out))
			return true;
	}
	return false;
}

struct git_objects git_objects_open(int directory, size_t id_bytes)
{
	struct git_objects objects = { directory, id_bytes, { 0 }, BUDGET };
	AUTO(fd) int packs = directory < 0 ? -1 : fd_open(directory, "pack", O_PATH | O_DIRECTORY);

	if (packs >= 0)
		fd_list(packs, &objects.packs);
	return objects;
}

void git_objects_cleanup(struct git_objects *objects)
{
	fd_cleanup(&objects->directory);
	strings_cleanup(&objects->packs);
}

bool git_objects_parse_id(const struct git_objects *objects, const char *hex, struct git_id *id)
{
	struct base16_decode_ctx context;
	size_t length = sizeof(id->bytes);

	*id = (struct git_id){ 0 };
	base16_decode_init(&context);
	return strspn(hex, "0123456789abcdef") == 2 * objects->id_bytes &&
	       base16_decode_update(&context, &length, id->bytes, 2 * objects->id_bytes, hex);
}

bool git_objects_equal(struct git_objects *objects, const struct git_id *id,
		       const struct buffer *bytes)
{
	AUTO(buffer) struct buffer stored = { 0 };

	return read_object(objects, id, &stored) && stored.length == bytes->length &&
	       (stored.length == 0 || memcmp(stored.data, bytes->data, stored.length) == 0);
}

/* Each entry is "MODE NAME", a NUL and an ID. Returns whether `name` is a tree too. */
static bool find_entry(const struct buffer *tree, size_t id_bytes, const char *name,
		       struct git_id *id)
{
	*id = (struct git_id){ 0 };
	for (size_t at = 0, next; at < tree->length; at = next) {
		const char *entry = tree->data + at;
		const char *space = strchr(entry, ' ');

		next = at + strlen(entry) + 1 + id_bytes;
		if (next <= tree->length && space && strcmp(space + 1, name) == 0) {
			memcpy(id->bytes, tree->data + next - id_bytes, id_bytes);
			return text_starts_with(entry, "40000 ");
		}
	}
	return false;
}

bool git_objects_resolve(struct git_objects *objects, struct git_id *id, const char *path)
{
	AUTO(buffer) struct buffer commit = { 0 };
	AUTO(strings) struct strings names = { 0 };
	bool is_tree = true;

	if (!read_object(objects, id, &commit) || !text_starts_with(commit.data, "tree ") ||
	    !git_objects_parse_id(objects, commit.data + strlen("tree "), id))
		return false;
	strings_split(&names, path, "/");
	VEC_EACH (name, &names) {
		AUTO(buffer) struct buffer tree = { 0 };

		if (is_tree && !read_object(objects, id, &tree))
			return false;
		is_tree = find_entry(&tree, objects->id_bytes, *name, id);
	}
	return true;
}

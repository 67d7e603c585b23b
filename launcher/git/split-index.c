#include "launcher/git/split-index.h"

#include <endian.h>
#include <string.h>

#include "base/fd.h"

enum {
	WORD_BYTES = 8,
	WORD_BITS = 64,
	BITMAP_HEAD = 8, /* the numbers of bits and of words */
	BITMAP_TAIL = 4,
};

struct bitmap {
	const char *words;
	size_t count;
};

static uint64_t word_at(const char *words, size_t index)
{
	uint64_t word;

	memcpy(&word, words + index * WORD_BYTES, sizeof(word));
	return be64toh(word);
}

uint64_t git_ewah_rank(const char *words, size_t count, uint64_t limit)
{
	uint64_t rank = 0, literals = 0;

	for (size_t i = 0; i < count && limit > 0; i++) {
		uint64_t word = word_at(words, i);
		/* A marker holds a bit, its run in words, and a number of literals. */
		uint64_t bits = literals ? WORD_BITS : (word >> 1 & UINT32_MAX) * WORD_BITS;

		if (bits > limit)
			bits = limit;
		limit -= bits;
		if (literals) {
			rank += (uint64_t)__builtin_popcountll(word << (WORD_BITS - bits));
			literals--;
		} else {
			rank += word & 1 ? bits : 0;
			literals = word >> 33;
		}
	}
	return rank;
}

/* One that is missing or cut short is empty. */
static struct bitmap take_bitmap(const struct buffer *link, size_t *at)
{
	if (*at + BITMAP_HEAD > link->length)
		return (struct bitmap){ 0 };

	size_t count = word_at(link->data + *at, 0) & UINT32_MAX;
	const char *words = link->data + *at + BITMAP_HEAD;

	*at += BITMAP_HEAD + count * WORD_BYTES + BITMAP_TAIL;
	return (struct bitmap){ words, *at > link->length ? 0 : count };
}

static uint64_t rank_of(struct bitmap bitmap, uint64_t position)
{
	return git_ewah_rank(bitmap.words, bitmap.count, position);
}

static bool is_set(struct bitmap bitmap, uint64_t position)
{
	return rank_of(bitmap, position + 1) > rank_of(bitmap, position);
}

static bool has_path(const struct git_entries *entries, size_t count, const char *path)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(entries->list.items[i].path, path) == 0)
			return true;
	return false;
}

bool git_split_index_find(int directory, size_t id_bytes, const struct strings *paths,
			  struct git_entries *tracked)
{
	AUTO(git_entries) struct git_entries replacements = { 0 };
	AUTO(git_entries) struct git_entries shared = { 0 };
	AUTO(buffer) struct buffer link = { 0 };
	AUTO(buffer) struct buffer name = { 0 };
	size_t at = id_bytes, added = tracked->list.count;

	if (!git_index_read_link(fd_open_file(directory, "index"), id_bytes, &link, &replacements))
		return false;
	/* An ID of zeros names no shared file. */
	if (link.length < id_bytes || memcmp(link.data, (struct git_id){ 0 }.bytes, id_bytes) == 0)
		return true;
	/* Not by nettle, which a launch would have to load for this alone. */
	buffer_printf(&name, "sharedindex.");
	for (size_t i = 0; i < id_bytes; i++)
		buffer_printf(&name, "%02x", (unsigned char)link.data[i]);

	bool is_whole =
		git_index_find(fd_open_file(directory, name.data), id_bytes, paths, &shared);
	struct bitmap deleted = take_bitmap(&link, &at);
	struct bitmap replaced = take_bitmap(&link, &at);

	VEC_EACH (entry, &shared.list) {
		/* Only its first file is known of a directory, so that errs towards "tracked". */
		if (has_path(tracked, added, entry->path) ||
		    (!entry->is_directory && is_set(deleted, entry->position)))
			continue;

		uint64_t rank = rank_of(replaced, entry->position);
		bool is_replaced = !entry->is_directory && is_set(replaced, entry->position) &&
				   rank < replacements.list.count;
		struct git_entry current = is_replaced ? replacements.list.items[rank] : *entry;

		current.path = STEAL(entry->path);
		VEC_PUSH(&tracked->list, current);
	}
	return is_whole;
}

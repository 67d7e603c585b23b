/*
 * The manifest: the one text that stands for a tree, in mtree's format. Its SHA-256 is the tree's
 * digest, so not a byte of the format can ever change. docs/frozen.md describes it.
 */
#pragma once

#include <stdio.h>

#include "launcher/tree/listing.h"

#define MANIFEST_HEADER "#mtree\n"
#define MANIFEST_SUFFIX ".mtree"

/* What one line says. Whoever fills one in owns its strings. */
struct manifest_line {
	char *path;  /* from the top, which is "." */
	mode_t type; /* S_IFDIR, S_IFREG or S_IFLNK */
	bool executable;
	uint64_t size;
	struct hash hash;
	char *link;
};

void manifest_line_cleanup(struct manifest_line *record);
struct manifest_line manifest_line_of(const struct entry *entry);
/* Appends the line, with its newline. */
void manifest_format(const struct manifest_line *record, struct buffer *text);

/* The digest of the file or tree, as text. The caller frees it. */
char *manifest_digest(const struct listing *listing);
/* Writes a tree's manifest; -1 with errno. */
int manifest_write(const struct listing *listing, int fd);

/* NULL with errno, which is EINVAL for anything but a regular file. */
FILE *manifest_open(int parent, const char *name);
DEFINE_AUTO(manifest, FILE *, fclose)
/* Reads all of a manifest, and gives the digest of its tree, or NULL. The caller frees it. */
char *manifest_read_digest(FILE *file, const char *shown, struct error *error);

/* Reads a manifest a line at a time. Zero all but the first two to start. */
struct manifest_reader {
	FILE *file; /* not owned */
	const char *shown;
	struct manifest_line record; /* the line last read */
	unsigned line;
	struct sha256_ctx context; /* of all lines read */
};

/* 1 for a record, 0 at the end. All but what manifest_write() could write is digest-mismatch. */
int manifest_read(struct manifest_reader *reader, struct error *error);
void manifest_reader_cleanup(struct manifest_reader *reader);
/* The manifest's order, for the paths of records. */
int manifest_compare(const char *one, const char *other);

/*
 * Carries one HTTP/1 message. http-parser reads it, and it is written anew from what that found, so
 * that the next hop can't take it for anything else. A body passes piece by piece, as it comes.
 * Chunk extensions and trailers are dropped.
 */
#pragma once

#include <http_parser.h>

#include "base/buffer.h"

struct header {
	struct buffer name;
	struct buffer value; /* without the space around it */
	bool is_dropped;
};

struct http_message {
	http_parser parser;
	struct buffer target; /* of a request; the reason, of a response */
	VEC(struct header) headers;
	/* May change the headers. Returns -1 to stop, 1 if no body follows whatever they say, or 0.
	 */
	int (*on_head)(struct http_message *message);
	struct buffer *out;
	bool has_begun;
	bool is_in_value;
	bool has_head;
	bool is_chunked; /* by the head; a trailer can change the parser's own flag */
	bool is_complete;
};

/* Forgets the last message. `on_head` and `out` stay. */
void http_begin(struct http_message *message, enum http_parser_type type);
/* Returns how many of the bytes it took: all, unless the message is then complete; or -1. */
ssize_t http_feed(struct http_message *message, const char *bytes, size_t length);
/* After that -1, in a few words. */
const char *http_fault(const struct http_message *message);
/* How many headers have the name, in any case. `*last` is set if there is one. */
size_t http_find(const struct http_message *message, const char *name, struct header **last);
void http_drop(struct http_message *message, const char *name);
void http_cleanup(struct http_message *message);

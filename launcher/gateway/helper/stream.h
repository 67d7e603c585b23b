/* One non-blocking socket, with or without TLS, and the bytes that wait to go out on it. */
#pragma once

#include <event2/event.h>
#include <openssl/ssl.h>

#include "base/buffer.h"

enum stream_state {
	STREAM_SHAKING_HANDS,
	STREAM_OPEN,
	STREAM_ENDED,  /* its peer has sent all, in good order */
	STREAM_RAGGED, /* the same, but without telling TLS, as many do */
	STREAM_BROKEN, /* nothing more comes, and what came may be cut short */
};

struct stream {
	int fd;
	SSL *session; /* or NULL */
	enum stream_state state;
	const char *failure; /* OpenSSL's reason for STREAM_BROKEN, or NULL */
	bool takes_no_more;  /* it was shut, or a write failed; output is dropped */
	struct buffer output;
	size_t sent;
	unsigned wanted; /* what the calls since stream_wait() have to wait for */
	struct event *readable;
	struct event *writable;
};

/* Takes over the socket and the session. */
void stream_open(struct stream *stream, int fd, SSL *session, struct event_base *loop,
		 event_callback_fn callback, void *context);
/* Each of these does what it can without waiting. */
void stream_shake_hands(struct stream *stream);
/* Returns how many bytes it read; with none, `state` may have changed. */
size_t stream_read(struct stream *stream, char *bytes, size_t size);
/* Returns whether no output is left. */
bool stream_flush(struct stream *stream);
/* Gives the peer STREAM_ENDED or STREAM_RAGGED. */
void stream_shut(struct stream *stream, enum stream_state ending);
/* Has the callback called once one of those calls can go on. */
void stream_wait(struct stream *stream);
/* Unless it was shut, the peer sees an error. */
void stream_close(struct stream *stream);

#include "launcher/gateway/helper/stream.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <unistd.h>

#include "launcher/net/helper/loop.h"

enum {
	KEEPALIVE_SECONDS = 60
};

static void set_abrupt(int fd, bool abrupt)
{
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){ .l_onoff = abrupt },
		   sizeof(struct linger));
}

void stream_open(struct stream *stream, int fd, SSL *session, struct event_base *loop,
		 event_callback_fn callback, void *context)
{
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){ KEEPALIVE_SECONDS }, sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
	/* However the gateway ends, a stream that it cut short must not look whole. */
	set_abrupt(fd, true);
	*stream = (struct stream){
		.fd = fd,
		.session = session,
		.state = session ? STREAM_SHAKING_HANDS : STREAM_OPEN,
		.readable = loop_event(loop, fd, EV_READ | EV_PERSIST, callback, context),
		.writable = loop_event(loop, fd, EV_WRITE | EV_PERSIST, callback, context),
	};
}

/* After a call that did nothing: STREAM_OPEN if it only has to wait, or else what has happened. */
static enum stream_state judge_plain(struct stream *stream, ssize_t result, unsigned event)
{
	if (result == 0 || errno != EAGAIN)
		return result == 0 ? STREAM_ENDED : STREAM_BROKEN;
	stream->wanted |= event;
	return STREAM_OPEN;
}

static enum stream_state judge_tls(struct stream *stream, ssize_t result)
{
	int cause = SSL_get_error(stream->session, (int)result);
	unsigned long fault = ERR_peek_error();

	ERR_clear_error();
	if (cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE) {
		stream->wanted |= cause == SSL_ERROR_WANT_READ ? EV_READ : EV_WRITE;
		return STREAM_OPEN;
	}
	if (cause == SSL_ERROR_ZERO_RETURN)
		return STREAM_ENDED;
	if (cause == SSL_ERROR_SSL && ERR_GET_REASON(fault) == SSL_R_UNEXPECTED_EOF_WHILE_READING)
		return STREAM_RAGGED;
	stream->failure = cause == SSL_ERROR_SSL ? ERR_reason_error_string(fault) : NULL;
	return STREAM_BROKEN;
}

static enum stream_state judge(struct stream *stream, ssize_t result, unsigned event)
{
	return stream->session ? judge_tls(stream, result) : judge_plain(stream, result, event);
}

void stream_shake_hands(struct stream *stream)
{
	if (stream->state != STREAM_SHAKING_HANDS)
		return;

	int result = SSL_do_handshake(stream->session);

	if (result == 1) {
		stream->state = STREAM_OPEN;
	} else if (judge_tls(stream, result) != STREAM_OPEN) {
		stream->state = STREAM_BROKEN;
		stream->takes_no_more = true;
	}
}

size_t stream_read(struct stream *stream, char *bytes, size_t size)
{
	size_t total = 0;

	/* What has come already, and no more: TLS gives one record a call. */
	while (stream->state == STREAM_OPEN && total < size) {
		ssize_t length = stream->session ? SSL_read(stream->session, bytes + total,
							    (int)(size - total))
						 : read(stream->fd, bytes + total, size - total);

		if (length <= 0) {
			stream->state = judge(stream, length, EV_READ);
			break;
		}
		total += (size_t)length;
	}
	return total;
}

bool stream_flush(struct stream *stream)
{
	struct buffer *output = &stream->output;

	while (!stream->takes_no_more && stream->sent < output->length) {
		const char *rest = output->data + stream->sent;
		size_t left = output->length - stream->sent;
		ssize_t length = stream->session ? SSL_write(stream->session, rest, (int)left)
						 : write(stream->fd, rest, left);

		/* A peer that reads no more may have answered first, so reading goes on. */
		if (length > 0)
			stream->sent += (size_t)length;
		else if (judge(stream, length, EV_WRITE) == STREAM_OPEN)
			return false;
		else
			stream->takes_no_more = true;
	}
	if (output->data)
		buffer_truncate(output, 0);
	stream->sent = 0;
	return true;
}

void stream_shut(struct stream *stream, enum stream_state ending)
{
	if (stream->takes_no_more)
		return;

	bool notifies = stream->session && ending == STREAM_ENDED &&
			(stream->state == STREAM_OPEN || stream->state == STREAM_ENDED);
	int result = notifies ? SSL_shutdown(stream->session) : 0;

	if (result < 0 && judge_tls(stream, result) == STREAM_OPEN)
		return;
	set_abrupt(stream->fd, false);
	shutdown(stream->fd, SHUT_WR);
	stream->takes_no_more = true;
}

static void follow(struct event *event, bool is_wanted)
{
	if (is_wanted)
		event_add(event, NULL);
	else
		event_del(event);
}

void stream_wait(struct stream *stream)
{
	follow(stream->readable, stream->wanted & EV_READ);
	follow(stream->writable, stream->wanted & EV_WRITE);
	stream->wanted = 0;
	/* An idle connection holds no buffer. */
	if (stream->output.length == 0)
		buffer_cleanup(&stream->output);
}

void stream_close(struct stream *stream)
{
	event_free(stream->readable);
	event_free(stream->writable);
	SSL_free(stream->session);
	close(stream->fd);
	buffer_cleanup(&stream->output);
}

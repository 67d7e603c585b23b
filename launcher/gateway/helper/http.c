#include "launcher/gateway/helper/http.h"

#include <string.h>

static struct http_message *message_of(http_parser *parser)
{
	return CONTAINER_OF(parser, struct http_message, parser);
}

static int on_begin(http_parser *parser)
{
	message_of(parser)->has_begun = true;
	return 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t length)
{
	buffer_append(&message_of(parser)->target, bytes, length);
	return 0;
}

static int on_name(http_parser *parser, const char *bytes, size_t length)
{
	struct http_message *message = message_of(parser);

	if (message->has_head)
		return 0;
	if (message->is_in_value || message->headers.count == 0)
		buffer_append(&VEC_PUSH(&message->headers, (struct header){ 0 })->value, "", 0);
	message->is_in_value = false;
	buffer_append(&message->headers.items[message->headers.count - 1].name, bytes, length);
	return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t length)
{
	struct http_message *message = message_of(parser);

	message->is_in_value = true;
	if (!message->has_head)
		buffer_append(&message->headers.items[message->headers.count - 1].value, bytes,
			      length);
	return 0;
}

static void add_text(struct buffer *out, const char *text)
{
	buffer_append(out, text, strlen(text));
}

static void write_head(const struct http_message *message)
{
	const http_parser *parser = &message->parser;

	if (parser->type == HTTP_REQUEST)
		buffer_printf(message->out, "%s %s HTTP/1.%d\r\n", http_method_str(parser->method),
			      message->target.data, parser->http_minor);
	else
		buffer_printf(message->out, "HTTP/1.%d %03d %s\r\n", parser->http_minor,
			      parser->status_code, message->target.data);
	VEC_EACH (header, &message->headers)
		if (!header->is_dropped)
			buffer_printf(message->out, "%s: %s\r\n", header->name.data,
				      header->value.data);
	add_text(message->out, "\r\n");
}

static void forget_head(struct http_message *message)
{
	VEC_EACH (header, &message->headers) {
		buffer_cleanup(&header->name);
		buffer_cleanup(&header->value);
	}
	message->headers.count = 0;
}

static int on_head(http_parser *parser)
{
	struct http_message *message = message_of(parser);

	buffer_append(&message->target, "", 0);
	VEC_EACH (header, &message->headers) {
		struct buffer *value = &header->value;

		while (value->length > 0 && strchr(" \t", value->data[value->length - 1]))
			buffer_truncate(value, value->length - 1);
	}

	int result = message->on_head(message);

	if (result < 0)
		return -1;
	message->is_chunked = result != 1 && (parser->flags & F_CHUNKED);
	message->has_head = true;
	write_head(message);
	forget_head(message);
	return result;
}

static int on_body(http_parser *parser, const char *bytes, size_t length)
{
	struct buffer *out = message_of(parser)->out;
	bool is_chunk = message_of(parser)->is_chunked && length > 0;

	if (is_chunk)
		buffer_printf(out, "%zx\r\n", length);
	buffer_append(out, bytes, length);
	if (is_chunk)
		add_text(out, "\r\n");
	return 0;
}

static int on_complete(http_parser *parser)
{
	struct http_message *message = message_of(parser);

	if (message->is_chunked)
		add_text(message->out, "0\r\n\r\n");
	message->is_complete = true;
	http_parser_pause(parser, 1);
	return 0;
}

void http_begin(struct http_message *message, enum http_parser_type type)
{
	http_cleanup(message);
	*message = (struct http_message){ .on_head = message->on_head, .out = message->out };
	http_parser_init(&message->parser, type);
}

ssize_t http_feed(struct http_message *message, const char *bytes, size_t length)
{
	static const http_parser_settings settings = {
		.on_message_begin = on_begin,
		.on_url = on_target,
		.on_status = on_target,
		.on_header_field = on_name,
		.on_header_value = on_value,
		.on_headers_complete = on_head,
		.on_body = on_body,
		.on_message_complete = on_complete,
	};
	size_t taken = http_parser_execute(&message->parser, &settings, bytes, length);

	return message->is_complete || (message->parser.http_errno == HPE_OK && taken == length)
		       ? (ssize_t)taken
		       : -1;
}

const char *http_fault(const struct http_message *message)
{
	enum http_errno fault = HTTP_PARSER_ERRNO(&message->parser);

	return fault == HPE_UNEXPECTED_CONTENT_LENGTH ? "it has two lengths"
						      : http_errno_description(fault);
}

size_t http_find(const struct http_message *message, const char *name, struct header **last)
{
	size_t count = 0;

	VEC_EACH (header, &message->headers) {
		if (strcasecmp(header->name.data, name) == 0) {
			*last = header;
			count++;
		}
	}
	return count;
}

void http_drop(struct http_message *message, const char *name)
{
	VEC_EACH (header, &message->headers)
		header->is_dropped |= strcasecmp(header->name.data, name) == 0;
}

void http_cleanup(struct http_message *message)
{
	forget_head(message);
	free(message->headers.items);
	buffer_cleanup(&message->target);
}

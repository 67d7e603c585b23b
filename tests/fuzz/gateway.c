/*
 * The first byte says how many bytes come at once, and the rest is a request. What the gateway
 * writes must not depend on that, must be the same single message when read again, and may have
 * the value only in its header. The same bytes are also carried as a response.
 */
#include <stdint.h>
#include <string.h>

#include "launcher/gateway/helper/request.h"

#define VALUE "made-up-value"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int pass(struct http_message *message)
{
	(void)message;
	return 0;
}

static int admit(struct http_message *request)
{
	struct grant host = { GRANT_ALLOW, -1, .port = 443, .host = "a.test" };
	struct credential credential = {
		.name = "api",
		.placeholder = "placeholder",
		.value = VALUE,
		.header = "Authorization",
		.tls_hosts = { &host, 1, 1 },
		.paths = { (char *[]){ "GET /*", "/v1/*" }, 2, 2 },
		.exceptions = { (char *[]){ "/v1/keys" }, 1, 1 },
	};
	const struct credentials credentials = { .list = { &credential, 1, 1 } };
	const struct origin_server server = { .host = "a.test", .port = 443 };
	struct refusal refusal = { 0 };
	int result = request_admit(request, &credentials, &server, &refusal);

	if (strstr(refusal.detail, VALUE))
		abort();
	return result < 0 ? -1 : 0;
}

/* Returns how many bytes the message had, or 0 if it was refused or is not whole. */
static size_t carry(struct http_message message, enum http_parser_type type, const char *bytes,
		    size_t length, size_t step)
{
	size_t done = 0;
	ssize_t taken = 0;

	http_begin(&message, type);
	while (done < length && !message.is_complete && taken >= 0) {
		taken = http_feed(&message, bytes + done,
				  step < length - done ? step : length - done);
		done += (size_t)taken;
	}
	http_cleanup(&message);
	return message.is_complete ? done : 0;
}

static size_t head_length(const struct buffer *text)
{
	return (size_t)((char *)memmem(text->data, text->length, "\r\n\r\n", 4) - text->data);
}

static void check_value(const struct buffer *out)
{
	const char *value = memmem(out->data, out->length, VALUE, strlen(VALUE));

	if (!value)
		return;

	size_t before = (size_t)(value - out->data);
	const char *line = memrchr(out->data, '\n', before);

	if (!line || before > head_length(out) ||
	    strncasecmp(line, "\nAuthorization: ", strlen("\nAuthorization: ")) != 0 ||
	    memmem(value + 1, out->length - before - 1, VALUE, strlen(VALUE)))
		abort();
}

static void check_request(const char *bytes, size_t length, size_t step)
{
	AUTO(buffer) struct buffer out = { 0 };
	AUTO(buffer) struct buffer again = { 0 };
	AUTO(buffer) struct buffer pieces = { 0 };
	size_t whole = carry((struct http_message){ .on_head = admit, .out = &out }, HTTP_REQUEST,
			     bytes, length, length);
	size_t split = carry((struct http_message){ .on_head = admit, .out = &pieces },
			     HTTP_REQUEST, bytes, length, step);

	if (out.data)
		check_value(&out);
	if (whole != split)
		abort();
	if (whole == 0)
		return;
	if (!out.data || !pieces.data || head_length(&out) != head_length(&pieces) ||
	    memcmp(out.data, pieces.data, head_length(&out)) != 0)
		abort();
	if (carry((struct http_message){ .on_head = pass, .out = &again }, HTTP_REQUEST, out.data,
		  out.length, out.length) != out.length ||
	    again.length != out.length || memcmp(again.data, out.data, out.length) != 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(buffer) struct buffer out = { 0 };

	/* Only the gateway may bring the value in. */
	if (size < 2 || memmem(data, size, "made", strlen("made")))
		return 0;
	check_request((const char *)data + 1, size - 1, data[0] % 16 + 1U);
	carry((struct http_message){ .on_head = pass, .out = &out }, HTTP_RESPONSE,
	      (const char *)data + 1, size - 1, data[0] % 16 + 1U);
	return 0;
}

#include "launcher/net/helper/proxy.h"

#include <event2/http.h>
#include <fnmatch.h>
#include <nettle/base64.h>
#include <string.h>

#include "launcher/net/rules.h"
#include "policy/endpoint.h"

DEFINE_AUTO(uri, struct evhttp_uri *, evhttp_uri_free)

static char *authorization(const char *user_information)
{
	const char *colon = strchr(user_information, ':') ? "" : ":";
	AUTO(string) char *encoded = xasprintf("%s%s", user_information, colon);
	size_t length = 0;
	AUTO(string) char *plain = evhttp_uridecode(encoded, 0, &length);
	AUTO(string) char *token = xcalloc(BASE64_ENCODE_RAW_LENGTH(length) + 1, 1);

	if (!plain)
		memory_exhausted();
	base64_encode_raw(token, length, (const uint8_t *)plain);
	return xasprintf("Proxy-Authorization: Basic %s\r\n", token);
}

void proxy_configure(struct proxy *proxy)
{
	const char *text = getenv("https_proxy");
	const char *exemptions = getenv("no_proxy");

	proxy->exemptions = exemptions ? exemptions : "";
	if (!text || !*text)
		return;

	AUTO(string) char *url = xasprintf("%s%s", strstr(text, "://") ? "" : "http://", text);
	AUTO(uri) struct evhttp_uri *uri = evhttp_uri_parse(url);
	const char *scheme = uri ? evhttp_uri_get_scheme(uri) : NULL;
	const char *host = uri ? evhttp_uri_get_host(uri) : NULL;

	proxy->is_unusable = !scheme || strcasecmp(scheme, "http") != 0 || !host || !*host ||
			     strlen(host) >= NAME_SIZE;
	if (proxy->is_unusable)
		return;

	const char *user = evhttp_uri_get_userinfo(uri);
	int port = evhttp_uri_get_port(uri);

	host += strspn(host, "[");
	proxy->host = xstrndup(host, strcspn(host, "]"));
	proxy->port = port < 0 ? 80 : (uint16_t)port;
	proxy->authorization = user ? authorization(user) : xstrdup("");
}

bool proxy_serves(const struct proxy *proxy, const char *host, uint16_t port)
{
	return (proxy->host || proxy->is_unusable) &&
	       !rules_skip_proxy(proxy->exemptions, host, port);
}

char *proxy_request(const struct proxy *proxy, const char *host, uint16_t port)
{
	AUTO(string) char *authority = endpoint_host_text(host, port);

	return xasprintf("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority, authority,
			 proxy->authorization);
}

size_t proxy_read(struct proxy_reply *reply, const char *bytes, size_t length)
{
	size_t used = 0;

	for (; used < length && !reply->complete; used++, reply->length++) {
		char byte = bytes[used];

		reply->past_status |= byte == '\r' || byte == '\n';
		if (!reply->past_status && reply->length + 1 < sizeof(reply->status_line))
			reply->status_line[reply->length] = byte;
		if (byte == '\r')
			continue;
		reply->complete = byte == '\n' && reply->at_line_start;
		reply->at_line_start = byte == '\n';
	}
	return used;
}

bool proxy_agreed(const struct proxy_reply *reply)
{
	return fnmatch("HTTP/1.[01] 2[0-9][0-9]*", reply->status_line, 0) == 0;
}

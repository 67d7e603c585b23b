#include "launcher/gateway/helper/request.h"

#include <ctype.h>
#include <event2/http.h>
#include <fnmatch.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "policy/endpoint.h"

/* Where servers look for an account, besides the headers of the credentials. Each ends in NULL. */
static const char *const account_headers[] = {
	"authorization", "cookie", "x-api-key", "api-key", "x-goog-api-key", "private-token", NULL,
};
static const char *const account_parameters[] = {
	"key",          "$key",        "api_key",      "api-key",       "apikey",        "token",
	"access_token", "oauth_token", "bearer_token", "private_token", "client_secret", NULL,
};
/* With these, some servers go by another host, path or method than the one that was judged. */
static const char *const overriding_headers[] = {
	"x-forwarded-host",
	"x-original-url",
	"x-rewrite-url",
	"x-http-method-override",
	"x-http-method",
	"x-method-override",
	NULL,
};
static const char *const overriding_parameters[] = { "_method", "$httpMethod", NULL };

int refusal_set(struct refusal *refusal, enum deny_kind reason, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO(string) char *text = xvasprintf(format, arguments);
	va_end(arguments);
	refusal->reason = reason;
	snprintf(refusal->detail, sizeof(refusal->detail), "%s", text);
	return -1;
}

/* To a server behind CGI, "_" in a header's name is "-". */
static bool is_same_name(const char *one, const char *other)
{
	for (; *one && *other; one++, other++)
		if (tolower((unsigned char)*one) != tolower((unsigned char)*other) &&
		    !(strchr("-_", *one) && strchr("-_", *other)))
			return false;
	return *one == *other;
}

static bool is_among(const char *name, const char *const *names)
{
	while (*names && !is_same_name(*names, name))
		names++;
	return *names != NULL;
}

static bool has_control(const struct buffer *text, const char *allowed)
{
	for (size_t i = 0; i < text->length; i++)
		if ((unsigned char)text->data[i] <= ' ' &&
		    (!text->data[i] || !strchr(allowed, text->data[i])))
			return true;
	return false;
}

/* What http-parser lets pass, and servers disagree about. */
static int check_form(const struct http_message *request, struct refusal *refusal)
{
	const http_parser *parser = &request->parser;
	struct header *coding;
	size_t codings = http_find(request, "transfer-encoding", &coding);

	if (parser->http_major != 1 || parser->http_minor > 1)
		return refusal_set(refusal, DENY_REQUEST, "it is not HTTP/1.1 or 1.0");
	if (parser->method == HTTP_CONNECT || parser->method == HTTP_TRACE)
		return refusal_set(refusal, DENY_REQUEST, "%s is not carried",
				   http_method_str(parser->method));
	if (request->target.data[0] != '/' || strchr(request->target.data, '#') ||
	    has_control(&request->target, ""))
		return refusal_set(refusal, DENY_REQUEST, "its target is not a plain path");
	if (codings > 1 ||
	    (codings == 1 && (strcasecmp(coding->value.data, "chunked") != 0 ||
			      parser->http_minor == 0 || !(parser->flags & F_CHUNKED))))
		return refusal_set(refusal, DENY_REQUEST,
				   "its Transfer-Encoding leaves its length in doubt");
	VEC_EACH (header, &request->headers) {
		const char *name = header->name.data;

		if (has_control(&header->name, "") || has_control(&header->value, " \t") ||
		    (strchr(name, '_') &&
		     is_among(name,
			      (const char *[]){ "content-length", "transfer-encoding", NULL })))
			return refusal_set(refusal, DENY_REQUEST, "a header is malformed");
		if (is_among(name, overriding_headers))
			return refusal_set(refusal, DENY_REQUEST, "the header %s could reroute it",
					   name);
	}
	return 0;
}

static int check_host(const struct http_message *request, const struct origin_server *server,
		      struct refusal *refusal)
{
	AUTO(error) struct error malformed = { 0 };
	struct host_rule named = { 0 };
	struct header *header;

	if (http_find(request, "host", &header) != 1)
		return refusal_set(refusal, DENY_HOST_HEADER, "it has not just one Host");

	bool is_same = !strstr(header->value.data, "://") &&
		       endpoint_parse_host(header->value.data, &named, &malformed) == 0 &&
		       strcmp(named.host, server->host) == 0 &&
		       (named.port == 0 || named.port == server->port);

	free(named.host);
	return is_same ? 0
		       : refusal_set(refusal, DENY_HOST_HEADER,
				     "its Host is not %s, for which the connection was allowed",
				     server->host);
}

/* NULL if it has an escaped NUL. */
static char *unescape(const char *text, size_t length)
{
	AUTO(string) char *part = xstrndup(text, length);
	size_t size;
	AUTO(string) char *plain = evhttp_uridecode(part, false, &size);

	return plain && strlen(plain) == size ? STEAL(plain) : NULL;
}

static int check_query(const struct http_message *request, struct refusal *refusal)
{
	const char *query = strchr(request->target.data, '?');
	AUTO(strings) struct strings pairs = { 0 };

	strings_split(&pairs, query ? query + 1 : "", "&;");
	VEC_EACH (pair, &pairs) {
		AUTO(string) char *name = unescape(*pair, strcspn(*pair, "="));

		if (!name || is_among(name, account_parameters))
			return refusal_set(refusal, DENY_CREDENTIAL,
					   "its query has a key, as \"%s\"", name ? name : "%00");
		if (is_among(name, overriding_parameters))
			return refusal_set(refusal, DENY_REQUEST,
					   "the parameter %s could reroute it", name);
	}
	return 0;
}

/* NULL if servers could read it in more than one way. */
static char *unambiguous_path(const char *target)
{
	AUTO(string) char *path = unescape(target, strcspn(target, "?"));
	AUTO(string) char *enclosed = xasprintf("%s/", path ? path : "//");
	AUTO(string) char *again = path ? unescape(path, strlen(path)) : NULL;

	if (!again || strcmp(again, path) != 0 || strpbrk(path, "\\;") || strstr(path, "//") ||
	    strstr(enclosed, "/./") || strstr(enclosed, "/../"))
		return NULL;
	return STEAL(path);
}

static bool matches_any(const struct strings *rules, const char *method, const char *path,
			int flags)
{
	VEC_EACH (rule, rules) {
		const char *pattern = strchr(*rule, '/');
		size_t length = (size_t)(pattern - *rule);

		if ((length == 0 ||
		     (strlen(method) == length - 1 && strncmp(*rule, method, length - 1) == 0)) &&
		    fnmatch(pattern, path, flags) == 0)
			return true;
	}
	return false;
}

/* An exception also holds in another case, and with a final slash or an ending such as ".json". */
static bool is_excepted(const struct credential *credential, const char *method, const char *path)
{
	AUTO(string) char *bare = xstrndup(path, strlen(path) - text_ends_with(path, "/"));
	char *name = strrchr(bare, '/');
	bool is_named = matches_any(&credential->exceptions, method, path, FNM_CASEFOLD) ||
			matches_any(&credential->exceptions, method, bare, FNM_CASEFOLD);

	if (name)
		name[strcspn(name, ".")] = '\0';
	return is_named || matches_any(&credential->exceptions, method, bare, FNM_CASEFOLD);
}

static int check_path(const struct http_message *request, const struct credential *credential,
		      struct refusal *refusal)
{
	const char *method = http_method_str(request->parser.method),
		   *target = request->target.data;

	if (credential->paths.count + credential->exceptions.count == 0)
		return 0;

	AUTO(string) char *path = unambiguous_path(target);

	if (!path)
		return refusal_set(refusal, DENY_PATH,
				   "servers read this path in different ways: %.*s",
				   (int)strcspn(target, "?"), target);
	if ((credential->paths.count == 0 || matches_any(&credential->paths, method, path, 0)) &&
	    !is_excepted(credential, method, path))
		return 0;
	return refusal_set(refusal, DENY_PATH, "[credential %s] is not for %s %.*s",
			   credential->name, method, (int)strcspn(target, "?"), target);
}

/* Returns the user and its colon, if the password is the placeholder. */
static char *basic_user(const char *encoded, const char *placeholder)
{
	size_t length = strlen(encoded);
	AUTO(string) char *pair = xcalloc(length + 1, 1);

	if (EVP_DecodeBlock((unsigned char *)pair, (const unsigned char *)encoded, (int)length) < 0)
		return NULL;

	const char *colon = strchr(pair, ':');

	return colon && strcmp(colon + 1, placeholder) == 0
		       ? xstrndup(pair, (size_t)(colon + 1 - pair))
		       : NULL;
}

static char *encode(const char *text)
{
	size_t length = strlen(text);
	char *encoded = xcalloc(length / 3 + 2, 4);

	EVP_EncodeBlock((unsigned char *)encoded, (const unsigned char *)text, (int)length);
	return encoded;
}

/* The header's value with the credential's in it; NULL unless its placeholder is the whole token.
 */
static char *substitute(const char *given, const struct credential *credential)
{
	int scheme = (int)strspn(given, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
					"0123456789-");
	const char *token = given + scheme + strspn(given + scheme, " ");

	if (strcmp(given, credential->placeholder) == 0)
		return xstrdup(credential->value);
	if (given[scheme] != ' ')
		return NULL;
	if (strcmp(token, credential->placeholder) == 0)
		return xasprintf("%.*s %s", scheme, given, credential->value);
	if (strncasecmp(given, "Basic ", strlen("Basic ")) != 0)
		return NULL;

	AUTO(string) char *user = basic_user(token, credential->placeholder);
	AUTO(string) char *pair = user ? xasprintf("%s%s", user, credential->value) : NULL;
	AUTO(string) char *encoded = pair ? encode(pair) : NULL;

	return encoded ? xasprintf("Basic %s", encoded) : NULL;
}

static int admit_header(const struct http_message *request, struct header *header,
			const struct credentials *credentials, const struct origin_server *server,
			struct refusal *refusal)
{
	const char *name = header->name.data;
	bool names_account = is_among(name, account_headers);

	VEC_EACH (credential, &credentials->list) {
		if (!credential_is_for(credential, server) ||
		    !is_same_name(name, credential->header))
			continue;

		AUTO(string)
		char *value = strcasecmp(name, credential->header) == 0
				      ? substitute(header->value.data, credential)
				      : NULL;
		struct header *last;

		names_account = true;
		if (!value)
			continue;
		if (http_find(request, name, &last) > 1)
			return refusal_set(refusal, DENY_CREDENTIAL, "it has %s twice", name);
		buffer_truncate(&header->value, 0);
		buffer_printf(&header->value, "%s", value);
		return check_path(request, credential, refusal);
	}
	if (!names_account || header->value.length == 0)
		return 0;
	return refusal_set(refusal, DENY_CREDENTIAL, "%s is not the placeholder that belongs there",
			   name);
}

/* Any other protocol would carry requests that nobody judges. */
static bool keep_websocket(struct http_message *request)
{
	struct header *upgrade;

	if (http_find(request, "upgrade", &upgrade) == 1 &&
	    strcasecmp(upgrade->value.data, "websocket") == 0)
		return true;
	http_drop(request, "upgrade");
	http_drop(request, "http2-settings");
	return false;
}

int request_admit(struct http_message *request, const struct credentials *credentials,
		  const struct origin_server *server, struct refusal *refusal)
{
	if (check_form(request, refusal) < 0 || check_host(request, server, refusal) < 0 ||
	    check_query(request, refusal) < 0)
		return -1;
	VEC_EACH (header, &request->headers)
		if (admit_header(request, header, credentials, server, refusal) < 0)
			return -1;
	return keep_websocket(request);
}

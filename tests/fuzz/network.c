/* The input is in turn a name, https_proxy and no_proxy, a proxy's reply, and the helper's log. */
#include <stdint.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/net/helper/proxy.h"
#include "launcher/net/log.h"
#include "launcher/net/rules.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_name(const char *text)
{
	char once[NAME_SIZE], twice[NAME_SIZE];
	union address address;

	rules_fixed_address(text, 443, &address);
	if (rules_clean_name(text, once) &&
	    (strpbrk(once, " \r\n/@") || !rules_clean_name(once, twice) ||
	     strcmp(once, twice) != 0))
		abort();
}

/* No setting adds a line to the request. */
static void check_setting(const char *text)
{
	struct proxy proxy = { 0 };

	if (setenv("https_proxy", text, 1) < 0 || setenv("no_proxy", text, 1) < 0)
		abort();
	proxy_configure(&proxy);
	rules_skip_proxy(text, "a.example.org", 443);
	rules_skip_proxy(text, "192.0.2.1", 443);
	if (proxy.host && strchr(proxy.authorization, '\n') != strrchr(proxy.authorization, '\n'))
		abort();
	free(proxy.host);
	free(proxy.authorization);
}

/* A reply reads the same however it is split. */
static void check_reply(const char *bytes, size_t size)
{
	struct proxy_reply whole = { 0 }, parts = { 0 };
	size_t used = proxy_read(&parts, bytes, size / 2);

	used += proxy_read(&parts, bytes + size / 2, size - size / 2);
	if (proxy_read(&whole, bytes, size) != used || proxy_agreed(&whole) != proxy_agreed(&parts))
		abort();
}

static void check_log(const uint8_t *data, size_t size)
{
	AUTO(fd) int file = fd_from_bytes(data, size);
	AUTO(network_log) struct network_log log = { 0 };
	AUTO(strings) struct strings lines = { 0 };

	network_log_read(&log, file, DENY_TABLE_ALL, 0);
	network_log_lines(&log, "task", &lines);
	json_decref(network_log_json(&log, "task"));
	if (lines.count * sizeof(struct deny_entry) > size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(string) char *text = xstrndup((const char *)data, size);

	check_name(text);
	check_setting(text);
	check_reply((const char *)data, size);
	check_log(data, size);
	return 0;
}

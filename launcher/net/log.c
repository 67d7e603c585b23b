#include "launcher/net/log.h"

#include <unistd.h>

#include "base/text.h"
#include "policy/endpoint.h"

/* The report's word for each kind that is a refusal. */
static const char *const reasons[NOTE_MORE + 1] = {
	[NOTE_NAME] = "name",
	[NOTE_PORT] = "port",
	[NOTE_ADDRESS] = "address",
	[NOTE_PRIVATE] = "private",
};

void network_log_read(struct network_log *log, int fd)
{
	for (size_t i = 0; i <= MAX_NOTES; i++) {
		struct note note;

		if (pread(fd, &note, sizeof(note), (off_t)(i * sizeof(note))) != sizeof(note) ||
		    note.kind > NOTE_MORE)
			return;
		note.host[sizeof(note.host) - 1] = '\0';
		note.detail[sizeof(note.detail) - 1] = '\0';
		VEC_PUSH(&log->notes, note);
	}
}

static char *destination(const struct note *note)
{
	return note->port ? endpoint_host_text(note->host, note->port) : xstrdup(note->host);
}

static char *allowing_flag(const struct note *note)
{
	bool private = note->kind == NOTE_PRIVATE;
	AUTO(string) char *place = destination(note);
	const char *key = private ? "network.allow,private=" : "";
	AUTO(string) char *value = xasprintf("%s%s", key, place);
	AUTO(string) char *word = text_quote(value);

	return xasprintf("%s %s", private ? "--set" : "--allow", word);
}

static char *describe(const struct note *note)
{
	AUTO(string) char *place = destination(note);
	AUTO(string) char *flag = allowing_flag(note);

	switch (note->kind) {
	case NOTE_MORE:
		return xasprintf("network: only the first %d are listed", MAX_NOTES);
	case NOTE_FAILED:
		return xasprintf("network: could not reach %s: %s", place, note->detail);
	case NOTE_CUT:
		return xasprintf("network: the run ended before %s had taken all that was sent",
				 place);
	case NOTE_PRIVATE:
		return xasprintf("network: refused %s at the private address %s; allow it with %s",
				 place, note->detail, flag);
	default:
		return xasprintf("network: refused %s; allow it with %s", place, flag);
	}
}

void network_log_lines(const struct network_log *log, struct strings *lines)
{
	VEC_EACH (note, &log->notes)
		strings_take(lines, describe(note));
	if (log->helper_lost)
		strings_add(lines, "network: the helper ended early, and the network with it");
}

json_t *network_log_json(const struct network_log *log)
{
	json_t *list = json_array();

	VEC_EACH (note, &log->notes) {
		if (!reasons[note->kind])
			continue;

		AUTO(string) char *flag = allowing_flag(note);
		json_t *port = note->port ? json_integer(note->port) : json_null();

		json_array_append_new(list,
				      json_pack("{so so ss so}", "host", json_text(note->host),
						"port", port, "reason", reasons[note->kind], "flag",
						json_text(flag)));
	}
	return list;
}

void network_log_cleanup(struct network_log *log)
{
	free(log->notes.items);
	*log = (struct network_log){ 0 };
}

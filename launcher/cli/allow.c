#include "base/fd.h"
#include "launcher/cli/command.h"
#include "launcher/control/client.h"

/* As in a policy, a value may hold several words. One with none is left for the parser to refuse.
 */
static void add_words(struct control_packet *request, enum control_tag tag, const char *value)
{
	AUTO(strings) struct strings words = { 0 };

	strings_split(&words, value, " \t\n");
	if (words.count == 0)
		strings_add(&words, value);
	control_packet_add_all(request, tag, &words);
}

static void add_ports(struct control_packet *request, enum control_tag tag,
		      const struct arguments *arguments, const char *flag)
{
	AUTO(strings) struct strings values = { 0 };

	arguments_values(arguments, flag, &values);
	VEC_EACH (value, &values)
		add_words(request, tag, *value);
}

static int allow(const struct arguments *arguments, struct error *error)
{
	const struct strings *operands = &arguments->operands;
	AUTO(control_client) struct control_client client = CONTROL_CLIENT_NONE;
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_ALLOW);
	AUTO(control_packet) struct control_packet answer = control_packet_of(CONTROL_DONE);

	/* The words travel in a descriptor, which a low limit may refuse: see base/message.h. */
	fd_raise_limit();
	request.message.private = arguments_have(arguments, "private");
	for (size_t i = 1; i < operands->count; i++)
		add_words(&request, WORD_ALLOW, operands->items[i]);
	add_ports(&request, WORD_FORWARD, arguments, "forward");
	add_ports(&request, WORD_PUBLISH, arguments, "publish");
	if (request.words.count > 0)
		return control_client_call(&client, operands->items[0], &request, &answer, error) <
				       0
			       ? -1
			       : 0;
	error_set(error, ERROR_USAGE,
		  "allow takes the name of a sandbox, and then a host or a port");
	return error_hint(error, "as in: pinwrap allow NAME api.example.org --forward 5432");
}

static const struct flag flags[] = {
	{ "private", 0, NULL, "these hosts may be at private or loopback addresses" },
	{ "forward", 0, "PORT", "let the sandbox reach PORT (or LISTEN:CONNECT) on localhost" },
	{ "publish", 0, "PORT", "let the host's localhost reach PORT (or LISTEN:CONNECT) inside" },
	{ 0 },
};

const struct command command_allow = {
	.name = "allow",
	.operands = "NAME [HOST...]",
	.summary = "Let a sandbox that is running reach more hosts and ports",
	.details = "A HOST is written as for --allow. \"pinwrap ps\" lists what was refused.\n",
	.flags = { flags },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.defers_libraries = true,
	.run = allow,
};

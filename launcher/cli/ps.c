#include <inttypes.h>

#include "base/text.h"
#include "launcher/cli/print.h"
#include "launcher/control/address.h"
#include "launcher/control/client.h"
#include "launcher/net/log.h"

/* One that is starting or ending does not answer, and must not hold up the list. */
static const uint64_t patience = 2 * SECOND;

struct listed_command {
	uint64_t age;
	struct strings argv;
};

struct listed {
	const char *name;
	pid_t pid;
	const char *state;
	bool is_described;
	uint64_t age;
	struct control_packet answer;
	VEC(struct listed_command) commands;
	struct network_log refusals;
};

static void listed_cleanup(struct listed *listed)
{
	control_packet_cleanup(&listed->answer);
	VEC_EACH (command, &listed->commands)
		strings_cleanup(&command->argv);
	free(listed->commands.items);
	network_log_cleanup(&listed->refusals);
}

static void read_answer(struct listed *listed)
{
	uint64_t now = clock_now();
	struct listed_command *command = NULL;

	network_log_read(&listed->refusals, listed->answer.fds[SLOT_REFUSALS], DENY_TABLE_ALL, 0);
	network_log_keep(&listed->refusals, deny_is_current);
	listed->age = now - listed->answer.message.started;
	VEC_EACH (word, &listed->answer.words)
		if (**word == WORD_COMMAND)
			command = VEC_PUSH(&listed->commands,
					   (struct listed_command){
						   .age = now - strtoull(*word + 1, NULL, 10) });
		else if (**word == WORD_ARGUMENT && command)
			strings_add(&command->argv, *word + 1);
}

/* False if no owner has the name, or none any more. */
static bool describe(struct listed *listed)
{
	AUTO(control_client) struct control_client client = CONTROL_CLIENT_NONE;
	AUTO(control_packet) struct control_packet request = control_packet_of(CONTROL_DESCRIBE);
	AUTO(error) struct error silence = { 0 };
	uint64_t deadline = clock_now() + patience;

	if (control_client_connect(&client, listed->name, &silence) < 0)
		return false;
	listed->pid = client.owner.pid;
	listed->is_described =
		control_client_greet(&client, deadline, &silence) == 0 &&
		control_client_ask(&client, &request, deadline, &listed->answer, &silence) == 0;
	if (listed->is_described)
		read_answer(listed);
	listed->state = listed->is_described               ? "running"
			: client.is_other_release          ? "other-release"
			: peer_is_suspended(&client.owner) ? "suspended"
							   : "busy";
	return listed->is_described || silence.faults.items[0].code != ERROR_SANDBOX_UNKNOWN;
}

static json_t *json_age(uint64_t age)
{
	return json_integer((json_int_t)(age / SECOND));
}

static json_t *to_json(const struct listed *listed)
{
	json_t *running = json_array();

	VEC_EACH (command, &listed->commands)
		json_array_append_new(running,
				      json_pack("{so so}", "command", json_texts(&command->argv),
						"age_seconds", json_age(command->age)));
	return json_pack("{ss si ss so so so so so}", "name", listed->name, "pid", listed->pid,
			 "state", listed->state, "workspace",
			 json_text(control_packet_word(&listed->answer, WORD_WORKSPACE)), "draft",
			 json_text(control_packet_word(&listed->answer, WORD_DRAFT)), "age_seconds",
			 listed->is_described ? json_age(listed->age) : json_null(), "commands",
			 running, "network_denied",
			 network_log_json(&listed->refusals, listed->name));
}

static char *age_text(uint64_t age)
{
	uint64_t seconds = age / SECOND, minutes = seconds / 60, hours = minutes / 60;

	if (hours > 0)
		return xasprintf("%" PRIu64 "h%02" PRIu64 "m", hours, minutes % 60);
	return xasprintf("%" PRIu64 "%c", minutes ? minutes : seconds, minutes ? 'm' : 's');
}

static void print_command(const struct listed_command *command)
{
	enum {
		LONGEST = 100
	};
	AUTO(string) char *age = age_text(command->age);
	AUTO(buffer) struct buffer line = { 0 };

	VEC_EACH (word, &command->argv) {
		AUTO(string) char *quoted = text_quote(*word);

		buffer_printf(&line, " %s", quoted);
	}
	print_line("  running for %s:%.*s%s", age, LONGEST, line.data ? line.data : "",
		   line.length > LONGEST ? "..." : "");
}

static void print_as_text(const struct listed *listed)
{
	const char *workspace = control_packet_word(&listed->answer, WORD_WORKSPACE);
	const char *draft = control_packet_word(&listed->answer, WORD_DRAFT);
	AUTO(string) char *age = age_text(listed->age);
	AUTO(strings) struct strings refusals = { 0 };

	if (!listed->is_described) {
		print_line("%-16s %s, as process %d", listed->name, listed->state, listed->pid);
		return;
	}
	print_line("%-16s %6s  %s%s%s", listed->name, age, workspace ? workspace : "no workspace",
		   draft ? ", draft " : "", draft ? draft : "");
	VEC_EACH (command, &listed->commands)
		print_command(command);
	network_log_lines(&listed->refusals, listed->name, &refusals);
	VEC_EACH (line, &refusals)
		print_line("  %s", *line);
}

static int ps(const struct arguments *arguments, struct error *error)
{
	AUTO(json) json_t *sandboxes = arguments_have(arguments, "json") ? json_array() : NULL;
	AUTO(strings) struct strings names = { 0 };

	if (control_address_list(&names, error) < 0)
		return -1;
	VEC_EACH (name, &names) {
		AUTO(listed)
		struct listed listed = { .name = *name, .answer = control_packet_of(CONTROL_DONE) };

		if (!describe(&listed))
			continue;
		if (sandboxes)
			json_array_append_new(sandboxes, to_json(&listed));
		else
			print_as_text(&listed);
	}
	if (sandboxes)
		print_json(STEAL(sandboxes));
	return 0;
}

static const struct flag flags[] = {
	{ "json", 0, NULL, "print JSON" },
	{ 0 },
};

const struct command command_ps = {
	.name = "ps",
	.summary = "List the sandboxes that are running, their commands and refusals",
	.flags = { flags },
	.run = ps,
};

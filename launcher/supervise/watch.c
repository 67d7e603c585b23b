#include "launcher/supervise/watch.h"

#include "base/clock.h"
#include "base/fd.h"

enum slot {
	SLOT_STREAMS, /* three of them */
	SLOT_SCREEN = SLOT_STREAMS + 3,
	SLOT_KEYBOARD,
	SLOT_SIGNALS,
	SLOT_CONTROL,
	SLOT_GUARD,
	SLOT_TRACE,
	SLOT_COUNT,
};

static struct pollfd readable(int fd)
{
	return (struct pollfd){ .fd = fd, .events = POLLIN };
}

static int wait_until(struct pollfd *waits, size_t count, uint64_t deadline, struct error *error)
{
	uint64_t now = clock_now();
	struct timespec timeout = clock_timespec(deadline > now ? deadline - now : 0);

	if (ppoll(waits, count, deadline == NEVER ? NULL : &timeout, NULL) < 0 && errno != EINTR)
		return error_errno(error, ERROR_IO, "can't wait for the sandbox");
	return 0;
}

int watch_setup(struct watch *watch, struct error *error)
{
	for (;;) {
		struct pollfd waits[] = { readable(watch->sandbox.control),
					  readable(watch->control.signals) };

		if (wait_until(waits, ARRAY_SIZE(waits), NEVER, error) < 0)
			return -1;

		int fatal = waits[1].revents ? jobcontrol_take_fatal(&watch->control) : 0;

		if (fatal || waits[0].revents)
			return fatal;
	}
}

static void list_waits(const struct watch *watch, struct pollfd *waits)
{
	for (int stream = 0; stream < 3; stream++)
		waits[SLOT_STREAMS + stream] = relay_wait(&watch->streams.relays[stream]);
	waits[SLOT_SCREEN] = relay_wait(&watch->terminal.screen);
	waits[SLOT_KEYBOARD] = terminal_keyboard_wait(&watch->terminal);
	waits[SLOT_SIGNALS] = readable(watch->control.signals);
	waits[SLOT_CONTROL] = readable(watch->sandbox.control);
	waits[SLOT_GUARD] = readable(guard_fd(watch->job->guard));
	waits[SLOT_TRACE] = readable(watch->job->trace ? trace_fd(watch->job->trace) : -1);
}

static void carry_bytes(struct watch *watch, const struct pollfd *waits)
{
	for (int stream = 0; stream < 3; stream++) {
		struct relay *relay = &watch->streams.relays[stream];

		if (waits[SLOT_STREAMS + stream].revents || relay_is_due(relay))
			relay_step(relay);
	}
	if (waits[SLOT_SCREEN].revents || relay_is_due(&watch->terminal.screen))
		terminal_screen_step(&watch->terminal);
}

static int hear_init(struct watch *watch, struct error *error)
{
	AUTO(packet) struct packet packet = PACKET_EMPTY;
	const struct message *message = &packet.message;
	int received = protocol_receive(watch->sandbox.control, &packet);

	if (received > 0 && message->type == MESSAGE_STOPPED) {
		jobcontrol_follow_stop(&watch->control, message->signal.number);
		return 0;
	}
	if (received > 0 && message->type == MESSAGE_LISTENING && watch->job->trace) {
		trace_attach(watch->job->trace, fd_steal(&packet.fds[0]),
			     watch->sandbox.ready.fds[READY_ROOT]);
		return 0;
	}
	watch->running = false;
	if (received > 0 && message->type == MESSAGE_FAILED)
		return sandbox_failure(message, watch->job->directory, error);
	watch->reported = received > 0 && message->type == MESSAGE_ENDED;
	if (watch->reported)
		watch->ending = message->ending;
	return 0;
}

static int handle_events(struct watch *watch, const struct pollfd *waits, struct error *error)
{
	struct guard *guard = watch->job->guard;

	if (waits[SLOT_GUARD].revents && guard_check(guard, error) < 0)
		return -1;
	if (waits[SLOT_TRACE].revents &&
	    trace_serve(watch->job->trace, waits[SLOT_TRACE].revents, error) < 0)
		return -1;
	carry_bytes(watch, waits);
	if (waits[SLOT_KEYBOARD].revents)
		terminal_keyboard_step(&watch->terminal);
	if (waits[SLOT_SIGNALS].revents)
		jobcontrol_forward(&watch->control);
	if (waits[SLOT_CONTROL].revents && hear_init(watch, error) < 0)
		return -1;
	/* The host went on changing files while pinwrap was stopped. */
	if (watch->control.resumes && waits[SLOT_GUARD].fd >= 0 && guard_check(guard, error) < 0)
		return -1;
	if (watch->running && limits_enforce(&watch->limits, error) < 0)
		return -1;
	return streams_check(&watch->streams, error);
}

int watch_command(struct watch *watch, struct error *error)
{
	for (watch->running = true; watch->running;) {
		struct pollfd waits[SLOT_COUNT];
		uint64_t deadline = clock_earlier(jobcontrol_settle(&watch->control),
						  limits_deadline(&watch->limits));

		list_waits(watch, waits);
		if (wait_until(waits, SLOT_COUNT, deadline, error) < 0 ||
		    handle_events(watch, waits, error) < 0)
			return -1;
	}
	return 0;
}

int watch_drain(struct watch *watch, struct error *error)
{
	struct relay *outputs[] = { &watch->streams.relays[1], &watch->streams.relays[2],
				    &watch->terminal.screen };
	uint64_t deadline = limits_drain_deadline(&watch->limits);

	streams_drain(&watch->streams);
	relay_drain(&watch->terminal.screen);
	for (;;) {
		struct pollfd waits[SLOT_COUNT];
		bool open = false, due = false;

		for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
			open |= relay_is_open(outputs[i]);
			due |= relay_is_due(outputs[i]);
		}
		if (!open)
			return 0;
		list_waits(watch, waits);
		waits[SLOT_KEYBOARD].fd = -1;
		if (wait_until(waits, SLOT_SIGNALS + 1, due ? 0 : deadline, error) < 0)
			return -1;
		if (waits[SLOT_SIGNALS].revents && jobcontrol_take_fatal(&watch->control))
			return 0;
		if (!due && clock_now() >= deadline) {
			limits_note_late_reader(&watch->limits);
			return 0;
		}
		carry_bytes(watch, waits);
		if (streams_check(&watch->streams, error) < 0)
			return -1;
	}
}

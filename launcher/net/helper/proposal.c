#include "launcher/net/helper/proposal.h"

#include "base/fd.h"

static int open_all(struct proposal *proposal, size_t first, int *name_server, bool allowlist,
		    struct error *error)
{
	if (listeners_propose(proposal->listeners, first, error) < 0)
		return -1;
	if (!allowlist || proposal->dns->is_serving)
		return 0;
	*name_server = dns_open(proposal->listeners->inside, error);
	return *name_server < 0 ? -1 : 0;
}

static void withdraw(struct proposal *proposal, size_t first)
{
	struct grants *grants = proposal->grants;

	listeners_settle(proposal->listeners, false);
	while (grants->count > first)
		fd_cleanup(&grants->items[--grants->count].listener);
}

int proposal_settle(struct proposal *proposal, int control, bool allowlist)
{
	static const struct wire_message done = { .kind = WIRE_DONE };
	size_t first = proposal->grants->count;
	AUTO(error) struct error error = { 0 };
	AUTO(fd) int name_server = -1;
	struct wire_message verdict;

	VEC_EACH (grant, &proposal->staged)
		VEC_PUSH(proposal->grants, *grant);
	proposal->staged.count = 0;
	if (open_all(proposal, first, &name_server, allowlist, &error) < 0) {
		withdraw(proposal, first);
		wire_send_fault(control, &error);
		return 0;
	}
	if (wire_send(control, &done, -1) < 0 || wire_receive(control, &verdict, NULL) < 0)
		return -1;
	if (verdict.kind == WIRE_COMMIT) {
		listeners_settle(proposal->listeners, true);
		if (name_server >= 0)
			dns_serve(proposal->dns, proposal->listeners->loop, fd_steal(&name_server));
		deny_log_review(proposal->deny_log, proposal->grants, allowlist);
	} else {
		withdraw(proposal, first);
		fd_cleanup(&name_server);
	}
	return wire_send(control, &done, -1);
}

#include "launcher/trace/program.h"

#include <seccomp.h>

#include "launcher/seccomp/seccomp.h"

/* The denials go first: of two filters that fail a call, the later one chooses the errno. */
static int build(const struct seccomp_policy *policy, enum filter_refusal refusal,
		 struct filter *filter, struct error *error)
{
	struct filter_request request = seccomp_filter_request(policy, refusal);

	if (filter_has_denials(policy) && filter_add_denials(filter, &request, error) < 0)
		return -1;
	return filter_add_allowlist(filter, &request, error);
}

int program_build_untraced(const struct seccomp_policy *policy, struct filter *filter,
			   struct error *error)
{
	return build(policy, FILTER_FAIL, filter, error);
}

static int errno_of(uint32_t action)
{
	if (action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_USER_NOTIF)
		return 0;
	if ((action & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_ERRNO && (action & SECCOMP_RET_DATA))
		return (int)(action & SECCOMP_RET_DATA);
	return ENOSYS;
}

int program_errno(const struct filter *filter, const struct seccomp_data *call)
{
	return errno_of(bpf_run(filter, call));
}

int program_open_for_init(const struct seccomp_policy *policy, struct error *error)
{
	AUTO(filter) struct filter filter = { 0 };
	struct filter_request request = seccomp_filter_request(policy, FILTER_NOTIFY);

	return filter_add_allowlist(&filter, &request, error) < 0
		       ? -1
		       : seccomp_filter_store(&filter, error);
}

static void add_notify_rule(struct filter *filter, const struct call *call)
{
	const struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)call->number, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->architecture, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
	};

	for (size_t i = 0; i < ARRAY_SIZE(code); i++)
		VEC_PUSH(&filter->code, code[i]);
}

int program_open_for_command(const struct seccomp_policy *policy, const struct calls *calls,
			     struct error *error)
{
	AUTO(filter) struct filter filter = { 0 };

	if (seccomp_check_listener(policy, "--trace", error) < 0)
		return -1;
	VEC_EACH (call, calls)
		add_notify_rule(&filter, call);
	return build(policy, FILTER_NOTIFY, &filter, error) < 0
		       ? -1
		       : seccomp_filter_store(&filter, error);
}

#include "launcher/trace/refusals.h"

#include <seccomp.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "launcher/seccomp/syscalls.h"

static const char unnamed_family[] = "a socket family that no policy can name";

static const char *name_in(const struct numbered *table, uint32_t number)
{
	for (; table->name; table++)
		if (table->number == number)
			return table->name;
	return NULL;
}

static char *name_of(const struct seccomp_data *call, int number)
{
	const char *recent = name_in(syscalls_recent, (uint32_t)call->nr);
	const char *family = name_in(syscalls_families, (uint32_t)call->args[0]);
	AUTO(string) char *name = seccomp_syscall_resolve_num_arch(call->arch, call->nr);

	if (!name)
		return xstrdup(recent ? recent : "an unknown call");
	/* socketcall keeps the family in memory. */
	if (number == EAFNOSUPPORT && strcmp(name, "socketcall") != 0)
		return xstrdup(family ? family : unnamed_family);
	return STEAL(name);
}

void refusals_record(struct refusals *refusals, const struct seccomp_data *call, int number,
		     uint64_t time)
{
	AUTO(string) char *name = name_of(call, number);

	VEC_EACH (refusal, refusals) {
		if (strcmp(refusal->name, name) == 0) {
			refusal->time = time;
			return;
		}
	}
	VEC_PUSH(refusals, (struct refusal){ STEAL(name), number, *call, time });
}

static const struct rule *denial_of(const struct seccomp_policy *policy, const char *name)
{
	VEC_EACH (rule, &policy->deny)
		if (strcasecmp(rule->text, name) == 0)
			return rule;
	return NULL;
}

static bool is_for_nesting(const char *name)
{
	AUTO(strings) struct strings nested = { 0 };

	syscalls_list(SYSCALLS_NESTED, &nested);
	return strcmp(name, "clone") == 0 || strings_contain(&nested, name);
}

static void offer(struct finding *finding, const struct refusal *refusal,
		  const struct seccomp_policy *policy)
{
	const char *name = refusal->name;
	const struct rule *denial = denial_of(policy, name);

	if (denial)
		finding_offer(finding, "seccomp", "allow", name, &denial->from);
	else if (refusal->number == EBUSY)
		finding->cause = xstrdup("only under --trace, which takes the one listener");
	else if (strcmp(name, "ioctl") == 0)
		finding->cause = xstrdup("TIOCSTI and TIOCLINUX are always refused");
	else if (strcmp(name, "prlimit64") == 0)
		finding->cause = xstrdup("the limits of the sandbox's init can't be changed");
	else if (is_for_nesting(name))
		finding_offer(finding, "seccomp", "nested-sandboxes", "yes",
			      &policy->nested_sandboxes.from);
	else if (text_starts_with(name, "io_uring_"))
		finding_offer(finding, "seccomp", "allow",
			      "io_uring_setup io_uring_enter io_uring_register", NULL);
	else if (!strchr(name, ' '))
		finding_offer(finding, "seccomp", "allow", name, NULL);
}

void refusals_conclude(const struct refusals *refusals, const struct seccomp_policy *policy,
		       struct findings *findings)
{
	VEC_EACH (refusal, refusals)
		offer(VEC_PUSH(findings, (struct finding){ .kind = FINDING_CALL,
							   .subject = xstrdup(refusal->name),
							   .time = refusal->time,
							   .call = refusal->call }),
		      refusal, policy);
}

void refusals_cleanup(struct refusals *refusals)
{
	VEC_EACH (refusal, refusals)
		free(refusal->name);
	free(refusals->items);
}

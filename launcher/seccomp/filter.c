/*
 * libseccomp can't say "allow ioctl, but for these requests", so a program is a chain of stages:
 * what one stage allows goes on to the next.
 */
#include "launcher/seccomp/filter.h"

#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/seccomp/syscalls.h"

struct stage {
	const struct filter_request *request;
	scmp_filter_ctx context;
	struct filter program; /* starts with the rules for calls that libseccomp may not know */
	int failure;           /* the first errno from libseccomp */
};

static void stage_cleanup(struct stage *stage)
{
	seccomp_release(stage->context);
	filter_cleanup(&stage->program);
}

static void note(struct stage *stage, int result)
{
	if (result < 0 && !stage->failure)
		stage->failure = -result;
}

static void emit(struct filter *filter, struct sock_filter instruction)
{
	VEC_PUSH(&filter->code, instruction);
}

static struct stage stage_begin(const struct filter_request *request, uint32_t otherwise)
{
	struct stage stage = { .request = request, .context = seccomp_init(otherwise) };

	if (!stage.context)
		memory_exhausted();
	emit(&stage.program, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
							  offsetof(struct seccomp_data, nr)));
	note(&stage, seccomp_arch_remove(stage.context, SCMP_ARCH_NATIVE));
	note(&stage, seccomp_arch_add(stage.context, request->architecture));
	/* No call of a foreign program could succeed, not even exit. */
	note(&stage,
	     seccomp_attr_set(stage.context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
	return stage;
}

/* The rules that follow hold for 32-bit programs too. */
static void stage_widen(struct stage *stage)
{
	bool x86 = stage->request->architecture == SCMP_ARCH_X86_64;

	if (stage->request->policy->multiarch.value)
		note(stage, seccomp_arch_add(stage->context, x86 ? SCMP_ARCH_X86 : SCMP_ARCH_ARM));
}

static uint32_t refusal(const struct stage *stage, unsigned number)
{
	return stage->request->refusal == FILTER_NOTIFY ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(number);
}

static void add_call(struct stage *stage, const char *name, uint32_t action)
{
	const struct numbered *recent = syscalls_find(syscalls_recent, name);

	if (!recent) {
		int call = seccomp_syscall_resolve_name(name);

		note(stage, seccomp_rule_add_array(stage->context, action, call, 0, NULL));
		return;
	}
	emit(&stage->program,
	     (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, recent->number, 0, 1));
	emit(&stage->program, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action));
}

static void refuse_when(struct stage *stage, int call, struct scmp_arg_cmp test, unsigned number)
{
	note(stage, seccomp_rule_add_array(stage->context, refusal(stage, number), call, 1, &test));
}

/* The kernel ignores the upper half of an int argument, so a test must too. */
static struct scmp_arg_cmp int_equals(unsigned argument, uint32_t value)
{
	return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value);
}

/* Turns each "allow" into a jump to the end, where the next stage will start. */
static void continue_where_allowed(struct filter *filter)
{
	for (size_t i = 0; i < filter->code.count; i++) {
		struct sock_filter *at = &filter->code.items[i];
		uint32_t rest = (uint32_t)(filter->code.count - i - 1);

		if (at->code == (BPF_RET | BPF_K) && at->k == SECCOMP_RET_ALLOW)
			*at = (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, rest);
	}
}

static int stage_end(struct stage *stage, struct filter *filter, struct error *error)
{
	AUTO(fd) int exported = fd_from_bytes("", 0);
	AUTO(buffer) struct buffer bytes = { 0 };
	struct sock_filter instruction;

	note(stage, exported < 0 ? -errno : seccomp_export_bpf(stage->context, exported));
	errno = stage->failure;
	if (errno || lseek(exported, 0, SEEK_SET) < 0 ||
	    fd_read_all(exported, BPF_MAXINSNS * sizeof(instruction), &bytes) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't build the system call filter");

	for (size_t at = 0; at < bytes.length; at += sizeof(instruction)) {
		memcpy(&instruction, bytes.data + at, sizeof(instruction));
		emit(&stage->program, instruction);
	}
	/* A longer program takes the kernel longer to load, and libseccomp has no ranges. */
	if (!stage->request->policy->multiarch.value)
		bpf_condense(&stage->program, stage->request->architecture);
	continue_where_allowed(filter);
	VEC_EACH (at, &stage->program.code)
		emit(filter, *at);
	return 0;
}

static bool names(const struct rules *rules, const char *name)
{
	VEC_EACH (rule, rules)
		if (strcasecmp(rule->text, name) == 0)
			return true;
	return false;
}

static bool family_allowed(const struct seccomp_policy *policy, unsigned family)
{
	for (const struct numbered *row = syscalls_families; row->name; row++)
		if (row->number == family && names(&policy->allow, row->name))
			return true;
	return family == AF_UNIX || family == AF_INET || family == AF_INET6 || family == AF_NETLINK;
}

static void refuse_families(struct stage *stage, int call)
{
	unsigned last = AF_MAX;

	while (!family_allowed(stage->request->policy, last))
		last--;
	refuse_when(stage, call, SCMP_A0(SCMP_CMP_GT, last, 0), EAFNOSUPPORT);
	for (unsigned family = 0; family < last; family++)
		if (!family_allowed(stage->request->policy, family))
			refuse_when(stage, call, SCMP_A0(SCMP_CMP_EQ, family, 0), EAFNOSUPPORT);
}

static void refuse_namespaces(struct stage *stage, int call)
{
	static const unsigned flags[] = { CLONE_NEWCGROUP, CLONE_NEWIPC,  CLONE_NEWNET, CLONE_NEWNS,
					  CLONE_NEWPID,    CLONE_NEWUSER, CLONE_NEWUTS };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		refuse_when(stage, call, SCMP_A0(SCMP_CMP_MASKED_EQ, flags[i], flags[i]), EPERM);
}

/* Its user may lower the init's limits, which would fail every later command or end the sandbox. */
static void refuse_limiting_init(struct stage *stage)
{
	const struct scmp_arg_cmp tests[] = { int_equals(0, 1), SCMP_A2(SCMP_CMP_NE, 0, 0) };

	note(stage, seccomp_rule_add_array(stage->context, refusal(stage, EPERM),
					   SCMP_SYS(prlimit64), ARRAY_SIZE(tests), tests));
}

static int add_argument_checks(struct filter *filter, const struct filter_request *request,
			       struct error *error)
{
	AUTO(stage) struct stage stage = stage_begin(request, SCMP_ACT_ALLOW);
	/*
	 * socketcall keeps the family in memory, out of a filter's sight. For a rule on socket,
	 * libseccomp refuses every socket made that way.
	 */
	bool trust_socketcall = names(&request->policy->allow, "socketcall");

	if (!trust_socketcall)
		stage_widen(&stage);
	refuse_families(&stage, SCMP_SYS(socket));
	refuse_families(&stage, SCMP_SYS(socketpair));
	if (trust_socketcall)
		stage_widen(&stage);

	refuse_when(&stage, SCMP_SYS(ioctl), int_equals(1, TIOCSTI), EPERM);
	refuse_when(&stage, SCMP_SYS(ioctl), int_equals(1, TIOCLINUX), EPERM);
	refuse_limiting_init(&stage);
	if (!request->policy->nested_sandboxes.value)
		refuse_namespaces(&stage, SCMP_SYS(clone));
	return stage_end(&stage, filter, error);
}

/* On ENOSYS, and only then, libc falls back from clone3 to clone, whose flags can be checked. */
static bool must_seem_absent(const char *name)
{
	return strcmp(name, "clone3") == 0;
}

static void add_group(struct stage *stage, enum syscall_group group, bool allowed)
{
	AUTO(strings) struct strings calls = { 0 };

	syscalls_list(group, &calls);
	VEC_EACH (call, &calls) {
		if (names(&stage->request->policy->allow, *call))
			continue;
		if (allowed)
			add_call(stage, *call, SCMP_ACT_ALLOW);
		else if (!must_seem_absent(*call))
			add_call(stage, *call, refusal(stage, EPERM));
	}
}

/* A 32-bit program has further names for many calls: chown32, stat64, mmap2, futex_time64. */
static void add_other_names(struct stage *stage, const char *name, uint32_t action)
{
	static const char *const suffixes[] = { "2", "32", "64", "_64", "_time64" };
	AUTO(strings) struct strings others = { 0 };

	syscalls_list(SYSCALLS_MULTIARCH, &others);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		AUTO(string) char *other = xasprintf("%s%s", name, suffixes[i]);

		if (strings_contain(&others, other))
			add_call(stage, other, action);
	}
}

/* The sandbox has only one user, so changes of owner and identity succeed without effect. */
static int add_fake_root(struct filter *filter, const struct filter_request *request,
			 struct error *error)
{
	AUTO(stage) struct stage stage = stage_begin(request, SCMP_ACT_ALLOW);
	AUTO(strings) struct strings calls = { 0 };

	stage_widen(&stage);
	syscalls_list(SYSCALLS_IDENTITY, &calls);
	VEC_EACH (call, &calls) {
		if (names(&request->policy->deny, *call))
			continue;
		add_call(&stage, *call, SCMP_ACT_ERRNO(0));
		add_other_names(&stage, *call, SCMP_ACT_ERRNO(0));
	}
	return stage_end(&stage, filter, error);
}

int filter_add_allowlist(struct filter *filter, const struct filter_request *request,
			 struct error *error)
{
	const struct seccomp_policy *policy = request->policy;
	AUTO(stage) struct stage stage = stage_begin(request, SCMP_ACT_ERRNO(ENOSYS));

	/* The kernel loads a binary tree four times as fast as a list. */
	note(&stage, seccomp_attr_set(stage.context, SCMP_FLTATR_CTL_OPTIMIZE, 2));
	stage_widen(&stage);
	add_group(&stage, SYSCALLS_ALLOWED, true);
	add_group(&stage, SYSCALLS_MULTIARCH, policy->multiarch.value);
	add_group(&stage, SYSCALLS_NESTED, policy->nested_sandboxes.value);
	add_group(&stage, SYSCALLS_REFUSED, false);
	VEC_EACH (rule, &policy->allow)
		if (!syscalls_find(syscalls_families, rule->text))
			add_call(&stage, rule->text, SCMP_ACT_ALLOW);

	if ((policy->fakes_root && add_fake_root(filter, request, error) < 0) ||
	    add_argument_checks(filter, request, error) < 0)
		return -1;
	return stage_end(&stage, filter, error);
}

static void deny(struct stage *stage, const char *name)
{
	const struct numbered *family = syscalls_find(syscalls_families, name);

	if (family) {
		refuse_when(stage, SCMP_SYS(socket), int_equals(0, family->number), EAFNOSUPPORT);
	} else if (must_seem_absent(name)) {
		add_call(stage, name, SCMP_ACT_ERRNO(ENOSYS));
	} else {
		add_call(stage, name, refusal(stage, EPERM));
		add_other_names(stage, name, refusal(stage, EPERM));
	}
}

static void suspend(struct stage *stage, const char *name)
{
	if (!names(&stage->request->policy->deny, name))
		add_call(stage, name, SCMP_ACT_NOTIFY);
}

int filter_add_denials(struct filter *filter, const struct filter_request *request,
		       struct error *error)
{
	AUTO(stage) struct stage stage = stage_begin(request, SCMP_ACT_ALLOW);

	stage_widen(&stage);
	/* It succeeds without effect, since OpenMP's libraries end the program if it fails. */
	if (request->policy->fixes_affinity && !names(&request->policy->deny, "sched_setaffinity"))
		add_call(&stage, "sched_setaffinity", SCMP_ACT_ERRNO(0));
	VEC_EACH (rule, &request->policy->deny)
		deny(&stage, rule->text);
	if (request->policy->suspends_bind)
		suspend(&stage, "bind");
	if (request->policy->suspends_rename) {
		suspend(&stage, "rename");
		suspend(&stage, "renameat");
		suspend(&stage, "renameat2");
	}
	return stage_end(&stage, filter, error);
}

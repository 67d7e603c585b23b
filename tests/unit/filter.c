/* The filter for both architectures, of which only one can be tried on a real kernel. */
#include "launcher/seccomp/filter.h"

#include <seccomp.h>
#include <unistd.h>

#include "base/fd.h"
#include "launcher/seccomp/syscalls.h"
#include "tests/unit/unit.h"

enum {
	NUMBERS = 600
};

static const uint32_t architectures[] = { SCMP_ARCH_X86_64, SCMP_ARCH_AARCH64 };

static uint32_t answer(const struct filter *filter, uint32_t architecture, uint32_t number)
{
	/* As a family, 1 is AF_UNIX; as flags or as a request, it is harmless. */
	return bpf_run(filter, &(struct seccomp_data){
				       .nr = (int)number, .arch = architecture, .args = { 1, 1 } });
}

static void expect(uint32_t *expected, uint32_t architecture, enum syscall_group group,
		   uint32_t action)
{
	AUTO(strings) struct strings names = { 0 };

	syscalls_list(group, &names);
	VEC_EACH (name, &names) {
		const struct numbered *recent = syscalls_find(syscalls_recent, *name);
		int number = recent ? (int)recent->number
				    : seccomp_syscall_resolve_name_arch(architecture, *name);

		assert_int_not_equal(number, __NR_SCMP_ERROR);
		if (number >= 0)
			expected[number] = action;
	}
}

static void assert_follows_groups(uint32_t architecture, bool nested, bool multiarch)
{
	struct seccomp_policy policy = { .nested_sandboxes.value = nested,
					 .multiarch.value = multiarch };
	struct filter_request request = { &policy, architecture, FILTER_FAIL };
	AUTO(error) struct error error = { 0 };
	AUTO(filter) struct filter filter = { 0 };
	uint32_t refused = SCMP_ACT_ERRNO(EPERM), expected[NUMBERS];

	for (size_t number = 0; number < NUMBERS; number++)
		expected[number] = SCMP_ACT_ERRNO(ENOSYS);
	expect(expected, architecture, SYSCALLS_ALLOWED, SCMP_ACT_ALLOW);
	expect(expected, architecture, SYSCALLS_MULTIARCH, multiarch ? SCMP_ACT_ALLOW : refused);
	expect(expected, architecture, SYSCALLS_NESTED, nested ? SCMP_ACT_ALLOW : refused);
	expect(expected, architecture, SYSCALLS_REFUSED, refused);
	if (!nested)
		expected[SCMP_SYS(clone3)] = SCMP_ACT_ERRNO(ENOSYS);

	assert_int_equal(filter_add_allowlist(&filter, &request, &error), 0);
	for (uint32_t number = 0; number < NUMBERS; number++) {
		if (answer(&filter, architecture, number) != expected[number])
			fail_msg("call %u of architecture %#x", number, architecture);
		assert_int_equal(answer(&filter, SCMP_ARCH_S390X, number), SCMP_ACT_KILL_PROCESS);
	}
}

static void every_number_gets_the_answer_of_its_group(void **state)
{
	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(architectures); i++)
		for (unsigned keys = 0; keys < 4; keys++)
			assert_follows_groups(architectures[i], keys & 1, keys & 2);
}

/* Takes over `context`. */
static void export(scmp_filter_ctx context, struct filter *filter)
{
	AUTO(fd) int file = fd_from_bytes("", 0);
	struct sock_filter instruction;

	assert_int_equal(seccomp_export_bpf(context, file), 0);
	seccomp_release(context);
	assert_int_equal(lseek(file, 0, SEEK_SET), 0);
	while (read(file, &instruction, sizeof(instruction)) == sizeof(instruction))
		VEC_PUSH(&filter->code, instruction);
}

/* Runs of numbers with one of three actions, the shorter the higher the seed. */
static void random_program(unsigned seed, struct filter *filter)
{
	static const uint32_t actions[] = { SCMP_ACT_ERRNO(ENOSYS), SCMP_ACT_ALLOW,
					    SCMP_ACT_ERRNO(EPERM) };
	scmp_filter_ctx context = seccomp_init(actions[0]);
	unsigned short state[3] = { 0, (unsigned short)seed, 0 };
	size_t action = 0;

	for (int number = 0; number < 450; number++) {
		if (nrand48(state) % 100 < seed)
			action = (size_t)nrand48(state) % ARRAY_SIZE(actions);
		if (action > 0)
			assert_int_equal(seccomp_rule_add(context, actions[action], number, 0), 0);
	}
	export(context, filter);
}

static void a_condensed_program_answers_as_before(void **state)
{
	static const uint32_t edges[] = { 0, 0x40000000, 0x80000000 };
	uint32_t native = seccomp_arch_native();

	(void)state;
	for (unsigned seed = 0; seed < 60; seed++) {
		AUTO(filter) struct filter before = { 0 };
		AUTO(filter) struct filter after = { 0 };

		random_program(seed, &before);
		random_program(seed, &after);
		bpf_condense(&after, native);
		if (seed >= 10 && seed <= 20)
			assert_true(after.code.count < before.code.count / 2);
		for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
			for (uint32_t number = edges[i] - 2; number != edges[i] + NUMBERS; number++)
				assert_int_equal(answer(&after, native, number),
						 answer(&before, native, number));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_number_gets_the_answer_of_its_group),
		cmocka_unit_test(a_condensed_program_answers_as_before),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

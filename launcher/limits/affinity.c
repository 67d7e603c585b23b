#include "launcher/limits/affinity.h"

#include "policy/cpus.h"

/* From the present processor on, so that runs which start side by side spread out. */
static void pick(struct cpus *cpus, const struct cpu_mask *own)
{
	int present = sched_getcpu();
	uint64_t left = cpus->count;

	for (size_t i = 0; i < CPUS_MAX && left > 0; i++) {
		size_t cpu = (i + (size_t)(present < 0 ? 0 : present)) % CPUS_MAX;

		if (CPU_ISSET_S(cpu, sizeof(*own), own->sets)) {
			CPU_SET_S(cpu, sizeof(cpus->mask), cpus->mask.sets);
			left--;
		}
	}
}

static int choose(const struct text_setting *setting, struct cpus *cpus, struct error *error)
{
	struct cpu_mask own, both;

	if (cpus_parse(setting->value, cpus) < 0 || sched_getaffinity(0, sizeof(own), own.sets) < 0)
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't tell which processors pinwrap has");

	int count = CPU_COUNT_S(sizeof(own), own.sets);

	pick(cpus, &own);
	CPU_AND_S(sizeof(both), both.sets, own.sets, cpus->mask.sets);
	if (cpus->count <= (uint64_t)count && CPU_EQUAL_S(sizeof(both), both.sets, cpus->mask.sets))
		return 0;

	AUTO(string) char *text = cpus_text(&own);

	error_set(error, ERROR_SANDBOX_UNAVAILABLE,
		  "\"cpus\" is %s, which is beyond pinwrap's own processors", setting->value);
	error_hint(error, "ask for at most %d, or for a set within %s", count, text);
	return error_at(error, setting->from.origin);
}

int affinity_check(const struct limits_policy *limits, struct error *error)
{
	struct cpus cpus;

	return limits->cpus.value ? choose(&limits->cpus, &cpus, error) : 0;
}

int affinity_apply(const struct limits_policy *limits, pid_t init, struct error *error)
{
	struct cpus cpus;

	if (!limits->cpus.value)
		return 0;
	if (choose(&limits->cpus, &cpus, error) < 0)
		return -1;
	if (sched_setaffinity(init, sizeof(cpus.mask), cpus.mask.sets) == 0)
		return 0;
	error_errno(error, ERROR_SANDBOX_UNAVAILABLE, "can't bind the sandbox to its processors");
	return error_at(error, limits->cpus.from.origin);
}

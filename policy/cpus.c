#include "policy/cpus.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

/* More than CPUS_MAX if there is none. */
static size_t take_number(const char **text)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return CPUS_MAX + 1;

	size_t number = strtoul(*text, &end, 10);

	*text = end;
	return number;
}

int cpus_parse(const char *text, struct cpus *cpus)
{
	*cpus = (struct cpus){ 0 };
	if (!strpbrk(text, ",-")) {
		cpus->count = take_number(&text);
		return *text || cpus->count == 0 || cpus->count > CPUS_MAX ? -1 : 0;
	}
	for (;; text++) {
		size_t first = take_number(&text), last = first;

		if (*text == '-') {
			text++;
			last = take_number(&text);
		}
		if (first > last || last >= CPUS_MAX)
			return -1;
		for (size_t cpu = first; cpu <= last; cpu++)
			CPU_SET_S(cpu, sizeof(cpus->mask), cpus->mask.sets);
		if (*text != ',')
			return *text ? -1 : 0;
	}
}

char *cpus_text(const struct cpu_mask *mask)
{
	struct buffer text = { 0 };

	for (size_t cpu = 0; cpu < CPUS_MAX; cpu++) {
		size_t first = cpu;

		if (!CPU_ISSET_S(cpu, sizeof(*mask), mask->sets))
			continue;
		while (CPU_ISSET_S(cpu + 1, sizeof(*mask), mask->sets))
			cpu++;
		buffer_printf(&text, "%s%zu-%zu", text.length ? "," : "", first, cpu);
	}
	return buffer_take(&text);
}

#include "launcher/seccomp/bpf.h"

#include <stdbool.h>
#include <string.h>

enum {
	LOAD = BPF_LD | BPF_W | BPF_ABS,
	RETURN = BPF_RET | BPF_K,
	/* Then no jump is longer than its eight bits allow. */
	MAX_RANGES = 128,
};

/* From `first` to where the next range starts, every number gets one action. */
struct range {
	uint32_t first;
	uint32_t action;
};

struct ranges {
	VEC(struct range) list;
};

static void ranges_cleanup(struct ranges *ranges)
{
	free(ranges->list.items);
}

void filter_cleanup(struct filter *filter)
{
	free(filter->code.items);
	*filter = (struct filter){ 0 };
}

uint32_t bpf_run(const struct filter *filter, const struct seccomp_data *call)
{
	uint32_t value = 0;

	for (size_t i = 0; i < filter->code.count; i++) {
		const struct sock_filter *at = &filter->code.items[i];

		if (at->code == LOAD && at->k <= sizeof(*call) - sizeof(value))
			memcpy(&value, (const char *)call + at->k, sizeof(value));
		else if (at->code == (BPF_ALU | BPF_AND | BPF_K))
			value &= at->k;
		else if (at->code == (BPF_JMP | BPF_JA))
			i += at->k;
		else if (at->code == (BPF_JMP | BPF_JEQ | BPF_K))
			i += value == at->k ? at->jt : at->jf;
		else if (at->code == (BPF_JMP | BPF_JGT | BPF_K))
			i += value > at->k ? at->jt : at->jf;
		else if (at->code == (BPF_JMP | BPF_JGE | BPF_K))
			i += value >= at->k ? at->jt : at->jf;
		else
			return at->code == RETURN ? at->k : SECCOMP_RET_KILL_PROCESS;
	}
	return SECCOMP_RET_KILL_PROCESS;
}

static bool only_compares_numbers(const struct filter *filter)
{
	VEC_EACH (at, &filter->code) {
		bool loads_number =
			at->code == LOAD && at->k <= offsetof(struct seccomp_data, arch);
		bool compares = BPF_CLASS(at->code) == BPF_JMP && BPF_OP(at->code) != BPF_JSET &&
				BPF_SRC(at->code) == BPF_K;

		if (!loads_number && !compares && at->code != RETURN)
			return false;
	}
	return true;
}

static int compare_ranges(const void *one, const void *other)
{
	const struct range *a = one, *b = other;

	return (a->first > b->first) - (a->first < b->first);
}

/* The answer can change only at a number that the program compares with, or just after it. */
static void find_ranges(const struct filter *filter, uint32_t architecture, struct ranges *ranges)
{
	AUTO(ranges) struct ranges edges = { 0 };

	VEC_PUSH(&edges.list, (struct range){ 0 });
	VEC_EACH (at, &filter->code) {
		VEC_PUSH(&edges.list, (struct range){ .first = at->k });
		VEC_PUSH(&edges.list, (struct range){ .first = at->k + 1 });
	}
	qsort(edges.list.items, edges.list.count, sizeof(struct range), compare_ranges);
	VEC_EACH (edge, &edges.list) {
		edge->action = bpf_run(filter, &(struct seccomp_data){ .nr = (int)edge->first,
								       .arch = architecture });
		if (edge == edges.list.items || edge->action != edge[-1].action)
			VEC_PUSH(&ranges->list, *edge);
	}
}

/* The place of the program's instruction that returns `action`, which is added if it is new. */
static size_t find_return(struct filter *filter, uint32_t action)
{
	VEC_EACH (at, &filter->code)
		if (at->code == RETURN && at->k == action)
			return (size_t)(at - filter->code.items);
	VEC_PUSH(&filter->code, (struct sock_filter)BPF_STMT(RETURN, action));
	return filter->code.count - 1;
}

/* A search among `count` ranges takes count - 1 comparisons, from `place` on. Returns its start. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of MAX_RANGES
static size_t write_search(struct filter *filter, size_t place, const struct range *ranges,
			   size_t count)
{
	if (count == 1)
		return find_return(filter, ranges->action);

	size_t half = count / 2;
	size_t below = write_search(filter, place + 1, ranges, half);
	size_t above = write_search(filter, place + half, ranges + half, count - half);

	filter->code.items[place] = (struct sock_filter)BPF_JUMP(
		BPF_JMP | BPF_JGE | BPF_K, ranges[half].first, (uint8_t)(above - place - 1),
		(uint8_t)(below - place - 1));
	return place;
}

void bpf_condense(struct filter *filter, uint32_t architecture)
{
	const struct sock_filter start[] = {
		BPF_STMT(LOAD, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0),
		BPF_STMT(RETURN, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(LOAD, offsetof(struct seccomp_data, nr)),
	};
	AUTO(ranges) struct ranges ranges = { 0 };
	AUTO(filter) struct filter search = { 0 };

	if (!only_compares_numbers(filter))
		return;
	find_ranges(filter, architecture, &ranges);
	if (ranges.list.count > MAX_RANGES)
		return;
	for (size_t i = 1; i < ranges.list.count; i++)
		VEC_PUSH(&search.code, (struct sock_filter){ 0 });
	write_search(&search, 0, ranges.list.items, ranges.list.count);

	filter->code.count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(start); i++)
		VEC_PUSH(&filter->code, start[i]);
	VEC_EACH (at, &search.code)
		VEC_PUSH(&filter->code, *at);
}

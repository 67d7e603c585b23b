/* Seccomp programs as data: what one answers, and a shorter one that answers the same. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>

#include "base/memory.h"

/* Empty when zeroed. */
struct filter {
	VEC(struct sock_filter) code;
};

void filter_cleanup(struct filter *filter);

/* The action for a call. It knows the instructions that libseccomp writes; any other kills. */
uint32_t bpf_run(const struct filter *filter, const struct seccomp_data *call);

/*
 * Rewrites a program that looks at a call's number alone as a search among ranges of numbers, for
 * `architecture`; calls of any other then kill. A program that looks further is left as it is.
 */
void bpf_condense(struct filter *filter, uint32_t architecture);
